#pragma once

#include "absl/synchronization/mutex.h"
#include "storage/postgres/connection.h"

namespace akin {

// Connections to one database, which are kept for the next transaction. Thread-safe.
class PostgresPool {
 public:
  // Its end rolls back whatever has not been committed.
  using Transaction = std::shared_ptr<PostgresConnection>;

  explicit PostgresPool(std::string uri) : uri_(std::move(uri)) {}

  // `start` sends BEGIN and awaits a first answer. It is tried again if a kept connection has died.
  absl::StatusOr<Transaction> Begin(const std::function<absl::Status(PostgresConnection&)>& start);

 private:
  // Null for none.
  std::unique_ptr<PostgresConnection> TakeIdle(absl::Duration patience);
  Transaction Lend(std::unique_ptr<PostgresConnection> connection);

  const std::string uri_;
  absl::Mutex mutex_;
  absl::CondVar returned_;
  std::vector<std::unique_ptr<PostgresConnection>> idle_ ABSL_GUARDED_BY(mutex_);
  int lent_count_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace akin
