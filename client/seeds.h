#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "client/client.h"

namespace akin {

// What an argument names: a file that exists, by its canonical path, or else a track id.
using Named = std::variant<std::filesystem::path, int64_t>;
absl::StatusOr<Named> ParseArgument(const std::string& argument);

absl::StatusOr<v1::Description> DescribeFile(const Client& client,
                                             const std::filesystem::path& file,
                                             v1::DescriptorKind kind);

// Adds a seed for each argument, uploading those that are files.
absl::Status AddSeeds(const Client& client, const std::vector<std::string>& arguments,
                      v1::DescriptorKind kind, google::protobuf::RepeatedPtrField<v1::Seed>& seeds);

// The library's tracks that an argument names: one by its id, or those of a file, which may be
// gone. NOT_FOUND if there are none.
absl::StatusOr<std::vector<v1::Track>> FindTracks(const Client& client,
                                                  const std::string& argument);

struct LocalTrack {
  v1::Track track;
  std::filesystem::path file;
};
// For questions that need a track's audio, which the server does not keep.
absl::StatusOr<LocalTrack> FindLocalTrack(const Client& client, int64_t id);

}  // namespace akin
