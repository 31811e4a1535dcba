#include "storage/sql/rows.h"

#include "absl/strings/str_cat.h"

namespace akin {
namespace {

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
    names.emplace_back("labels");
    return names;
  }();
  return columns;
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
  values.push_back(track.labels.empty() ? SqlValue()
                                        : texts.emplace_back(PackLabels(track.labels)));
}

Track ReadTrackColumns(SqlRow& row) {
  Track track;
  track.id = row.Int();
  track.source_id = row.Int();
  track.source.origin = row.Text();
  track.source.uri = row.Text();
  track.number = static_cast<int>(row.Int());
  track.start_seconds = row.Real();
  track.recording = row.Int();
  track.is_missing = row.Int() != 0;
  for (const Attribute& attribute : kAttributes)
    track.own[attribute] = ReadValue(attribute, row).value_or(Value());
  for (const Attribute& attribute : kAttributes) {
    if (attribute.source == Attribute::kTag) track.edits[attribute] = ReadValue(attribute, row);
  }
  track.labels = UnpackLabels(row.Bytes());
  return track;
}

SourceSummary ReadSummary(SqlRow& row) {
  // A braced list is evaluated from left to right.
  return {{{row.Text(), row.Text()},
           row.Text(),
           row.Text(),
           row.Text(),
           static_cast<int>(row.Int()),
           row.Int() != 0,
           row.Text()},
          static_cast<int>(row.Int()),
          static_cast<int>(row.Int())};
}

}  // namespace akin
