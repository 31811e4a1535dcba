#include "storage/sqlite/columns.h"

#include <xxhash.h>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace akin {
namespace {

// Each column is mixed with its own name, so their order is free to change.
std::string ChecksumOf(const std::vector<std::string>& columns) {
  const auto append = [](std::string* sql, const std::string& column) {
    absl::StrAppend(sql, XXH32(column.data(), column.size(), 0), ", ", column);
  };
  return "checksum(" + absl::StrJoin(columns, ", ", append) + ")";
}

}  // namespace

std::string FactsChecksum(const std::string& origin, const std::string& uri) {
  std::vector<std::string> columns = {"t.id",   "source_id",      "s.origin",      "s.uri",
                                      "number", "missing_number", "start_seconds", "recording"};
  for (const Attribute& attribute : kAttributes) columns.emplace_back(attribute.name);
  return absl::StrReplaceAll(ChecksumOf(columns), {{"s.origin", origin}, {"s.uri", uri}});
}

const std::string& EditsChecksum() {
  static const std::string sql =
      ChecksumOf({AttributeColumns().begin() + kAttributes.size(), AttributeColumns().end()});
  return sql;
}

std::string BlobChecksum(absl::string_view key, absl::string_view blob) {
  return absl::StrCat("checksum(", key, ", ", blob, ")");
}

}  // namespace akin
