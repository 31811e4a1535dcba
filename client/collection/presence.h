#pragma once

#include <filesystem>
#include <vector>

#include "client/collection/scan.h"

// Tells the library which files are gone, unreadable or back. None of this forgets a track.

namespace akin {

// Whether no file is at the path of a file:// URI any more, as opposed to its being unreadable.
bool IsGone(const std::string& uri);

// Returns how many tracks went missing or came back.
absl::StatusOr<int64_t> Mark(const Client& client, v1::MarkSourcesRequest::Mark mark,
                             const std::vector<Sighting>& files);

// Marks the files that are gone from the folders among `paths`, or from beside the other files to
// upload, as AWAY: a new encoding of one may then take over its tracks.
absl::Status MarkAway(const Client& client, const std::vector<std::filesystem::path>& paths,
                      const std::vector<ScannedFile>& to_upload);

// Makes this machine's tracks at and under `paths` missing where their files cannot be reached,
// names those files, and returns the number of tracks.
absl::StatusOr<int64_t> Prune(const Client& client, const std::vector<std::filesystem::path>& paths,
                              bool dry_run);

}  // namespace akin
