#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/synchronization/mutex.h"

namespace akin {

// Progress and time left, on standard error: a bar on a terminal, otherwise a line every half
// minute. Thread-safe.
class ProgressBar {
 public:
  // `done` counts work finished by an earlier run, which says nothing about the pace.
  ProgressBar(std::string label, int64_t total, int64_t done = 0);
  ~ProgressBar();

  void Advance(int64_t steps = 1);
  // From now on it shows only the lines that it is given.
  void Hide();
  // For work that is still being discovered.
  void AddToTotal(int64_t steps);
  // Prints a line above the bar, with control characters made visible.
  void Print(absl::string_view line);

 private:
  using Clock = std::chrono::steady_clock;

  void Draw() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string label_;
  const int64_t done_at_start_;
  const bool on_terminal_;
  const Clock::time_point started_ = Clock::now();

  absl::Mutex mutex_;
  bool is_hidden_ ABSL_GUARDED_BY(mutex_) = false;
  int64_t total_ ABSL_GUARDED_BY(mutex_);
  int64_t done_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point drawn_ ABSL_GUARDED_BY(mutex_) = started_;
};

}  // namespace akin
