#include "storage/sqlite/sqlite.h"

#include <sqlite3.h>
#include <xxhash.h>

#include <cerrno>

#include "common/files.h"

namespace akin {
namespace {

constexpr int kBusyTimeoutMs = 30'000;
constexpr int kStepsBetweenPolls = 20'000;

struct Binder {
  sqlite3_stmt* statement;
  int index;

  // A null pointer would bind NULL instead of an empty value.
  static const char* NonNull(absl::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, index); }
  int operator()(int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, index, number); }
  int operator()(absl::string_view text) const {
    return sqlite3_bind_text64(statement, index, NonNull(text), text.size(), nullptr, SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, NonNull(blob.bytes), blob.bytes.size(), nullptr);
  }
};

uint64_t HashOf(sqlite3_value* value, uint64_t seed) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
      return 0;
    case SQLITE_INTEGER:
    case SQLITE_FLOAT: {
      // SQLite keeps a whole REAL as an integer, so both must hash alike.
      const std::pair<int64_t, double> number(sqlite3_value_int64(value),
                                              sqlite3_value_double(value));
      return XXH3_64bits_withSeed(&number, sizeof number, seed);
    }
    default: {
      const void* bytes = sqlite3_value_blob(value);
      return XXH3_64bits_withSeed(bytes, sqlite3_value_bytes(value), seed);
    }
  }
}

void Checksum(sqlite3_context* context, int count, sqlite3_value** pairs) {
  uint64_t sum = 0;
  for (int i = 0; i + 1 < count; i += 2) sum += HashOf(pairs[i + 1], sqlite3_value_int64(pairs[i]));
  sqlite3_result_int(context, static_cast<int32_t>(sum));
}

class SqliteRow final : public SqlRow {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool SkipNull() override {
    if (sqlite3_column_type(statement_, column_) != SQLITE_NULL) return false;
    ++column_;
    return true;
  }
  int64_t Int() override { return sqlite3_column_int64(statement_, column_++); }
  double Real() override { return sqlite3_column_double(statement_, column_++); }
  absl::string_view Bytes() override {
    const void* bytes = sqlite3_column_blob(statement_, column_);
    const size_t size = sqlite3_column_bytes(statement_, column_++);
    return {static_cast<const char*>(bytes), size};
  }

 private:
  sqlite3_stmt* statement_;
  int column_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::filesystem::path& path) {
  // Its statistics of memory take one lock for every allocation on every connection.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  std::unique_ptr<Database> database(new Database);
  // An absolute path cannot be mistaken for a "file:" URI or for ":memory:".
  if (sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &database->connection_,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr) != SQLITE_OK) {
    return database->LastError();
  }
  sqlite3_create_function(database->connection_, "checksum", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                          nullptr, Checksum, nullptr, nullptr);
  sqlite3_busy_timeout(database->connection_, kBusyTimeoutMs);
  sqlite3_progress_handler(
      database->connection_, kStepsBetweenPolls,
      [](void* self) { return static_cast<Database*>(self)->is_cancelled_() ? 1 : 0; },
      database.get());
  // FULL syncs the log at every commit, so an acknowledged write survives a power cut. The limit
  // gives the log's space back after a large transaction.
  AKIN_RETURN_IF_ERROR(database->RunScript(
      "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA trusted_schema = OFF;"
      "PRAGMA journal_size_limit = 16777216"));
  return database;
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

absl::Status Database::RunScript(const std::string& sql) {
  const int result = sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr);
  return result == SQLITE_OK ? absl::OkStatus() : LastError();
}

absl::Status Database::Run(const std::string& sql, Values values) {
  return Query(sql, values, [](SqlRow& /*row*/) { return true; });
}

absl::Status Database::Query(const std::string& sql, Values values, const Visit& visit) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr &&
      sqlite3_prepare_v3(connection_, sql.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement,
                         nullptr) != SQLITE_OK) {
    return LastError();
  }
  int index = 0;
  for (const SqlValue& value : values) {
    if (std::visit(Binder{statement, ++index}, value.value) != SQLITE_OK) return LastError();
  }
  int result = sqlite3_step(statement);
  for (; result == SQLITE_ROW; result = sqlite3_step(statement)) {
    if (SqliteRow row(statement); !visit(row)) break;
  }
  absl::Status status =
      result == SQLITE_ROW || result == SQLITE_DONE ? absl::OkStatus() : LastError();
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return status;
}

absl::Status Database::Transact(const std::function<absl::Status()>& work) {
  AKIN_RETURN_IF_ERROR(Run("BEGIN IMMEDIATE"));
  absl::Status status = work();
  if (status.ok()) status = Run("COMMIT");
  // Some errors have rolled back already.
  if (sqlite3_get_autocommit(connection_) == 0) status.Update(Run("ROLLBACK"));
  return status;
}

absl::Status Database::Become(Database& other) {
  sqlite3_backup* copy = sqlite3_backup_init(connection_, "main", other.connection_, "main");
  if (copy == nullptr) return LastError();
  const int result = sqlite3_backup_step(copy, -1);
  return sqlite3_backup_finish(copy) == SQLITE_OK && result == SQLITE_DONE ? absl::OkStatus()
                                                                           : LastError();
}

absl::Status Database::LastError() const {
  // SQLite calls only ENOSPC a full disk, and only on a write.
  const int code = sqlite3_errcode(connection_);
  if (code == SQLITE_FULL || (code == SQLITE_IOERR && IsLackOfSpace(errno))) return DiskIsFull();
  const std::string message = absl::StrCat("database: ", sqlite3_errmsg(connection_));
  switch (code) {
    case SQLITE_INTERRUPT:
      return absl::CancelledError("cancelled");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return absl::DataLossError(message);
    default:
      return absl::InternalError(message);
  }
}

}  // namespace akin
