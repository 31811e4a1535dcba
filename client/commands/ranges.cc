#include "client/commands/ranges.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace akin {
namespace {

absl::StatusOr<double> ReadClock(absl::string_view text) {
  double total = 0;
  for (const absl::string_view part : absl::StrSplit(text, ':')) {
    double value = 0;
    if (!absl::SimpleAtod(part, &value) || value < 0 || !std::isfinite(60 * total + value)) {
      return InvalidArgument("\"", text, "\" is not a number, or a time like 1:30");
    }
    total = 60 * total + value;
  }
  return total;
}

}  // namespace

absl::StatusOr<v1::Range> ReadRange(absl::string_view text, double step) {
  const std::vector<std::string> ends = absl::StrSplit(text, absl::MaxSplits('-', 1));
  const double slack = ends.size() == 1 ? step / 2 : 0;
  v1::Range range;
  if (!ends.front().empty() || ends.back().empty()) {
    AKIN_ASSIGN_OR_RETURN(const double low, ReadClock(ends.front()));
    range.set_min(low - slack);
  }
  if (!ends.back().empty()) {
    AKIN_ASSIGN_OR_RETURN(const double high, ReadClock(ends.back()));
    range.set_max(high + slack);
  }
  if (range.has_max() && range.min() > range.max())
    return InvalidArgument("it ends before it starts");
  return range;
}

}  // namespace akin
