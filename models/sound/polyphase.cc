#include "models/sound/polyphase.h"

#include <cmath>
#include <numbers>

#include "models/math/banded_matrix.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

// A sinc under a Kaiser window.
constexpr double kTapsAtFullBand = 32;
constexpr double kCutoff = 0.97;
constexpr double kKaiserBeta = 9;

// By its series, since the standard library's takes a hundred times as long.
double BesselI0(double squared_argument) {
  double sum = 1;
  for (int k = 20; k > 0; --k) sum = 1 + sum * (squared_argument * (0.25 / (k * k)));
  return sum;
}

}  // namespace

// The phases repeat with a period of so many inputs and outputs.
struct Polyphase::Filter {
  Filter(size_t input_count, size_t output_count)
      : inputs(input_count), outputs(output_count), phases(DesignPhases()) {}

  template <size_t kInputs, size_t kOutputs>
  static const Filter* IfFits(int from_hz, int to_hz) {
    if (from_hz * kOutputs != to_hz * kInputs) return nullptr;
    static const Filter filter(kInputs, kOutputs);
    return &filter;
  }

  size_t FirstInputOf(size_t output) const { return output * inputs / outputs; }

  std::vector<BandedMatrix::Column> DesignPhases() const {
    std::vector<BandedMatrix::Column> columns;
    for (size_t output = 0; output < outputs; ++output) {
      const double delay = centre + static_cast<double>(output * inputs % outputs) / outputs;
      std::vector<float> weights(taps);
      for (size_t tap = 0; tap < taps; ++tap) {
        const double angle = std::numbers::pi * band * (tap - delay);
        const double along = 2 * (tap - delay) / taps;
        weights[tap] = (angle == 0 ? 1 : std::sin(angle) / angle) *
                       BesselI0(kKaiserBeta * kKaiserBeta * (1 - along * along));
      }
      columns.push_back({FirstInputOf(output), std::move(weights)});
    }
    const float gain = Sum(columns.front().weights);
    for (BandedMatrix::Column& column : columns) Scale(1 / gain, column.weights);
    return columns;
  }

  const size_t inputs;
  const size_t outputs;
  const double band = kCutoff * outputs / inputs;
  const size_t taps = 2 * static_cast<size_t>(std::ceil(kTapsAtFullBand / band / 2));
  const size_t centre = (taps - 1) / 2;
  const BandedMatrix phases;
};

std::optional<Polyphase> Polyphase::For(int from_hz, int to_hz) {
  // From 44.1, 48, 88.2 and 96 kHz to kSampleRateHz, and from that to 16 kHz.
  for (const auto if_fits :
       {Filter::IfFits<32, 16>, Filter::IfFits<320, 147>, Filter::IfFits<64, 16>,
        Filter::IfFits<640, 147>, Filter::IfFits<441, 320>}) {
    if (const Filter* filter = if_fits(from_hz, to_hz)) return Polyphase(*filter);
  }
  return std::nullopt;
}

void Polyphase::Push(std::span<const float> samples, std::vector<float>& out) {
  pending_.insert(pending_.end(), samples.begin(), samples.end());
  Drain(out);
}

// The signal is mirrored at both ends, as libswresample mirrors it.
void Polyphase::Finish(std::vector<float>& out) {
  const size_t size = pending_.size();
  const size_t unused = size - filter_->FirstInputOf(given_count_);
  for (size_t i = 0; i < (std::min(unused, filter_->taps) + 1) / 2; ++i)
    pending_.push_back(pending_[size - 1 - i]);
  Drain(out);
}

void Polyphase::Drain(std::vector<float>& out) {
  const Filter& filter = *filter_;
  if (!has_started_ && pending_.size() > filter.taps) {
    const std::vector<float> before(pending_.rend() - filter.centre - 1, pending_.rend() - 1);
    pending_.insert(pending_.begin(), before.begin(), before.end());
    has_started_ = true;
  }
  const size_t size = pending_.size();
  if (!has_started_ || size < filter.taps) return;
  // The outputs that have all their inputs. The last period is worked out whole, and again later.
  const size_t count = ((size - filter.taps + 1) * filter.outputs - 1) / filter.inputs + 1;
  const size_t periods = (count - 1) / filter.outputs + 1;
  pending_.resize(std::max(size, (periods - 1) * filter.inputs + filter.phases.rows()));
  thread_local std::vector<float> outputs;
  outputs.resize(periods * filter.outputs);
  filter.phases.Apply({pending_.data(), periods, filter.phases.rows(), filter.inputs}, outputs);
  out.insert(out.end(), outputs.begin() + given_count_, outputs.begin() + count);
  given_count_ = count % filter.outputs;
  pending_.resize(size);
  pending_.erase(pending_.begin(), pending_.begin() + count / filter.outputs * filter.inputs);
}

}  // namespace akin
