#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "common/status.h"

namespace akin {

// The calls that stream to or from a client, each of which holds a thread. It cancels those whose
// client has stalled, and limits how many are open. Thread-safe.
class Transfers {
 public:
  using Clock = std::chrono::steady_clock;

  class Transfer {
   public:
    explicit Transfer(std::function<void()> cancel) : cancel_(std::move(cancel)) {}

    // Runs a read or write that waits for the client. Only this time counts as stalling.
    bool Await(const std::function<bool()>& step);

   private:
    friend class Transfers;

    const std::function<void()> cancel_;
    std::atomic<Clock::time_point> waiting_since_ = Clock::time_point::max();
    bool is_cancelled_ = false;  // Guarded by the mutex of Transfers.
  };

  explicit Transfers(std::chrono::seconds patience);
  ~Transfers();

  // `cancel` must make a waiting step return. When too many are open, the longest stalled makes
  // room; if none has stalled, the server is overloaded.
  absl::Status Run(std::function<void()> cancel,
                   const std::function<absl::Status(Transfer&)>& work);
  size_t open_count() const;

 private:
  // Whether any had waited since before `bound`.
  bool CancelStalest(Clock::time_point bound);

  mutable std::mutex mutex_;
  std::condition_variable stop_;
  // Guarded by mutex_.
  std::list<Transfer*> open_;
  bool is_stopping_ = false;

  std::thread watchdog_;
};

// The status that Run gives a transfer that it cancelled.
absl::Status Stalled();

}  // namespace akin
