#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/types/span.h"
#include "common/cancellation.h"
#include "common/status.h"

struct sqlite3;
struct sqlite3_stmt;

namespace akin {

// Marks bytes to be bound as a BLOB rather than as TEXT.
struct Blob {
  absl::string_view bytes;
};

// A borrowed value for a `?` in a statement. The default, and an empty optional, is NULL.
struct SqlValue {
  SqlValue() = default;
  // NOLINTBEGIN(google-explicit-constructor): call sites list plain values.
  template <std::integral T>
  SqlValue(T number) : value(static_cast<int64_t>(number)) {}
  SqlValue(double number) : value(number) {}
  SqlValue(const char* text) : value(absl::string_view(text)) {}
  SqlValue(const std::string& text) : value(absl::string_view(text)) {}
  SqlValue(Blob blob) : value(blob) {}
  template <typename T>
  SqlValue(const std::optional<T>& maybe) {
    if (maybe) value = SqlValue(*maybe).value;
  }
  // NOLINTEND(google-explicit-constructor)

  std::variant<std::monostate, int64_t, double, absl::string_view, Blob> value;
};

// The current row of a query, whose columns are taken from left to right.
class SqlRow {
 public:
  explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}

  // Takes the next column only if it is NULL.
  bool SkipNull();
  int64_t Int();
  double Real();
  // TEXT or BLOB; empty for NULL. Valid while the row is.
  absl::string_view Bytes();
  std::string Text() { return std::string(Bytes()); }

 private:
  sqlite3_stmt* statement_;
  int column_ = 0;
};

// One connection, for one thread at a time. A full disk is RESOURCE_EXHAUSTED, a damaged file
// DATA_LOSS.
//
// Its SQL has the function checksum(seed, value, seed, value, ...), which gives 32 bits that stored
// files depend on. The order of the pairs does not matter, nor does a pair whose value is NULL.
class Database {
 public:
  using Values = absl::Span<const SqlValue>;

  // The file must exist.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::filesystem::path& path);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  // From now on, a long statement ends with CANCELLED once this returns true.
  void CancelWhen(IsCancelled is_cancelled) { is_cancelled_ = std::move(is_cancelled); }

  // Several statements, without values.
  absl::Status RunScript(const std::string& sql);
  absl::Status Run(const std::string& sql, Values values = {});
  // Calls `visit` for each row, until it returns false. It must not run the same statement again.
  absl::Status Query(const std::string& sql, Values values,
                     const std::function<bool(SqlRow)>& visit);
  // The first column of the first row, if there is a row.
  absl::StatusOr<std::optional<int64_t>> QueryInt(const std::string& sql, Values values = {});

  // `read` applied to every row.
  template <typename Read>
  auto QueryAll(const std::string& sql, Values values, const Read& read)
      -> absl::StatusOr<std::vector<std::invoke_result_t<Read, SqlRow&>>> {
    std::vector<std::invoke_result_t<Read, SqlRow&>> results;
    AKIN_RETURN_IF_ERROR(Query(sql, values, [&](SqlRow row) {
      results.push_back(read(row));
      return true;
    }));
    return results;
  }

  // Runs `work` in a write transaction, which is rolled back unless all goes well.
  absl::Status Transact(const std::function<absl::Status()>& work);

  // Replaces all the contents by those of `other`, in one transaction.
  absl::Status Become(Database& other);

 private:
  Database() = default;
  absl::Status LastError() const;

  sqlite3* connection_ = nullptr;
  IsCancelled is_cancelled_ = NeverCancelled;
  std::map<std::string, sqlite3_stmt*> statements_;
};

}  // namespace akin
