#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "common/status.h"

namespace akin {

// Owns a file descriptor.
class UniqueFd {
 public:
  explicit UniqueFd(int fd = -1) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~UniqueFd();

  int get() const { return fd_; }

 private:
  int fd_;
};

// `errno` as a status whose message starts with `context`.
absl::Status ErrnoStatus(absl::string_view context);

// Opens a regular file. Pipes and devices are refused rather than waited for. The message of a
// failure leaves out the path, which callers print beside it.
absl::StatusOr<UniqueFd> OpenForReading(const std::filesystem::path& path);

// A file in `folder` with no name, which vanishes when closed, even after a crash.
absl::StatusOr<UniqueFd> CreateUnlinkedFile(const std::filesystem::path& folder);

// OUT_OF_RANGE, without reading, when the file is larger than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes);

absl::Status WriteAll(int fd, absl::string_view bytes);

// After a crash `path` holds its old contents or all of `bytes`, never a part.
absl::Status WriteFileAtomically(const std::filesystem::path& path, absl::string_view bytes);

absl::Status CreateFolders(const std::filesystem::path& folder);

}  // namespace akin
