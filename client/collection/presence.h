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

// Reads the scan's touched files. Those whose content holds count as unchanged, and the library
// gets their new stamps unless it is a `dry_run`; the others are to be uploaded. Returns how many
// tracks came back.
absl::StatusOr<int64_t> SettleTouched(const Client& client, bool dry_run, bool is_quiet,
                                      ScanResult& scan);

// Marks the files that are gone from the folders among `paths`, or from beside the other files to
// upload, as AWAY: a new encoding of one may then take over its tracks.
absl::Status MarkAway(const Client& client, const std::vector<std::filesystem::path>& paths,
                      const std::vector<ScannedFile>& to_upload);

// Makes this machine's tracks at and under `paths` missing where their files cannot be reached or
// are passed over, tells each such file, and returns the number of tracks.
absl::StatusOr<int64_t> Prune(const Client& client, const std::vector<std::filesystem::path>& paths,
                              const ScanRules& rules, bool dry_run,
                              const std::function<void(const std::string& uri)>& tell);

}  // namespace akin
