#pragma once

#include <list>
#include <map>
#include <vector>

#include "models/features/mel.h"
#include "models/features/scattering.h"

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
  // Tells the sizes.
  static TrackStatistics OfSilence(const Scattering& scattering);
};

// The transforms of one sound, each computed once however many models ask. Every list has one
// matrix an excerpt. For one thread; `sound` must outlive it.
class Spectra {
 public:
  explicit Spectra(const Sound& sound) : sound_(sound) {}

  const std::vector<Matrix>& Mel(const MelSpectrogram& mel) { return Fourier(mel).bands; }
  const std::vector<Matrix>& LogScattering(const Scattering& scattering);

  const TrackStatistics& Statistics(const Scattering& scattering);
  // Of each stretch of about ten seconds, at half overlap.
  std::vector<TrackStatistics> SegmentStatistics(const Scattering& scattering);

 private:
  struct FourierFrames {
    MelSettings settings;
    std::vector<Matrix> magnitudes;
    std::vector<Matrix> bands;
  };

  const FourierFrames& Fourier(const MelSpectrogram& mel);

  const Sound& sound_;
  std::list<FourierFrames> fourier_;
  // By the count of paths, which tells band limits apart.
  std::map<size_t, std::vector<Matrix>> scattering_;
  std::map<size_t, TrackStatistics> statistics_;
};

}  // namespace akin
