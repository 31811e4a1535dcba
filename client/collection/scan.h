#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "client/rpc/client.h"
#include "common/cue_sheet.h"

namespace akin {

// A file to add.
struct ScannedFile {
  std::filesystem::path path;
  std::vector<Cut> cuts;
  // Of its cue sheet, if it has one.
  std::string sheet_stamp;
  // In the library, and not missing.
  bool has_tracks = false;
};

struct FileState {
  int64_t size_bytes = 0;
  // Changes when the file or its cue sheet does, even if a tagger puts the time and size back.
  std::string stamp;
};
absl::StatusOr<FileState> StateOf(const ScannedFile& file);

// The part of a stamp that renaming the file does not change.
absl::string_view SizeAndTimeOf(absl::string_view stamp);

// A file as it was at some time.
struct Sighting {
  std::string uri;
  std::string stamp;
  // Its tracks have gone missing since.
  bool is_missing = false;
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
  // Audio that cannot be sent, because of its cue sheet.
  std::vector<Sighting> held_back;
};

using ReportFailure = std::function<void(const std::filesystem::path&, const absl::Status&)>;

// Which unchanged files to upload nonetheless.
enum class Resend { kNone, kRefused, kAll };

// Compares the music under `paths` with the library, in memory that grows only with what has
// changed. It changes nothing.
absl::StatusOr<ScanResult> Scan(const Client& client,
                                const std::vector<std::filesystem::path>& paths, Resend resend,
                                const ReportFailure& report);

}  // namespace akin
