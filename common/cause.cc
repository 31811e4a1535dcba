#include "common/cause.h"

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"

namespace akin {
namespace {

constexpr char kPayloadType[] = "akin/Cause";

absl::Cord PayloadOf(Cause cause) { return absl::Cord(absl::StrCat(static_cast<int>(cause))); }

}  // namespace

absl::Status WithCause(absl::Status status, Cause cause) {
  status.SetPayload(kPayloadType, PayloadOf(cause));
  return status;
}

bool HasCause(const absl::Status& status, Cause cause) {
  return status.GetPayload(kPayloadType) == PayloadOf(cause);
}

absl::Status Overloaded() {
  return WithCause(absl::ResourceExhaustedError("the server is busy; try again shortly"),
                   Cause::kOverloaded);
}

}  // namespace akin
