#include "models/audio/file_tags.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace akin {
namespace {

constexpr size_t kMaxValuesOfKey = 100;

}  // namespace

void FileTags::Add(const std::string& key, std::vector<std::string> values) {
  std::vector<std::string> distinct;
  for (std::string& value : values) {
    if (distinct.size() < kMaxValuesOfKey && !absl::StripAsciiWhitespace(value).empty() &&
        std::ranges::count(distinct, value) == 0) {
      distinct.push_back(std::move(value));
    }
  }
  if (distinct.empty()) return;
  values_.try_emplace(absl::StrReplaceAll(absl::AsciiStrToUpper(key), {{" ", ""}, {"_", ""}}),
                      std::move(distinct));
}

std::vector<std::string> FileTags::Find(absl::string_view keys) const {
  for (const absl::string_view key : absl::StrSplit(keys, ' ', absl::SkipEmpty())) {
    if (const auto found = values_.find(std::string(key)); found != values_.end())
      return found->second;
  }
  return {};
}

Value FileTags::ValueOf(const Attribute& attribute) const {
  for (const absl::string_view key : absl::StrSplit(attribute.tag_keys, ' ', absl::SkipEmpty())) {
    const std::vector<std::string> values = Find(key);
    if (attribute.type == Attribute::kNames && !values.empty()) {
      Value value = Value::OfTag(attribute, absl::StrJoin(values, "; "));
      std::vector<std::string> names = values.size() > 1 ? values : Find(attribute.list_keys);
      // Where a tag holds only one value, the list is written into it.
      if (names.size() == 1) names = Value::OfName(names.front()).Names();
      value.SetNames(names);
      return value;
    }
    for (const std::string& text : values) {
      if (Value value = Value::OfTag(attribute, text); value.is_known()) return value;
    }
  }
  return {};
}

Attributes FileTags::ToAttributes() const {
  Attributes attributes;
  for (const Attribute& attribute : kAttributes) attributes[attribute] = ValueOf(attribute);
  return attributes;
}

}  // namespace akin
