#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "client/collection/scan_rules.h"
#include "client/collection/scanned_file.h"

namespace akin {

// A file as it was at some time.
struct Sighting {
  std::string uri;
  std::string stamp;
  // Its tracks have gone missing since.
  bool is_missing = false;
  // As in MarkSourcesRequest.
  std::string content = {};
  std::string failure = {};
};

struct ScanResult {
  // New or changed, in walking order.
  std::vector<ScannedFile> to_upload;
  int64_t unchanged_count = 0;
  // Those of the unchanged that the library takes for gone.
  std::vector<Sighting> returned;
  // Refused by an earlier scan, and the same since.
  int64_t refused_count = 0;
  // Those of the refused whose tracks have yet to go missing.
  std::vector<Sighting> unreadable;
  // With another stamp, but perhaps the same content.
  std::vector<ScannedFile> touched;
  // Of the faulty cue sheets beside unchanged files.
  std::set<std::string> old_complaints;
};

using ReportFailure = std::function<void(const std::filesystem::path&, const absl::Status&)>;

// Which unchanged files to upload nonetheless.
enum class Resend { kNone, kRefused, kAll };

// Compares the music under `paths` with the library, in memory that grows only with what has
// changed. It changes nothing. Shared folders are passed over.
absl::StatusOr<ScanResult> Scan(const Client& client,
                                const std::vector<std::filesystem::path>& paths,
                                const ScanRules& rules, Resend resend, const ReportFailure& report);

}  // namespace akin
