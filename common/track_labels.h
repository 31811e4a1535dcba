#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/status.h"

// The caller's own labels on a track: see LABELS in akin.proto.

namespace akin {

// Values by name. Among changes, an empty value removes its label.
using TrackLabels = std::map<std::string, std::string>;

// In a filter, it stands for any label.
inline constexpr char kAnyLabel[] = "*";
// Stands before a label's name in the heading of a table.
inline constexpr char kLabelHeading[] = "label:";

// In small letters. Both fail with INVALID_ARGUMENT.
absl::StatusOr<std::string> ParseLabelName(const std::string& name);
absl::Status SetLabelChange(const std::string& name, const std::string& value,
                            TrackLabels& changes);

// INVALID_ARGUMENT if that makes too many.
absl::Status ApplyLabels(const TrackLabels& changes, TrackLabels& labels);

// Those between ";", without outer spaces.
std::vector<std::string> LabelValues(const std::string& value);

// As a database keeps them.
std::string PackLabels(const TrackLabels& labels);
TrackLabels UnpackLabels(absl::string_view packed);

}  // namespace akin
