#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "client/rpc/client.h"

namespace akin {

// A file to add.
struct ScannedFile {
  std::filesystem::path path;
  std::vector<v1::Cut> cuts;
  // Of its cue sheet, if it has one.
  std::string sheet_stamp;
};

struct FileState {
  int64_t size_bytes = 0;
  // Changes when the file or its cue sheet does, even if a tagger puts the time and size back.
  std::string stamp;
};
absl::StatusOr<FileState> StateOf(const ScannedFile& file);

struct ScanResult {
  // New or changed, in walking order.
  std::vector<ScannedFile> to_upload;
  int64_t unchanged_count = 0;
};

using ReportFailure = std::function<void(const std::filesystem::path&, const absl::Status&)>;

// Which unchanged files to upload nonetheless.
enum class Resend { kNone, kRefused, kAll };

// Compares the music under `paths` with the library, in memory that grows only with what has
// changed. A file that was refused before, and is not to be sent again, is reported again.
absl::StatusOr<ScanResult> Scan(const Client& client,
                                const std::vector<std::filesystem::path>& paths, Resend resend,
                                const ReportFailure& report);

}  // namespace akin
