#include "models/features/spectra.h"

#include <algorithm>

#include "akin/v1/model.pb.h"

namespace akin {

absl::StatusOr<Scattering> ScatteringFor(const v1::FeatureSettings& settings) {
  if (settings.statistics_version() != kStatisticsVersion) {
    return FailedPrecondition("it needs track statistics ", settings.statistics_version(),
                              ", which this release does not have");
  }
  if (!(settings.band_limit_hz() >= 1000))
    return DataLoss("damaged model: an impossible band limit");
  return Scattering(settings.band_limit_hz());
}

std::vector<float> TrackStatistics::Joined() const {
  std::vector<float> values;
  for (const std::vector<float>* group : {&scattering, &timbre, &rhythm, &harmony}) {
    values.insert(values.end(), group->begin(), group->end());
  }
  return values;
}

TrackStatistics TrackStatistics::Of(Excerpts scattering, Excerpts mel, Excerpts magnitudes) {
  return {MeansAndDeviations(scattering), TimbreStatistics(mel), RhythmStatistics(mel),
          HarmonyStatistics(magnitudes)};
}

TrackStatistics TrackStatistics::OfSilence(const Scattering& scattering) {
  const Sound shortest{{std::vector<float>(kMinSoundSamples)}};
  return Spectra(shortest).Statistics(scattering);
}

const std::vector<Matrix>& Spectra::Mel(const MelSpectrogram& mel) {
  const auto known = std::ranges::find(mel_, mel.settings(), &MelFrames::first);
  if (known != mel_.end()) return known->second;
  auto& [settings, frames] = mel_.emplace_back(MelFrames{mel.settings(), {}});
  for (const std::vector<float>& excerpt : sound_.excerpts) frames.push_back(mel.Compute(excerpt));
  return frames;
}

Spectra::FourierFrames Spectra::StandardFourier() {
  static const MelSpectrogram mel({});
  while (standard_magnitudes_.size() < sound_.excerpts.size())
    standard_magnitudes_.push_back(mel.Magnitudes(sound_.excerpts[standard_magnitudes_.size()]));
  return {Mel(mel), standard_magnitudes_};
}

const std::vector<Matrix>& Spectra::LogScattering(const Scattering& scattering) {
  std::vector<Matrix>& frames = scattering_[scattering.paths().size()];
  while (frames.size() < sound_.excerpts.size()) {
    frames.push_back(scattering.LogCoefficients(sound_.excerpts[frames.size()]));
  }
  return frames;
}

const TrackStatistics& Spectra::Statistics(const Scattering& scattering) {
  TrackStatistics& statistics = statistics_[scattering.paths().size()];
  if (statistics.scattering.empty()) {
    const FourierFrames fourier = StandardFourier();
    statistics = TrackStatistics::Of(LogScattering(scattering), fourier.bands, fourier.magnitudes);
  }
  return statistics;
}

}  // namespace akin
