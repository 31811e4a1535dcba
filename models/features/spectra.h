#pragma once

#include <list>
#include <map>
#include <vector>

#include "models/features/mel.h"
#include "models/features/scattering.h"
#include "models/features/statistics.h"

namespace akin {
namespace v1 {
class FeatureSettings;
}

// See TrackStatistics. A model that depends on them records this; a change of their meaning needs a
// new number, beside the old computation.
inline constexpr uint32_t kStatisticsVersion = 1;

// The transform that a model asks for, if this release can give it the features that it learnt.
absl::StatusOr<Scattering> ScatteringFor(const v1::FeatureSettings& settings);

// The statistics of a track, one group after another.
struct TrackStatistics {
  std::vector<float> scattering;
  std::vector<float> timbre;
  std::vector<float> rhythm;
  std::vector<float> harmony;

  std::vector<float> Joined() const;
  static TrackStatistics Of(Excerpts scattering, Excerpts mel, Excerpts magnitudes);
  // Tells the sizes.
  static TrackStatistics OfSilence(const Scattering& scattering);
};

// The transforms of one sound, each computed once however many models ask. Every list has one
// matrix an excerpt. For one thread; `sound` must outlive it.
class Spectra {
 public:
  // Those of which the statistics are taken.
  struct FourierFrames {
    const std::vector<Matrix>& bands;
    const std::vector<Matrix>& magnitudes;
  };

  explicit Spectra(const Sound& sound) : sound_(sound) {}

  const Sound& sound() const { return sound_; }
  const std::vector<Matrix>& Mel(const MelSpectrogram& mel);
  const std::vector<Matrix>& LogScattering(const Scattering& scattering);
  FourierFrames StandardFourier();

  const TrackStatistics& Statistics(const Scattering& scattering);

 private:
  using MelFrames = std::pair<MelSettings, std::vector<Matrix>>;

  const Sound& sound_;
  std::list<MelFrames> mel_;
  std::vector<Matrix> standard_magnitudes_;
  // By the count of paths, which tells band limits apart.
  std::map<size_t, std::vector<Matrix>> scattering_;
  std::map<size_t, TrackStatistics> statistics_;
};

}  // namespace akin
