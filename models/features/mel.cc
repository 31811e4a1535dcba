#include "models/features/mel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "akin/v1/model.pb.h"
#include "models/math/fft.h"
#include "models/math/kernels.h"
#include "models/sound/resampler.h"
#include "models/sound/sound.h"

namespace akin {
namespace {

constexpr size_t kFramesInRun = 8;

double HzToMel(double hz) { return 1127 * std::log1p(hz / 700); }
double MelToHz(double mel) { return 700 * std::expm1(mel / 1127); }

std::vector<BandedMatrix::Column> Triangles(const MelSettings& settings) {
  const double low_mel = HzToMel(settings.low_hz);
  const double step_mel = (HzToMel(settings.high_hz) - low_mel) / (settings.band_count + 1);
  const auto edge_bin = [&](size_t edge) {
    return MelToHz(low_mel + edge * step_mel) * settings.frame_samples / settings.sample_rate_hz;
  };
  std::vector<BandedMatrix::Column> triangles;
  for (size_t band = 0; band < settings.band_count; ++band) {
    const double low = edge_bin(band);
    const double peak = edge_bin(band + 1);
    const double high = edge_bin(band + 2);
    auto& [first_bin, weights] = triangles.emplace_back();
    first_bin = static_cast<size_t>(low) + 1;
    for (size_t bin = first_bin; static_cast<double>(bin) < high; ++bin)
      weights.push_back(std::min((bin - low) / (peak - low), (high - bin) / (high - peak)));
    Scale(1 / Sum(weights), weights);
  }
  return triangles;
}

}  // namespace

absl::StatusOr<MelSettings> MelSettings::FromProto(const v1::MelSettings& proto) {
  const bool usable =
      proto.sample_rate_hz() >= 8000 && proto.sample_rate_hz() <= kSampleRateHz &&
      std::has_single_bit(proto.frame_samples()) && proto.frame_samples() >= 64 &&
      proto.frame_samples() <= 8192 && proto.hop_samples() >= 64 && proto.hop_samples() <= 8192 &&
      proto.band_count() >= 1 && proto.band_count() <= 256 && proto.low_hz() >= 0 &&
      proto.low_hz() + 100 <= proto.high_hz() && 2 * proto.high_hz() <= proto.sample_rate_hz() &&
      proto.floor() >= 1e-9F && proto.floor() <= 1;
  if (!usable) return DataLoss("damaged model: impossible mel settings");
  return MelSettings{static_cast<int>(proto.sample_rate_hz()),
                     proto.frame_samples(),
                     proto.hop_samples(),
                     proto.band_count(),
                     proto.low_hz(),
                     proto.high_hz(),
                     proto.floor()};
}

void MelSettings::ToProto(v1::MelSettings& proto) const {
  proto.set_sample_rate_hz(sample_rate_hz);
  proto.set_frame_samples(frame_samples);
  proto.set_hop_samples(hop_samples);
  proto.set_band_count(band_count);
  proto.set_low_hz(low_hz);
  proto.set_high_hz(high_hz);
  proto.set_floor(floor);
}

MelSpectrogram::MelSpectrogram(const MelSettings& settings)
    : settings_(settings),
      window_(HannWindow(settings.frame_samples)),
      bands_(Triangles(settings)) {}

void MelSpectrogram::ForEachRun(std::span<const float> samples,
                                const std::function<void(MatrixView)>& take) const {
  std::vector<float> resampled;
  if (settings_.sample_rate_hz != kSampleRateHz)
    samples = resampled = Resample(samples, kSampleRateHz, settings_.sample_rate_hz);
  const size_t size = settings_.frame_samples;
  ComplexNumbers bins(size / 2 + 1);
  Matrix magnitudes(kFramesInRun, bins.real.size());
  size_t count = 0;
  for (size_t start = 0; start + size <= samples.size(); start += settings_.hop_samples) {
    RealFft(samples.subspan(start, size), bins, window_);
    Modulus(bins, magnitudes.row(count));
    if (++count == kFramesInRun) take(magnitudes.view().Rows(0, std::exchange(count, 0)));
  }
  take(magnitudes.view().Rows(0, count));
}

Matrix MelSpectrogram::Magnitudes(std::span<const float> samples) const {
  Matrix magnitudes(0, settings_.frame_samples / 2 + 1);
  ForEachRun(samples, [&](MatrixView run) { magnitudes.AppendRows(run); });
  return magnitudes;
}

Matrix MelSpectrogram::LinearBands(std::span<const float> samples) const {
  // Room for all frames: no model has a higher rate.
  Matrix spectrogram(samples.size() / settings_.hop_samples + 1, bands_.cols());
  size_t frames = 0;
  ForEachRun(samples, [&](MatrixView run) {
    bands_.Apply(run, spectrogram.values().subspan(frames * bands_.cols()));
    frames += run.rows;
  });
  spectrogram.Resize(frames, bands_.cols());
  return spectrogram;
}

Matrix MelSpectrogram::Compute(std::span<const float> samples) const {
  Matrix spectrogram = LinearBands(samples);
  LogMagnitude(settings_.floor, spectrogram.values());
  return spectrogram;
}

MatrixView Blocks(const Matrix& spectrogram, size_t block_frames, size_t hop_frames) {
  const size_t frames = spectrogram.rows();
  const size_t count = frames < block_frames ? 0 : (frames - block_frames) / hop_frames + 1;
  return {spectrogram.values().data(), count, block_frames * spectrogram.cols(),
          hop_frames * spectrogram.cols()};
}

Matrix Cepstra(const Matrix& spectrogram, size_t count) {
  const size_t bands = spectrogram.cols();
  Matrix basis(count, bands);
  for (size_t c = 0; c < count; ++c) {
    for (size_t b = 0; b < bands; ++b) {
      basis(c, b) = std::sqrt((c == 0 ? 1.0 : 2.0) / bands) *
                    std::cos(std::numbers::pi * c * (b + 0.5) / bands);
    }
  }
  return Multiply(Plain(spectrogram), Transposed(basis));
}

}  // namespace akin
