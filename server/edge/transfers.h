#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "common/status.h"

namespace akin {

// The calls that stream to or from a client, each of which holds a thread. It cancels those whose
// client has stalled, and limits how many are open, with some places for writers only. Thread-safe.
class Transfers {
 public:
  using Clock = std::chrono::steady_clock;

  class Transfer {
   public:
    // `cancel` must make a waiting step return.
    Transfer(bool is_writer, std::function<void()> cancel)
        : is_writer_(is_writer), cancel_(std::move(cancel)) {}

    // Runs a read or write that waits for the client. Only this time counts as stalling.
    void Await(const std::function<void()>& step);

   private:
    friend class Transfers;

    const bool is_writer_;
    const std::function<void()> cancel_;
    std::atomic<Clock::time_point> waiting_since_ = Clock::time_point::max();
  };

  explicit Transfers(std::chrono::seconds patience);
  ~Transfers();

  // Counts `transfer` as open while `work` runs. When too many are, the longest stalled makes room;
  // if none has stalled, the server is overloaded. One that is cancelled ends with Cause::kStalled.
  absl::Status Run(Transfer& transfer, const std::function<absl::Status()>& work);
  size_t open_count() const;

 private:
  enum class Among { kAll, kReaders };

  bool Open(Transfer& transfer);
  // Whether any had waited since before `bound`.
  bool CancelStalest(Clock::time_point bound, Among among) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Patrol(std::chrono::seconds patience);

  mutable absl::Mutex mutex_;
  std::list<Transfer*> open_ ABSL_GUARDED_BY(mutex_);

  absl::Notification stop_;
  std::thread watchdog_;
};

}  // namespace akin
