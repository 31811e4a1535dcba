#pragma once

#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"

namespace akin {

// The cores that this process may run on.
int AvailableCores();

// Threads for fork-join loops. The caller of ForEach is one of them, so a pool of one starts none.
// One loop runs at a time, and a task must not start another on the same pool.
class ThreadPool {
 public:
  explicit ThreadPool(int thread_count);
  ~ThreadPool();

  size_t size() const { return helpers_.size() + 1; }

  // Calls task(0) ... task(count - 1), started in that order, and returns when all are done.
  void ForEach(size_t count, const std::function<void(size_t)>& task);

  // Cuts [0, count) into one run a thread, and calls task(part, begin, end) for each.
  void ForEachPart(size_t count, const std::function<void(size_t, size_t, size_t)>& task);

 private:
  void Help();
  void RunTasks() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  absl::Mutex mutex_;
  absl::CondVar work_arrived_;
  absl::CondVar work_done_;
  const std::function<void(size_t)>* task_ ABSL_GUARDED_BY(mutex_) = nullptr;
  size_t count_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t next_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t done_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;

  std::vector<std::thread> helpers_;
};

}  // namespace akin
