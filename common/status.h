#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define AKIN_RETURN_IF_ERROR(expression)                              \
  do {                                                                \
    if (absl::Status akin_status = (expression); !akin_status.ok()) { \
      return akin_status;                                             \
    }                                                                 \
  } while (false)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define AKIN_JOIN_TOKENS(a, b) a##b
#define AKIN_JOIN(a, b) AKIN_JOIN_TOKENS(a, b)
#define AKIN_ASSIGN_THROUGH(result, target, expression) \
  auto result = (expression);                           \
  if (!result.ok()) return std::move(result).status();  \
  target = *std::move(result)
#define AKIN_ASSIGN_OR_RETURN(target, expression) \
  AKIN_ASSIGN_THROUGH(AKIN_JOIN(akin_result_, __COUNTER__), target, expression)
// NOLINTEND(bugprone-macro-parentheses)

namespace akin {

// The same code and payloads, with "`context`: " before the message. OK stays OK.
absl::Status WithContext(const absl::Status& status, absl::string_view context);

template <typename... Parts>
absl::Status InvalidArgument(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

template <typename... Parts>
absl::Status FailedPrecondition(const Parts&... parts) {
  return absl::FailedPreconditionError(absl::StrCat(parts...));
}

template <typename... Parts>
absl::Status NotFound(const Parts&... parts) {
  return absl::NotFoundError(absl::StrCat(parts...));
}

template <typename... Parts>
absl::Status DataLoss(const Parts&... parts) {
  return absl::DataLossError(absl::StrCat(parts...));
}

}  // namespace akin
