#pragma once

#include <optional>
#include <span>
#include <vector>

namespace akin {

// Lowers the rate of a stream by one of the commonest ratios. It gives the samples of
// libswresample's default filter, which the models learnt from, several times as fast, by computing
// many outputs side by side.
class Polyphase {
 public:
  static std::optional<Polyphase> For(int from_hz, int to_hz);

  // As in Resampler.
  void Push(std::span<const float> samples, std::vector<float>& out);
  void Finish(std::vector<float>& out);

 private:
  struct Filter;

  explicit Polyphase(const Filter& filter) : filter_(&filter) {}
  void Drain(std::vector<float>& out);

  const Filter* filter_;
  // From the first input of the present period.
  std::vector<float> pending_;
  // Of that period's outputs.
  size_t given_count_ = 0;
  bool has_started_ = false;
};

}  // namespace akin
