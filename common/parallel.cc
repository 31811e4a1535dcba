#include "common/parallel.h"

#include <sched.h>

namespace akin {

int AvailableCores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

ThreadPool::ThreadPool(int thread_count) {
  for (int i = 1; i < thread_count; ++i) helpers_.emplace_back(&ThreadPool::Help, this);
}

ThreadPool::~ThreadPool() {
  {
    const absl::MutexLock lock(&mutex_);
    stopping_ = true;
  }
  work_arrived_.SignalAll();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::Help() {
  const absl::MutexLock lock(&mutex_);
  while (!stopping_) {
    if (next_ == count_) work_arrived_.Wait(&mutex_);
    RunTasks();
  }
}

void ThreadPool::ForEach(size_t count, const std::function<void(size_t)>& task) {
  const absl::MutexLock lock(&mutex_);
  task_ = &task;
  count_ = count;
  next_ = 0;
  done_ = 0;
  work_arrived_.SignalAll();
  RunTasks();
  while (done_ != count_) work_done_.Wait(&mutex_);
}

void ThreadPool::ForEachPart(size_t count,
                             const std::function<void(size_t, size_t, size_t)>& task) {
  const size_t parts = std::min(size(), count);
  ForEach(parts,
          [&](size_t part) { task(part, count * part / parts, count * (part + 1) / parts); });
}

void ThreadPool::RunTasks() {
  while (next_ < count_) {
    const size_t index = next_++;
    const std::function<void(size_t)>& task = *task_;
    mutex_.Unlock();
    task(index);
    mutex_.Lock();
    if (++done_ == count_) work_done_.Signal();
  }
}

}  // namespace akin
