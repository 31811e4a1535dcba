#pragma once

#include "akin/v1/akin.pb.h"
#include "common/files.h"
#include "server/library/library.h"

// The calls of akin.proto that concern the library as a whole, without gRPC. All are thread-safe.

namespace akin {

// upkeep.cc
absl::StatusOr<v1::Info> GetInfo(Library& library, const v1::GetInfoRequest& request);
// For a call that has changed the library, and so must not be run again as outdated.
absl::StatusOr<v1::Info> GetLatestInfo(const Library& library);
absl::StatusOr<v1::LibraryReport> CheckLibrary(Library& library,
                                               const v1::CheckLibraryRequest& request);
// The copy has no name, and vanishes when it is closed.
absl::StatusOr<UniqueFd> Backup(Library& library);
// `file` is changed.
absl::StatusOr<v1::Info> Restore(Library& library, const v1::RestoreRequest::Header& header,
                                 const std::filesystem::path& file);

// reindex.cc
absl::StatusOr<v1::Info> StartReindex(Library& library,
                                      const v1::StartReindexRequest::Header& header,
                                      const std::string& data);
absl::StatusOr<v1::Info> FinishReindex(Library& library, const v1::FinishReindexRequest& request);

}  // namespace akin
