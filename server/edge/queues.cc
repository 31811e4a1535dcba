#include "server/edge/queues.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "common/cause.h"

namespace akin {
namespace {

constexpr ptrdiff_t kMaxWaiting = 1024;
constexpr absl::Duration kPollTime = absl::Milliseconds(100);

}  // namespace

absl::Status Gate::Enter(const IsCancelled& is_cancelled, Rank rank) {
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  Waiter waiter{rank, {}};
  const absl::MutexLock lock(&mutex_);
  const auto place = std::ranges::upper_bound(waiting_, rank, {}, &Waiter::rank);
  if (place - waiting_.begin() >= kMaxWaiting) return Overloaded();
  waiting_.insert(place, &waiter);
  absl::Status status;
  while (status.ok() && (free_places_ == 0 || waiting_.front() != &waiter)) {
    if (is_cancelled()) {
      status = absl::CancelledError("cancelled");
    } else if (std::chrono::steady_clock::now() >= deadline) {
      status = Overloaded();
    } else {
      waiter.wake.WaitWithTimeout(&mutex_, kPollTime);
    }
  }
  std::erase(waiting_, &waiter);
  if (status.ok()) --free_places_;
  WakeFirst();
  return status;
}

void Gate::WakeFirst() {
  if (free_places_ > 0 && !waiting_.empty()) waiting_.front()->wake.Signal();
}

absl::Status Gate::Run(const IsCancelled& is_cancelled, const std::function<absl::Status()>& work,
                       Rank rank) {
  AKIN_RETURN_IF_ERROR(Enter(is_cancelled, rank));
  absl::Status status = work();
  const absl::MutexLock lock(&mutex_);
  ++free_places_;
  WakeFirst();
  return status;
}

size_t Gate::waiting_count() const {
  const absl::MutexLock lock(&mutex_);
  return waiting_.size();
}

class AnalysisPool::Worker {
 public:
  explicit Worker(const Options& options) : thread_(&Worker::Serve, this, options) {}

  ~Worker() {
    {
      const absl::MutexLock lock(&mutex_);
      is_stopping_ = true;
      changed_.SignalAll();
    }
    thread_.join();
  }

  absl::Status Run(const Work& work) {
    const absl::MutexLock lock(&mutex_);
    work_ = &work;
    changed_.SignalAll();
    while (work_ != nullptr) changed_.Wait(&mutex_);
    return outcome_;
  }

 private:
  void Serve(const Options& options) {
    // On Linux this concerns one thread, and the processes that it starts.
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + options.niceness);
    Decoder decoder(options.decoder_patience);
    const absl::MutexLock lock(&mutex_);
    while (true) {
      while (work_ == nullptr && !is_stopping_) changed_.Wait(&mutex_);
      if (is_stopping_) return;
      outcome_ = (*work_)(decoder);
      work_ = nullptr;
      changed_.SignalAll();
    }
  }

  absl::Mutex mutex_;
  absl::CondVar changed_;
  const Work* work_ ABSL_GUARDED_BY(mutex_) = nullptr;
  absl::Status outcome_ ABSL_GUARDED_BY(mutex_);
  bool is_stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::thread thread_;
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
    mutex_.Lock();
    Worker* worker = idle_.back();
    idle_.pop_back();
    mutex_.Unlock();
    absl::Status status = worker->Run(work);
    const absl::MutexLock lock(&mutex_);
    idle_.push_back(worker);
    return status;
  });
}

}  // namespace akin
