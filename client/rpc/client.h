#pragma once

#include <cstdio>
#include <filesystem>
#include <span>
#include <string>

#include "client/rpc/connection.h"
#include "common/attributes.h"
#include "common/uri.h"

namespace akin {

// What every command works with.
struct Client {
  Connection server;
  // This machine's name in the library.
  std::string origin;
  bool json = false;
  // That tables of tracks show after the usual ones.
  std::vector<const Attribute*> columns = {};
  // The same, if the user has chosen it; otherwise empty. A URI of the user's own has this origin,
  // since it means the same on any machine.
  std::string chosen_origin = {};

  v1::Source SourceNamed(const std::string& uri) const {
    v1::Source source;
    source.set_uri(uri);
    source.set_origin(chosen_origin);
    return source;
  }
  // `file` must be canonical. In a shared folder, it is another machine's.
  v1::Source SourceOf(const std::filesystem::path& file) const {
    return server.shared_folders().SourceOf(FileUri(file), origin);
  }
  // Whether the track's URI is of a file on this machine.
  bool CanReach(const v1::Track& track) const {
    return PathOfUri(track.uri()) &&
           (track.origin() == origin ||
            track.origin() == server.shared_folders().SourceOf(track.uri(), origin).origin());
  }
};

// An older server knows nothing of missing tracks, and would pass over the fields that keep a scan
// or a removal from harming the others, and those of newer filters and mixes.
inline absl::Status CheckKeepsMissingTracks(const v1::Info& server) {
  std::pair<int, int> version;
  if (std::sscanf(server.version().c_str(), "%4d.%4d", &version.first, &version.second) == 2 &&
      version >= std::pair(0, 3))
    return absl::OkStatus();
  return FailedPrecondition("the server is of release ", server.version(),
                            ", and this needs 0.3.0 or later; upgrade and restart it");
}

// Calls `send` with runs of items that are well within the server's limits, even with long names.
template <typename Items, typename Send>
absl::Status InBatches(const Items& items, const Send& send) {
  constexpr size_t kBatchSize = 200;
  for (size_t first = 0; first < items.size(); first += kBatchSize) {
    AKIN_RETURN_IF_ERROR(
        send(std::span(items).subspan(first, std::min(kBatchSize, items.size() - first))));
  }
  return absl::OkStatus();
}

}  // namespace akin
