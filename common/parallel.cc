#include "common/parallel.h"

#include <sched.h>

namespace akin {

int AvailableCores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

ThreadPool::ThreadPool(int thread_count) {
  for (int i = 1; i < thread_count; ++i) {
    helpers_.emplace_back([this] {
      std::unique_lock lock(mutex_);
      while (!stopping_) {
        work_arrived_.wait(lock, [this] { return stopping_ || next_ < count_; });
        RunTasks(lock);
      }
    });
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_arrived_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::ForEach(size_t count, const std::function<void(size_t)>& task) {
  std::unique_lock lock(mutex_);
  task_ = &task;
  count_ = count;
  next_ = 0;
  done_ = 0;
  work_arrived_.notify_all();
  RunTasks(lock);
  work_done_.wait(lock, [this] { return done_ == count_; });
}

void ThreadPool::ForEachPart(size_t count,
                             const std::function<void(size_t, size_t, size_t)>& task) {
  const size_t parts = std::min(size(), count);
  ForEach(parts,
          [&](size_t part) { task(part, count * part / parts, count * (part + 1) / parts); });
}

void ThreadPool::RunTasks(std::unique_lock<std::mutex>& lock) {
  while (next_ < count_) {
    const size_t index = next_++;
    lock.unlock();
    (*task_)(index);
    lock.lock();
    if (++done_ == count_) work_done_.notify_one();
  }
}

}  // namespace akin
