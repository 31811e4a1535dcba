#pragma once

#include "akin/v1/akin.pb.h"
#include "common/status.h"

namespace akin {

// "A-B", "A-", "-B", or a single value, which stands for all that rounds to it at `step`. A value
// is a number, or seconds written as "90", "1:30" or "1:02:03.5".
absl::StatusOr<v1::Range> ReadRange(absl::string_view text, double step = 1);

}  // namespace akin
