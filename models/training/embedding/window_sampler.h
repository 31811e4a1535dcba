#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/embedding/encoder.h"
#include "models/math/random.h"
#include "models/training/embedding/material.h"

namespace akin {

// Windows to learn from, one a row.
struct WindowBatch {
  Matrix windows;
  std::vector<const Piece*> pieces;
  // What the teacher heard around each window; empty where it heard nothing.
  std::vector<std::vector<float>> targets;
  // Rows 2i and 2i + 1 are of one song, or of one artist, for i below this.
  size_t pair_count = 0;
};

// Draws windows from anywhere in the material, each changed in ways that must not matter: codec,
// bandwidth, tone, level, faint noise, and a little in tempo. Thread-safe.
class WindowSampler {
 public:
  // Both must outlive it. `varied_share` of the windows are of the varied pieces, if there are any.
  WindowSampler(const Material& material, const Encoder& encoder, double varied_share);

  WindowBatch Draw(size_t count, Random& random) const;

 private:
  void AddWindow(const Piece& piece, Random& random, WindowBatch& batch) const;

  const Material& material_;
  const Encoder& encoder_;
  const double varied_share_;
  // A running sum of the weights of the pieces of music.
  std::vector<double> weight_sums_;
  std::map<std::string, std::vector<const Piece*>> by_artist_;
};

}  // namespace akin
