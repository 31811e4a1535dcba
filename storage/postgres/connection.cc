#include "storage/postgres/connection.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <bit>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/cause.h"
#include "common/files.h"

namespace akin {
namespace {

constexpr int kBinary = 1;
// Their results wait in memory.
constexpr int kMaxUnflushed = 1000;
constexpr int kPollMs = 100;
constexpr int kSilentPollsPerPing = 20;
constexpr char kConnectSeconds[] = "2";

// Every statement has an index to go by, and must keep to it although the tables were empty when it
// was planned. A commit waits for the disk at least.
constexpr char kSessionSettings[] = R"sql(
    SET plan_cache_mode = force_generic_plan; SET jit = off;
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off')sql";

std::string OnOneLine(absl::string_view message) {
  return absl::StrJoin(absl::StrSplit(message, absl::ByAnyChar(" \t\n"), absl::SkipEmpty()), " ");
}

absl::Status PostgresIsAway(absl::string_view message) {
  return WithCause(absl::UnavailableError("PostgreSQL cannot be used: " + OnOneLine(message)),
                   Cause::kCatalogueAway);
}

// The codes are in appendix A of PostgreSQL's manual.
absl::Status FailureOf(const PGresult* result) {
  const char* field = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  if (field == nullptr) return PostgresIsAway(PQresultErrorMessage(result));
  const std::string code = field;
  const std::string message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  if (code.starts_with("08") || code.starts_with("57P") || code == "25006" || code == "25P03")
    return PostgresIsAway(message);
  if (code == "53100") return DiskIsFull();
  const bool is_damage = code == "XX001" || code == "XX002";
  return {is_damage ? absl::StatusCode::kDataLoss : absl::StatusCode::kInternal,
          "PostgreSQL: " + message};
}

class PostgresRow final : public SqlRow {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  bool SkipNull() override {
    if (PQgetisnull(result_, row_, column_) == 0) return false;
    ++column_;
    return true;
  }
  int64_t Int() override {
    uint64_t number = 0;
    for (const char byte : Bytes()) number = number << 8 | static_cast<uint8_t>(byte);
    return static_cast<int64_t>(number);
  }
  double Real() override { return std::bit_cast<double>(Int()); }
  absl::string_view Bytes() override {
    const int column = column_++;
    return {PQgetvalue(result_, row_, column),
            static_cast<size_t>(PQgetlength(result_, row_, column))};
  }

 private:
  const PGresult* result_;
  int row_;
  int column_ = 0;
};

// A number is kept in `number`. The result has no data for NULL.
struct Encoder {
  uint64_t& number;

