#pragma once

#include <span>
#include <vector>

#include "client/rpc/client.h"

// Tracks for the entries of tables and playlists, many at a call.

namespace akin {

// Missing ones too. Unknown ids are left out.
absl::StatusOr<std::map<int64_t, v1::Track>> TracksWithIds(const Client& client,
                                                           const std::vector<int64_t>& ids);

// Of canonical paths, in the order of their cuts. Files that the library lacks are left out.
absl::StatusOr<std::map<std::filesystem::path, std::vector<v1::Track>>> TracksOfFiles(
    const Client& client, const std::vector<std::filesystem::path>& files);

// The same, by URIs of the user's own: see Client::SourceNamed.
absl::StatusOr<std::map<std::string, std::vector<v1::Track>>> TracksOfUris(
    const Client& client, const std::vector<std::string>& uris);

// Every page of a listing.
absl::StatusOr<std::vector<v1::Track>> ListAll(const Client& client,
                                               const v1::ListTracksRequest& request);

// The one among a file's tracks that starts there, give or take rounding. Null if none does.
const v1::Track* CutStartingAt(const std::vector<v1::Track>& tracks, double seconds);

}  // namespace akin
