#include "server/edge/transfers.h"

#include <algorithm>

#include "common/cause.h"
#include "server/edge/queues.h"

namespace akin {
namespace {

constexpr size_t kMaxOpenTransfers = 256;
constexpr auto kStallWhenCrowded = std::chrono::seconds(1);
constexpr auto kPatrolTime = std::chrono::milliseconds(500);

}  // namespace

absl::Status Stalled() {
  return WithCause(absl::CancelledError("the client stalled"), Cause::kStalled);
}

bool Transfers::Transfer::Await(const std::function<bool()>& step) {
  waiting_since_ = Clock::now();
  const bool succeeded = step();
  waiting_since_ = Clock::time_point::max();
  return succeeded;
}

Transfers::Transfers(std::chrono::seconds patience)
    : watchdog_([this, patience] {
        std::unique_lock lock(mutex_);
        while (!stop_.wait_for(lock, kPatrolTime, [this] { return is_stopping_; })) {
          while (CancelStalest(Clock::now() - patience)) {
          }
        }
      }) {}

Transfers::~Transfers() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  stop_.notify_all();
  lock.unlock();
  watchdog_.join();
}

bool Transfers::CancelStalest(Clock::time_point bound) {
  const auto stalest = std::ranges::min_element(
      open_, {}, [](const Transfer* transfer) { return transfer->waiting_since_.load(); });
  if (stalest == open_.end() || (*stalest)->waiting_since_.load() > bound) return false;
  (*stalest)->is_cancelled_ = true;
  (*stalest)->cancel_();
  open_.erase(stalest);
  return true;
}

absl::Status Transfers::Run(std::function<void()> cancel,
                            const std::function<absl::Status(Transfer&)>& work) {
  Transfer transfer(std::move(cancel));
  std::unique_lock lock(mutex_);
  if (open_.size() >= kMaxOpenTransfers && !CancelStalest(Clock::now() - kStallWhenCrowded))
    return Overloaded();
  open_.push_back(&transfer);
  lock.unlock();
  const absl::Status status = work(transfer);
  lock.lock();
  open_.remove(&transfer);
  return transfer.is_cancelled_ ? Stalled() : status;
}

size_t Transfers::open_count() const {
  const std::lock_guard lock(mutex_);
  return open_.size();
}

}  // namespace akin
