#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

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
  void RunTasks(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable work_done_;
  // Guarded by mutex_.
  const std::function<void(size_t)>* task_ = nullptr;
  size_t count_ = 0;
  size_t next_ = 0;
  size_t done_ = 0;
  bool stopping_ = false;

  std::vector<std::thread> helpers_;
};

}  // namespace akin
