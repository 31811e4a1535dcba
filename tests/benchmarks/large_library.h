#pragma once

#include "models/analysis/analyser.h"
#include "models/math/random.h"
#include "storage/records.h"
#include "tests/benchmarks/benchmarks.h"

namespace akin {

// The shipped models, and what they make of the benchmark's clips.
struct RealMusic {
  explicit RealMusic(const Bench& bench);

  std::shared_ptr<const Analyser> analyser;
  std::vector<Analysis> clips;
};

// Makes descriptors from real ones.
class Blender {
 public:
  Blender(const RealMusic& real, Role role);

  const Matrix& real() const { return real_; }
  // Up to half of one clip in another, plus noise. Every role blends the same two for an id.
  std::vector<float> Blend(TrackId id) const;
  // The clip that gives that blend the most.
  size_t MainClipOf(TrackId id) const { return Random(id).Below(real_.rows()); }
  // Spread as the real ones are in every direction, but without their clusters.
  std::vector<float> Unclustered(TrackId id) const;

 private:
  std::vector<float> Finished(std::vector<float> values) const;

  Metric metric_;
  Matrix real_;
  std::vector<float> deviations_;
  std::vector<float> noise_ = std::vector<float>(1 << 22);
};

// Ten tracks an album, fifty an artist, and twenty genres. Names are of made-up words, a few of
// them common and most rare, as in a language.
Track MadeUpTrack(TrackId id, const std::string& folder);
inline uint64_t MadeUpRecording(TrackId id) { return Random(id, 8).Next(); }
// From 1, the most common.
std::string MadeUpWord(size_t rank);

// Writes a library of `count` such tracks, with ids from 1, straight into a new database. Each has
// blended descriptors, and a random fingerprint of the real size. `with_files`, each also has a
// file of one byte in `folder`, which a scan takes for unchanged.
void WriteLargeLibrary(const std::string& path, const RealMusic& real, const ModelFiles& models,
                       size_t count, const std::string& folder, bool with_files);

}  // namespace akin
