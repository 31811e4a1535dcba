#pragma once

#include <memory>
#include <span>
#include <vector>

struct SwrContext;

namespace akin {

// Changes the rate of a mono stream, without delay. Rates must be positive.
class Resampler {
 public:
  Resampler(int from_hz, int to_hz);

  int from_hz() const { return from_hz_; }

  // Append to `out`. Finish yields the samples still held back, and ends the stream.
  void Push(std::span<const float> samples, std::vector<float>& out);
  void Finish(std::vector<float>& out);

 private:
  void Convert(const float* samples, int count, std::vector<float>& out);

  int from_hz_;
  std::shared_ptr<SwrContext> context_;  // Null when the rates are equal.
};

std::vector<float> Resample(std::span<const float> samples, int from_hz, int to_hz);

}  // namespace akin
