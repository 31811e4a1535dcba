#include "common/track_labels.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/limits.h"
#include "common/text.h"

namespace akin {

absl::StatusOr<std::string> ParseLabelName(const std::string& name) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-.", c);
  };
  if (!name.empty() && name.size() <= kMaxLabelNameBytes && std::ranges::all_of(name, is_allowed))
    return absl::AsciiStrToLower(name);
  return InvalidArgument("a label's name has 1 to ", kMaxLabelNameBytes,
                         " of a-z, 0-9, _, - and ., unlike \"", CleanText(name, 100), "\"");
}

absl::Status SetLabelChange(const std::string& name, const std::string& value,
                            TrackLabels& changes) {
  AKIN_ASSIGN_OR_RETURN(const std::string small, ParseLabelName(name));
  if (value.size() > kMaxTagBytes) {
    return InvalidArgument("the label ", small, " has ", value.size(), " bytes; the limit is ",
                           kMaxTagBytes);
  }
  if (std::ranges::any_of(value, absl::ascii_iscntrl) || ToValidUtf8(value) != value)
    return InvalidArgument("the label ", small, " must be one line of UTF-8 text");
  const std::string text(absl::StripAsciiWhitespace(value));
  if (changes.try_emplace(small, text).first->second == text) return absl::OkStatus();
  return InvalidArgument("the label ", small, " is given twice; part several values by ;");
}

absl::Status ApplyLabels(const TrackLabels& changes, TrackLabels& labels) {
  for (const auto& [name, value] : changes) {
    labels.erase(name);
    if (!value.empty()) labels[name] = value;
  }
  if (changes.empty() || labels.size() <= kMaxLabels) return absl::OkStatus();
  return InvalidArgument("a track would have ", labels.size(), " labels; the limit is ",
                         kMaxLabels);
}

std::vector<std::string> LabelValues(const std::string& value) {
  std::vector<std::string> values = absl::StrSplit(value, ';', absl::SkipWhitespace());
  for (std::string& each : values) absl::StripAsciiWhitespace(&each);
  return values;
}

std::string PackLabels(const TrackLabels& labels) {
  return absl::StrJoin(labels, "\n", absl::PairFormatter("="));
}

TrackLabels UnpackLabels(absl::string_view packed) {
  TrackLabels labels;
  for (const absl::string_view line : absl::StrSplit(packed, '\n', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> label = absl::StrSplit(line, absl::MaxSplits('=', 1));
    labels.insert(label);
  }
  return labels;
}

}  // namespace akin
