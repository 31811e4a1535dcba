#pragma once

#include <memory>

#include "server/edge/front_desk.h"

namespace grpc {
class Service;
}

namespace akin {

// The table of calls over gRPC, for callers who have all got the same verdict on their connection:
// see FrontDesk::Caller. `desk` must outlive it.
std::unique_ptr<grpc::Service> MakeService(FrontDesk& desk, absl::Status verdict);

}  // namespace akin
