#include "server/edge/transfers.h"

#include <algorithm>

#include "common/cause.h"
#include "server/edge/queues.h"

namespace akin {
namespace {

constexpr size_t kMaxOpenTransfers = 256;
constexpr ptrdiff_t kMaxOpenReaders = 192;
constexpr auto kStallWhenCrowded = std::chrono::seconds(1);
constexpr absl::Duration kPatrolTime = absl::Milliseconds(500);

}  // namespace

void Transfers::Transfer::Await(const std::function<void()>& step) {
  waiting_since_ = Clock::now();
  step();
  waiting_since_ = Clock::time_point::max();
}

Transfers::Transfers(std::chrono::seconds patience)
    : watchdog_(&Transfers::Patrol, this, patience) {}

Transfers::~Transfers() {
  stop_.Notify();
  watchdog_.join();
}

void Transfers::Patrol(std::chrono::seconds patience) {
  while (!stop_.WaitForNotificationWithTimeout(kPatrolTime)) {
    const absl::MutexLock lock(&mutex_);
    while (CancelStalest(Clock::now() - patience, Among::kAll)) {
    }
  }
}

bool Transfers::CancelStalest(Clock::time_point bound, Among among) {
  const auto since = [among](const Transfer* transfer) {
    const bool is_spared = among == Among::kReaders && transfer->is_writer_;
    return is_spared ? Clock::time_point::max() : transfer->waiting_since_.load();
  };
  const auto stalest = std::ranges::min_element(open_, {}, since);
  if (stalest == open_.end() || since(*stalest) > bound) return false;
  (*stalest)->cancel_();
  open_.erase(stalest);
  return true;
}

bool Transfers::Open(Transfer& transfer) {
  const absl::MutexLock lock(&mutex_);
  const Clock::time_point bound = Clock::now() - kStallWhenCrowded;
  if (!transfer.is_writer_ &&
      std::ranges::count(open_, false, &Transfer::is_writer_) >= kMaxOpenReaders &&
      !CancelStalest(bound, Among::kReaders)) {
    return false;
  }
  if (open_.size() >= kMaxOpenTransfers && !CancelStalest(bound, Among::kAll)) return false;
  open_.push_back(&transfer);
  return true;
}

absl::Status Transfers::Run(Transfer& transfer, const std::function<absl::Status()>& work) {
  if (!Open(transfer)) return Overloaded();
  absl::Status status = work();
  const absl::MutexLock lock(&mutex_);
  const bool was_cancelled = open_.remove(&transfer) == 0;
  if (!was_cancelled) return status;
  return WithCause(absl::CancelledError("the client stalled"), Cause::kStalled);
}

size_t Transfers::open_count() const {
  const absl::MutexLock lock(&mutex_);
  return open_.size();
}

}  // namespace akin
