#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "client/collection/scan.h"

namespace akin {

struct UploadTotals {
  std::map<v1::AddResponse::Outcome, int64_t> files;
  int64_t analysed_tracks = 0;
  int64_t failed = 0;
  // Tracks.
  int64_t gone_missing = 0;
  // See TwinCollections.
  std::string advice;
};

// What a run did, or for a dry one would do.
struct AddSummary {
  UploadTotals uploads;
  int64_t uploaded = 0;
  int64_t unchanged = 0;
  int64_t refused_earlier = 0;
  // Tracks.
  int64_t returned = 0;
  int64_t relabelled = 0;
  // Songs of a media server that the library had already.
  int64_t linked = 0;
};

struct UploadOptions {
  int jobs = 1;
  // No progress, no tracks and no remarks but failures.
  bool is_quiet = false;
};

// A full disk would fail each of the other files too.
inline bool EndsTheRun(const absl::Status& status) {
  return IsOutage(status) || absl::IsResourceExhausted(status);
}

// Enough uploads at once that the next has arrived whenever the server finishes one.
inline int JobsToKeepBusy(const Client& client, const v1::Info& server) {
  return client.server.server_count() * (server.analysis_slots() + 2);
}

// Adds the files, with a progress bar, and names each failure. The tracks of one
// that cannot be read go missing. It fails only when the server is gone, full or closed to this
// client.
//
// The server cannot look at files, so it takes rounds to tell moves from copies. The first stores
// what is plainly new or retagged, the second what has moved, and the last the rest, which may take
// over the tracks that no moved file has claimed.
absl::Status UploadAll(const Client& client, const ScanResult& scan, const UploadOptions& options,
                       UploadTotals& totals);

}  // namespace akin
