#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/status.h"
#include "models/sound/polyphase.h"

struct SwrContext;

namespace akin {

// Changes the rate of a mono stream, without delay. Rates must be positive.
class Resampler {
 public:
  // INVALID_ARGUMENT for a ratio that FFmpeg cannot express, as with some rates above a megahertz.
  static absl::StatusOr<Resampler> Create(int from_hz, int to_hz);

  int from_hz() const { return from_hz_; }

  // Append to `out`. Finish yields the samples still held back, and ends the stream.
  void Push(std::span<const float> samples, std::vector<float>& out);
  void Finish(std::vector<float>& out);

 private:
  explicit Resampler(int from_hz) : from_hz_(from_hz) {}
  void Convert(const float* samples, int count, std::vector<float>& out);

  int from_hz_;
  // One of these, or neither when the rates are equal.
  std::optional<Polyphase> polyphase_;
  std::shared_ptr<SwrContext> context_;
};

// Both rates must be below a megahertz.
std::vector<float> Resample(std::span<const float> samples, int from_hz, int to_hz);

}  // namespace akin
