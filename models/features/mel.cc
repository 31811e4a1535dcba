#include "models/features/mel.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "akin/v1/model.pb.h"
#include "models/audio/resampler.h"
#include "models/audio/sound.h"
#include "models/math/fft.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

double HzToMel(double hz) { return 1127 * std::log1p(hz / 700); }
double MelToHz(double mel) { return 700 * std::expm1(mel / 1127); }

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
    : settings_(settings), window_(HannWindow(settings.frame_samples)) {
  const double low_mel = HzToMel(settings.low_hz);
  const double step_mel = (HzToMel(settings.high_hz) - low_mel) / (settings.band_count + 1);
  const auto edge_bin = [&](size_t edge) {
    return MelToHz(low_mel + edge * step_mel) * settings.frame_samples / settings.sample_rate_hz;
  };
  for (size_t band = 0; band < settings.band_count; ++band) {
    const double low = edge_bin(band);
    const double peak = edge_bin(band + 1);
    const double high = edge_bin(band + 2);
    Band& triangle = bands_.emplace_back(Band{static_cast<size_t>(low) + 1, {}});
    for (size_t bin = triangle.first_bin; static_cast<double>(bin) < high; ++bin) {
      triangle.weights.push_back(
          std::min((bin - low) / (peak - low), (high - bin) / (high - peak)));
    }
    Scale(1 / Sum(triangle.weights), triangle.weights);
  }
}

Matrix MelSpectrogram::Magnitudes(std::span<const float> samples) const {
  const std::vector<float> signal = Resample(samples, kSampleRateHz, settings_.sample_rate_hz);
  const size_t size = settings_.frame_samples;
  const size_t frames =
      signal.size() < size ? 0 : (signal.size() - size) / settings_.hop_samples + 1;
  AlignedVector<float> frame(size);
  AlignedVector<Complex> bins(size / 2 + 1);
  Matrix magnitudes(frames, bins.size());
  for (size_t t = 0; t < frames; ++t) {
    std::copy_n(signal.begin() + t * settings_.hop_samples, size, frame.begin());
    MultiplyBy(window_, frame);
    RealFft(size, frame, bins);
    Modulus(bins, magnitudes.row(t));
  }
  return magnitudes;
}

Matrix MelSpectrogram::LinearBands(const Matrix& magnitudes) const {
  Matrix spectrogram(magnitudes.rows(), bands_.size());
  for (size_t t = 0; t < magnitudes.rows(); ++t) {
    for (size_t b = 0; b < bands_.size(); ++b) {
      const Band& band = bands_[b];
      spectrogram(t, b) =
          Dot(band.weights, magnitudes.row(t).subspan(band.first_bin, band.weights.size()));
    }
  }
  return spectrogram;
}

Matrix MelSpectrogram::Bands(const Matrix& magnitudes) const {
  Matrix spectrogram = LinearBands(magnitudes);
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
