#include "models/features/spectra.h"

#include <algorithm>

#include "akin/v1/model.pb.h"
#include "models/features/statistics.h"

namespace akin {
namespace {

constexpr double kSegmentSamples = 10 * kSampleRateHz;

const MelSpectrogram& StandardMel() {
  static const MelSpectrogram mel({});
  return mel;
}

TrackStatistics Summarise(Excerpts scattering, Excerpts mel, Excerpts magnitudes) {
  return {MeansAndDeviations(scattering), TimbreStatistics(mel), RhythmStatistics(mel),
          HarmonyStatistics(magnitudes)};
}

}  // namespace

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

TrackStatistics TrackStatistics::OfSilence(const Scattering& scattering) {
  const Sound shortest{{std::vector<float>(kMinSoundSamples)}};
  return Spectra(shortest).Statistics(scattering);
}

const Spectra::FourierFrames& Spectra::Fourier(const MelSpectrogram& mel) {
  const auto known = std::ranges::find(fourier_, mel.settings(), &FourierFrames::settings);
  if (known != fourier_.end()) return *known;
  FourierFrames& frames = fourier_.emplace_back(FourierFrames{mel.settings(), {}, {}});
  for (const std::vector<float>& excerpt : sound_.excerpts) {
    frames.bands.push_back(mel.Bands(frames.magnitudes.emplace_back(mel.Magnitudes(excerpt))));
  }
  return frames;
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
    const FourierFrames& fourier = Fourier(StandardMel());
    statistics = Summarise(LogScattering(scattering), fourier.bands, fourier.magnitudes);
  }
  return statistics;
}

std::vector<TrackStatistics> Spectra::SegmentStatistics(const Scattering& scattering) {
  const FourierFrames& fourier = Fourier(StandardMel());
  std::vector<TrackStatistics> segments;
  for (size_t e = 0; e < sound_.excerpts.size(); ++e) {
    const double share = std::min(1.0, kSegmentSamples / sound_.excerpts[e].size());
    const auto count = static_cast<size_t>(2 / share - 0.5);
    for (size_t index = 0; index < count; ++index) {
      const double start = (1 - share) * index / std::max<size_t>(count - 1, 1);
      const auto cut = [&](const std::vector<Matrix>& excerpts) {
        const size_t rows = excerpts[e].rows();
        const auto begin = static_cast<size_t>(start * rows);
        return std::vector{
            Matrix(excerpts[e].view().Rows(begin, begin + static_cast<size_t>(share * rows)))};
      };
      segments.push_back(
          Summarise(cut(LogScattering(scattering)), cut(fourier.bands), cut(fourier.magnitudes)));
    }
  }
  return segments;
}

}  // namespace akin
