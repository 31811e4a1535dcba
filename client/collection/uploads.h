#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <vector>

#include "client/collection/scan.h"

namespace akin {

struct UploadTotals {
  std::map<v1::AddResponse::Outcome, int64_t> files;
  int64_t analysed_tracks = 0;
  int64_t failed = 0;
  // Of the files that could not even be sent.
  std::set<std::filesystem::path> unsent_names;
  // The server failed for reasons of its own, after which a moved file could pass for a lost one.
  bool is_incomplete = false;
};

// Enough uploads at once that the next has arrived whenever the server finishes one.
inline int JobsToKeepBusy(const v1::Info& server) { return server.analysis_slots() + 2; }

// Adds the files, `jobs` at a time, with a progress bar, and names each failure. It fails only when
// the server is gone, full or closed to this client.
//
// The server cannot look at files, so it takes two rounds to tell moves from copies: the first
// stores what is plainly new or retagged, and learns which other files had the audio of the rest.
absl::Status UploadAll(const Client& client, const std::vector<ScannedFile>& files, int jobs,
                       UploadTotals& totals);

}  // namespace akin
