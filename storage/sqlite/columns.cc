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

// Never NULL. A text that must be made up is kept in `texts`.
SqlValue Stored(const Attribute& attribute, const Value& value, std::list<std::string>& texts) {
  if (attribute.is_number()) return value.number.value_or(attribute.least - 1);
  if (value.listed.empty()) return value.text;
  return texts.emplace_back(value.Packed());
}

std::optional<Value> ReadValue(const Attribute& attribute, SqlRow& row) {
  if (row.SkipNull()) return std::nullopt;
  if (attribute.is_number()) return Value::OfNumber(attribute, row.Real());
  return attribute.type == Attribute::kNames ? Value::OfPacked(row.Bytes())
                                             : Value::OfName(row.Text());
}

}  // namespace

const std::vector<std::string>& AttributeColumns() {
  static const std::vector<std::string> columns = [] {
    std::vector<std::string> names(kAttributes.size());
    for (const Attribute& attribute : kAttributes) {
      names[attribute.index()] = attribute.name;
      if (attribute.source == Attribute::kTag)
        names.push_back(absl::StrCat("edited_", attribute.name));
    }
    return names;
  }();
  return columns;
}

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

void AppendAttributes(const Track& track, std::list<std::string>& texts,
                      std::vector<SqlValue>& values) {
  for (const Attribute& attribute : kAttributes) {
    const Value& value = track.own[attribute];
    // The columns of the first schema allow no NULL.
    const bool is_null = !value.is_known() && attribute.index() > kDuration.index();
    values.push_back(is_null ? SqlValue() : Stored(attribute, value, texts));
  }
  for (const Attribute& attribute : kAttributes) {
    if (attribute.source != Attribute::kTag) continue;
    const std::optional<Value>& edit = track.edits[attribute];
    values.push_back(edit ? Stored(attribute, *edit, texts) : SqlValue());
  }
}

void ReadAttributes(SqlRow& row, Track& track) {
  for (const Attribute& attribute : kAttributes)
    track.own[attribute] = ReadValue(attribute, row).value_or(Value());
  for (const Attribute& attribute : kAttributes) {
    if (attribute.source == Attribute::kTag) track.edits[attribute] = ReadValue(attribute, row);
  }
}

}  // namespace akin
