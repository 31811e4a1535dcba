#pragma once

#include <filesystem>

#include "common/files.h"

namespace akin {

// An upload as a seekable file without a name. It stays in memory while all such files together are
// small, so that questions need no free disk, and otherwise moves into `folder`.
class Spool {
 public:
  explicit Spool(std::filesystem::path folder);
  Spool(const Spool&) = delete;
  ~Spool();

  absl::Status Append(absl::string_view bytes);
  int fd() const { return file_.get(); }

 private:
  absl::Status MoveToDisk();

  const std::filesystem::path folder_;
  UniqueFd file_;
  int64_t size_bytes_ = 0;
  bool is_in_memory_ = true;
};

// Words a failed write of the server's for a caller, who knows nothing of its folders.
absl::Status OnServersDisk(const absl::Status& status);

}  // namespace akin
