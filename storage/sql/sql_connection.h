#pragma once

#include <functional>
#include <vector>

#include "absl/types/span.h"
#include "common/status.h"
#include "storage/sql/sql_value.h"

namespace akin {

// To a database of either kind, for one thread at a time.
class SqlConnection {
 public:
  using Values = absl::Span<const SqlValue>;
  using Visit = std::function<bool(SqlRow&)>;

  virtual ~SqlConnection() = default;

  // Calls `visit` for each row, until it returns false.
  virtual absl::Status Query(const std::string& sql, Values values, const Visit& visit) = 0;

  // `read` applied to every row.
  template <typename Read>
  auto QueryAll(const std::string& sql, Values values, const Read& read)
      -> absl::StatusOr<std::vector<std::invoke_result_t<Read, SqlRow&>>> {
    std::vector<std::invoke_result_t<Read, SqlRow&>> results;
    AKIN_RETURN_IF_ERROR(Query(sql, values, [&](SqlRow& row) {
      results.push_back(read(row));
      return true;
    }));
    return results;
  }

  // The first column of each row.
  absl::StatusOr<std::vector<int64_t>> QueryInts(const std::string& sql, Values values = {}) {
    return QueryAll(sql, values, [](SqlRow& row) { return row.Int(); });
  }
  absl::StatusOr<std::vector<std::string>> QueryTexts(const std::string& sql, Values values = {}) {
    return QueryAll(sql, values, [](SqlRow& row) { return row.Text(); });
  }
  // Of the first row, if there is one.
  absl::StatusOr<std::optional<int64_t>> QueryInt(const std::string& sql, Values values = {}) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<int64_t> numbers, QueryInts(sql, values));
    return numbers.empty() ? std::nullopt : std::optional(numbers.front());
  }
};

}  // namespace akin
