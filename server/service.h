#pragma once

#include <filesystem>
#include <memory>

#include "server/library.h"

namespace grpc {
class Service;
}

namespace akin {

// The gRPC edge: it spools uploads into `spool_folder`, lets `analysis_slots` of them be analysed
// at once, calls one operation, and converts its status. `library` must outlive it.
std::unique_ptr<grpc::Service> MakeService(Library& library, std::filesystem::path spool_folder,
                                           int analysis_slots);

}  // namespace akin
