#pragma once

#include <span>
#include <vector>

namespace akin {

// Halves the rate of a stream. It gives the samples of libswresample's default filter, which the
// models learnt from, several times as fast, by computing many outputs side by side.
class Halver {
 public:
  // As in Resampler.
  void Push(std::span<const float> samples, std::vector<float>& out);
  void Finish(std::vector<float>& out);

 private:
  void Drain(std::vector<float>& out);

  // From the first input that the next output needs.
  std::vector<float> pending_;
  bool has_started_ = false;
  std::vector<float> phases_;
};

}  // namespace akin
