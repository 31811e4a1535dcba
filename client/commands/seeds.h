#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "client/commands/commands.h"

// An argument that names music is a file if one exists, a track id if it is a number, a track's URI
// if it has a colon and the library has that, and otherwise words to look for in the tags. "id:" or
// "uri:" before it leaves no doubt. A seed may also be a group: a folder, an M3U playlist,
// "album:NAME" or "artist:NAME".

namespace akin {

// Audio to upload.
struct LocalAudio {
  std::filesystem::path file;  // Canonical.
  v1::TimeRange range;
};

// A track id, unless the argument is a file, a range is given or `needs_audio`. The server keeps no
// audio, so a track's is taken from its file on this machine.
absl::StatusOr<std::variant<int64_t, LocalAudio>> Locate(const Client& client,
                                                         const std::string& argument,
                                                         const std::optional<v1::TimeRange>& range,
                                                         bool needs_audio);

absl::StatusOr<v1::Description> Describe(const Client& client, const LocalAudio& audio,
                                         v1::DescriptorKind kind);

// Uploads the seeds that need it. The entries of playlists that the library lacks are told, and
// added to `strangers`.
absl::StatusOr<v1::SimilarRequest> MakeQuery(const Client& client, const SearchOptions& options,
                                             std::vector<std::string>* strangers = nullptr);

// The library's tracks by an id, a URI, a file or a folder, which may be gone, but never by words:
// these are about to be changed. NOT_FOUND if there are none.
absl::StatusOr<std::vector<v1::Track>> FindTracks(
    const Client& client, const std::string& argument,
    v1::ListTracksRequest::Presence presence = v1::ListTracksRequest::NOT_MISSING);

// Adds the lines of a file, which are all ids or all URIs.
absl::Status ReadTrackSet(const std::filesystem::path& file, bool holds_ids, v1::TrackSet& set);

// After a command has reset or removed what FindTracks gave it. If that was one track by its id,
// the damage that the server told of was that track's, and no failure.
void OverlookDamageOf(const Client& client, std::span<const v1::Track> tracks);

}  // namespace akin
