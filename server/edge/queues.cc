#include "server/edge/queues.h"

#include <sys/resource.h>
#include <unistd.h>

#include "common/cause.h"

namespace akin {
namespace {

constexpr size_t kMaxWaiting = 1024;
constexpr auto kPollTime = std::chrono::milliseconds(100);

}  // namespace

absl::Status Overloaded() {
  return WithCause(absl::ResourceExhaustedError("the server is busy; try again shortly"),
                   Cause::kOverloaded);
}

absl::Status Gate::Enter(const IsCancelled& is_cancelled) {
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  std::condition_variable wake;
  std::unique_lock lock(mutex_);
  if (waiting_.size() >= kMaxWaiting) return Overloaded();
  waiting_.push_back(&wake);
  absl::Status status;
  while (status.ok() && (free_places_ == 0 || waiting_.front() != &wake)) {
    if (is_cancelled()) {
      status = absl::CancelledError("cancelled");
    } else if (std::chrono::steady_clock::now() >= deadline) {
      status = Overloaded();
    } else {
      wake.wait_for(lock, kPollTime);
    }
  }
  std::erase(waiting_, &wake);
  if (status.ok()) --free_places_;
  WakeFirst();
  return status;
}

void Gate::WakeFirst() {
  if (free_places_ > 0 && !waiting_.empty()) waiting_.front()->notify_one();
}

absl::Status Gate::Run(const IsCancelled& is_cancelled, const std::function<absl::Status()>& work) {
  AKIN_RETURN_IF_ERROR(Enter(is_cancelled));
  absl::Status status = work();
  const std::lock_guard lock(mutex_);
  ++free_places_;
  WakeFirst();
  return status;
}

size_t Gate::waiting_count() const {
  const std::lock_guard lock(mutex_);
  return waiting_.size();
}

struct AnalysisPool::Worker {
  explicit Worker(const Options& options) : thread([this, options] { Serve(options); }) {}

  ~Worker() {
    std::unique_lock lock(mutex);
    is_stopping = true;
    changed.notify_all();
    lock.unlock();
    thread.join();
  }

  void Serve(const Options& options) {
    // On Linux this concerns one thread, and the processes that it starts.
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + options.niceness);
    Decoder decoder(options.decoder_patience);
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return work != nullptr || is_stopping; });
      if (is_stopping) return;
      outcome = (*work)(decoder);
      work = nullptr;
      changed.notify_all();
    }
  }

  absl::Status Run(const Work& job) {
    std::unique_lock lock(mutex);
    work = &job;
    changed.notify_all();
    changed.wait(lock, [this] { return work == nullptr; });
    return outcome;
  }

  std::mutex mutex;
  std::condition_variable changed;
  // Guarded by mutex.
  const Work* work = nullptr;
  absl::Status outcome;
  bool is_stopping = false;

  std::thread thread;
};

AnalysisPool::AnalysisPool(const Options& options)
    : gate_(options.thread_count, options.queue_patience) {
  while (idle_.size() < options.thread_count) {
    idle_.push_back(workers_.emplace_back(std::make_unique<Worker>(options)).get());
  }
}

AnalysisPool::~AnalysisPool() = default;

absl::Status AnalysisPool::Run(const IsCancelled& is_cancelled, const Work& work) {
  return gate_.Run(is_cancelled, [&] {
    std::unique_lock lock(mutex_);
    Worker* worker = idle_.back();
    idle_.pop_back();
    lock.unlock();
    absl::Status status = worker->Run(work);
    lock.lock();
    idle_.push_back(worker);
    return status;
  });
}

}  // namespace akin
