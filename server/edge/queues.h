#pragma once

#include <chrono>
#include <deque>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "common/cause.h"
#include "server/decoder/decoder.h"

// Where calls wait their turn. Each kind of work has its own queue, so that none starves another.

namespace akin {

// Lets some callers through at once, and the others by rank, then in the order of their coming.
// Thread-safe.
class Gate {
 public:
  enum class Rank { kFirst, kOrdinary };

  Gate(size_t places, std::chrono::seconds patience) : free_places_(places), patience_(patience) {}

  // Runs `work` on the calling thread, unless no place comes free in time or too many are waiting.
  absl::Status Run(const IsCancelled& is_cancelled, const std::function<absl::Status()>& work,
                   Rank rank = Rank::kOrdinary);
  size_t waiting_count() const;

 private:
  struct Waiter {
    Rank rank;
    absl::CondVar wake;
  };

  absl::Status Enter(const IsCancelled& is_cancelled, Rank rank);
  void WakeFirst() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable absl::Mutex mutex_;
  size_t free_places_ ABSL_GUARDED_BY(mutex_);
  std::deque<Waiter*> waiting_ ABSL_GUARDED_BY(mutex_);

  const std::chrono::seconds patience_;
};

// Threads that decode and analyse, each with its own decoder. The work stays on these few because
// every thread that analyses keeps megabytes of buffers. Thread-safe.
class AnalysisPool {
 public:
  struct Options {
    size_t thread_count;
    // Above 0, the threads and their decoders yield the processor to queries.
    int niceness;
    std::chrono::seconds queue_patience;
    std::chrono::seconds decoder_patience;
  };
  using Work = std::function<absl::Status(Decoder&)>;

  explicit AnalysisPool(const Options& options);
  ~AnalysisPool();

  // Returns when `work` has run, or as a Gate refuses.
  absl::Status Run(const IsCancelled& is_cancelled, const Work& work);
  size_t waiting_count() const { return gate_.waiting_count(); }

 private:
  class Worker;

  Gate gate_;
  std::vector<std::unique_ptr<Worker>> workers_;
  absl::Mutex mutex_;
  // The last to finish is used first, so a light load starts few decoders.
  std::vector<Worker*> idle_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace akin
