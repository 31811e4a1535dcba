#pragma once

#include <memory>

#include "server/edge/front_desk.h"

namespace grpc {
class Service;
}

namespace akin {

// The calls of akin.proto over gRPC. `desk` must outlive it.
std::unique_ptr<grpc::Service> MakeService(FrontDesk& desk);

}  // namespace akin
