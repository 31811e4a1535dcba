#pragma once

#include <memory>

#include "absl/container/flat_hash_map.h"
#include "common/cancellation.h"
#include "storage/sql/sql_connection.h"

struct pg_conn;
struct pg_result;

namespace akin {

// Its parameters and columns are bigint, double precision and bytea. UNAVAILABLE means that the
// server is away. After any failure it gives that failure for good.
class PostgresConnection : public SqlConnection {
 public:
  // To the first host of the URI that takes writes.
  static absl::StatusOr<std::unique_ptr<PostgresConnection>> Open(const std::string& uri);
  PostgresConnection(const PostgresConnection&) = delete;
  PostgresConnection& operator=(const PostgresConnection&) = delete;
  ~PostgresConnection() override;

  const absl::Status& status() const { return status_; }
  // Or it may be, since something that has been sent is not yet answered.
  bool is_in_transaction() const;
  // From now on, a wait ends with CANCELLED once this returns true.
  void CancelWhen(IsCancelled is_cancelled) { is_cancelled_ = std::move(is_cancelled); }

  // Does not wait, so its failure may show only in a later call.
  absl::Status Send(const std::string& sql, Values values = {});
  // Sees that what has been sent gets under way.
  absl::Status Flush();
  // Waits for all that has been sent.
  absl::Status Finish();
  absl::Status Query(const std::string& sql, Values values, const Visit& visit) override;

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  explicit PostgresConnection(pg_conn* connection) : connection_(connection) {}
  absl::Status Check(bool has_succeeded);
  // That of the last statement that gave rows.
  absl::StatusOr<Result> Drain();
  absl::Status AwaitResult();
  bool ServerShowsLife() const;

  pg_conn* const connection_;
  absl::Status status_;
  IsCancelled is_cancelled_ = NeverCancelled;
  // The names under which they have been prepared.
  absl::flat_hash_map<std::string, std::string> statements_;
  int unflushed_count_ = 0;
  int unread_flushes_ = 0;
};

}  // namespace akin