  absl::string_view operator()(std::monostate /*null*/) const { return {}; }
  absl::string_view operator()(int64_t value) const {
    number = htobe64(value);
    return {reinterpret_cast<const char*>(&number), sizeof number};
  }
  absl::string_view operator()(double value) const {
    return (*this)(std::bit_cast<int64_t>(value));
  }
  absl::string_view operator()(absl::string_view bytes) const { return bytes.empty() ? "" : bytes; }
  absl::string_view operator()(Blob blob) const { return (*this)(blob.bytes); }
};

}  // namespace

absl::StatusOr<std::unique_ptr<PostgresConnection>> PostgresConnection::Open(
    const std::string& uri) {
  // What the URI says overrides the keys before it. A standby is never read, since it may lag.
  const char* keys[] = {"connect_timeout",
                        "tcp_user_timeout",
                        "keepalives_idle",
                        "fallback_application_name",
                        "dbname",
                        "target_session_attrs",
                        nullptr};
  const char* values[] = {kConnectSeconds, "5000",       "10",   "akin-server",
                          uri.c_str(),     "read-write", nullptr};
  PGconn* raw = PQconnectdbParams(keys, values, /*expand_dbname=*/1);
  std::unique_ptr<PostgresConnection> connection(new PostgresConnection(raw));
  AKIN_RETURN_IF_ERROR(connection->Check(PQstatus(raw) == CONNECTION_OK));
  PQsetNoticeProcessor(
      raw, [](void* /*unused*/, const char* /*notice*/) {}, nullptr);
  const Result settings(PQexec(raw, kSessionSettings), PQclear);
  AKIN_RETURN_IF_ERROR(connection->Check(PQresultStatus(settings.get()) == PGRES_TUPLES_OK &&
                                         PQenterPipelineMode(raw) == 1));
  return connection;
}

PostgresConnection::~PostgresConnection() { PQfinish(connection_); }

bool PostgresConnection::is_in_transaction() const {
  return unflushed_count_ > 0 || unread_flushes_ > 0 ||
         PQtransactionStatus(connection_) != PQTRANS_IDLE;
}

absl::Status PostgresConnection::Check(bool has_succeeded) {
  if (!has_succeeded) status_.Update(PostgresIsAway(PQerrorMessage(connection_)));
  return status_;
}

absl::Status PostgresConnection::Send(const std::string& sql, Values values) {
  AKIN_RETURN_IF_ERROR(unflushed_count_ < kMaxUnflushed ? status_ : Finish());
  std::string& name = statements_[sql];
  if (name.empty()) {
    name = absl::StrCat("akin", statements_.size());
    AKIN_RETURN_IF_ERROR(
        Check(PQsendPrepare(connection_, name.c_str(), sql.c_str(), 0, nullptr) == 1));
  }
  std::vector<uint64_t> numbers(values.size());
  std::vector<const char*> starts;
  std::vector<int> sizes;
  for (const SqlValue& value : values) {
    const absl::string_view bytes = std::visit(Encoder{numbers[starts.size()]}, value.value);
    starts.push_back(bytes.data());
    sizes.push_back(static_cast<int>(bytes.size()));
  }
  const std::vector<int> formats(values.size(), kBinary);
  ++unflushed_count_;
  return Check(PQsendQueryPrepared(connection_, name.c_str(), static_cast<int>(values.size()),
                                   starts.data(), sizes.data(), formats.data(), kBinary) == 1);
}

absl::Status PostgresConnection::Flush() {
  AKIN_RETURN_IF_ERROR(status_);
  unflushed_count_ = 0;
  ++unread_flushes_;
  return Check(PQpipelineSync(connection_) == 1);
}

bool PostgresConnection::ServerShowsLife() const {
  const char* keys[] = {"connect_timeout", "host", "port", "user", "dbname", nullptr};
  const char* values[] = {kConnectSeconds,     PQhost(connection_), PQport(connection_),
                          PQuser(connection_), PQdb(connection_),   nullptr};
  return PQpingParams(keys, values, /*expand_dbname=*/0) != PQPING_NO_RESPONSE;
}

// A statement may take as long as it needs, for as long as the server answers others.
absl::Status PostgresConnection::AwaitResult() {
  for (int silent_polls = 0; PQisBusy(connection_) == 1;) {
    if (pollfd socket{PQsocket(connection_), POLLIN, 0}; poll(&socket, 1, kPollMs) != 0) {
      AKIN_RETURN_IF_ERROR(Check(PQconsumeInput(connection_) == 1));
    } else if (is_cancelled_()) {
      return status_ = absl::CancelledError("cancelled");
    } else if (++silent_polls % kSilentPollsPerPing == 0 && !ServerShowsLife()) {
      return status_ = PostgresIsAway("it has stopped answering");
    }
  }
  return Check(PQstatus(connection_) == CONNECTION_OK);
}

absl::StatusOr<PostgresConnection::Result> PostgresConnection::Drain() {
  AKIN_RETURN_IF_ERROR(Flush());
  Result rows(nullptr, PQclear);
  while (unread_flushes_ > 0) {
    AKIN_RETURN_IF_ERROR(AwaitResult());
    Result result(PQgetResult(connection_), PQclear);
    if (result == nullptr) continue;
    const ExecStatusType outcome = PQresultStatus(result.get());
    if (outcome == PGRES_FATAL_ERROR) return status_ = FailureOf(result.get());
    if (outcome == PGRES_PIPELINE_SYNC) --unread_flushes_;
    if (outcome == PGRES_TUPLES_OK) rows = std::move(result);
  }
  return rows;
}

absl::Status PostgresConnection::Finish() { return Drain().status(); }

absl::Status PostgresConnection::Query(const std::string& sql, Values values, const Visit& visit) {
  AKIN_RETURN_IF_ERROR(Send(sql, values));
  AKIN_ASSIGN_OR_RETURN(const Result rows, Drain());
  for (int number = 0; number < PQntuples(rows.get()); ++number) {
    if (PostgresRow row(rows.get(), number); !visit(row)) break;
  }
  return absl::OkStatus();
}

}  // namespace akin
