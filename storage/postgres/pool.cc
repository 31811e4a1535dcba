#include "storage/postgres/pool.h"

namespace akin {
namespace {

constexpr size_t kMaxIdleConnections = 20;
// For one of our own, when the server will take no more.
constexpr absl::Duration kWaitForReturn = absl::Seconds(2);

}  // namespace

std::unique_ptr<PostgresConnection> PostgresPool::TakeIdle(absl::Duration patience) {
  const absl::MutexLock lock(&mutex_);
  const absl::Time deadline = absl::Now() + patience;
  while (idle_.empty() && lent_count_ > 0 && !returned_.WaitWithDeadline(&mutex_, deadline)) {
  }
  if (idle_.empty()) return nullptr;
  std::unique_ptr<PostgresConnection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

PostgresPool::Transaction PostgresPool::Lend(std::unique_ptr<PostgresConnection> connection) {
  const auto take_back = [this](PostgresConnection* lent) {
    std::unique_ptr<PostgresConnection> owned(lent);
    owned->CancelWhen(NeverCancelled);
    const bool is_sound = !owned->is_in_transaction()
                              ? owned->status().ok()
                              : owned->Send("ROLLBACK").ok() && owned->Flush().ok();
    const absl::MutexLock lock(&mutex_);
    --lent_count_;
    if (is_sound && idle_.size() < kMaxIdleConnections) idle_.push_back(std::move(owned));
    returned_.SignalAll();
  };
  const absl::MutexLock lock(&mutex_);
  ++lent_count_;
  return {connection.release(), take_back};
}

absl::StatusOr<PostgresPool::Transaction> PostgresPool::Begin(
    const std::function<absl::Status(PostgresConnection&)>& start) {
  if (std::unique_ptr<PostgresConnection> kept = TakeIdle(absl::ZeroDuration())) {
    Transaction transaction = Lend(std::move(kept));
    const absl::Status status = start(*transaction);
    if (status.ok()) return transaction;
    if (!absl::IsUnavailable(status)) return status;
    // The others have most likely died with it.
    const absl::MutexLock lock(&mutex_);
    idle_.clear();
  }
  absl::StatusOr<std::unique_ptr<PostgresConnection>> connection = PostgresConnection::Open(uri_);
  if (!connection.ok()) {
    std::unique_ptr<PostgresConnection> returned = TakeIdle(kWaitForReturn);
    if (returned == nullptr) return connection.status();
    connection = std::move(returned);
  }
  Transaction transaction = Lend(*std::move(connection));
  AKIN_RETURN_IF_ERROR(start(*transaction));
  return transaction;
}

}  // namespace akin
