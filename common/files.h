#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/status.h"

namespace akin {

// Permissions for the owner alone.
inline constexpr mode_t kPrivateMode = 0600;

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

// The first bytes of a file, for reading. A fault of the disk is then a signal.
absl::StatusOr<std::shared_ptr<const char>> MapFile(int fd, size_t size_bytes);

// `errno` as a status whose message starts with `context`.
absl::Status ErrnoStatus(absl::string_view context);

// Whether an `errno` means a full disk, a spent quota or a limit on the size of files.
bool IsLackOfSpace(int error);
// RESOURCE_EXHAUSTED, with Cause::kDiskFull.
absl::Status DiskIsFull();

// Whether `path`, which need not exist yet, is on NFS, SMB, sshfs or the like, where locks and
// shared memory do not reach every user of a file.
bool IsOnNetworkFileSystem(const std::filesystem::path& path);

// Opens a regular file. Pipes and devices are refused rather than waited for. The message of a
// failure leaves out the path, which callers print beside it.
absl::StatusOr<UniqueFd> OpenForReading(const std::filesystem::path& path);

// A file in `folder` with no name, which vanishes when closed, even after a crash.
absl::StatusOr<UniqueFd> CreateUnlinkedFile(const std::filesystem::path& folder);

// A name for the very file that `file` has open, whatever has happened to its path since.
std::filesystem::path PathOfOpenFile(const UniqueFd& file);

// A private file in `folder` that is removed with this object. Its name starts with ".akin-".
class TemporaryFile {
 public:
  static absl::StatusOr<TemporaryFile> Create(const std::filesystem::path& folder);
  TemporaryFile(TemporaryFile&& other) noexcept = default;
  ~TemporaryFile();

  const std::string& path() const { return path_; }
  int fd() const { return file_.get(); }
  // Removes the name now.
  UniqueFd Unlink() &&;

 private:
  TemporaryFile(std::string path, UniqueFd file) : path_(std::move(path)), file_(std::move(file)) {}

  std::string path_;
  UniqueFd file_;
};

// OUT_OF_RANGE, without reading, when the file is larger than `max_bytes`.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes);

// Up to `max_bytes`; none at the end of the file.
absl::StatusOr<std::string> ReadAt(int fd, int64_t offset, size_t max_bytes);

// One file, or the `*.akin` files of a folder, sorted. Fails on none at all.
absl::StatusOr<std::vector<std::filesystem::path>> FindModelFiles(
    const std::filesystem::path& path);

// RESOURCE_EXHAUSTED for lack of space.
absl::Status WriteAll(int fd, absl::string_view bytes);

// A file that takes the place of `path` only when it is complete: after a crash, that holds its old
// contents or all the new, never a part. A failure of any step is reported by Commit.
//
// Until then it has no name, so an interruption leaves nothing. Where a file system cannot do that,
// it is ".akin-partial-N", which the next AtomicFile in that folder removes if its writer is gone.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path, mode_t mode = 0666);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void Append(absl::string_view bytes);
  // As the last step before Commit.
  void OverwriteStart(absl::string_view bytes);
  absl::Status Commit();

 private:
  absl::Status Open(mode_t mode);
  absl::Status PutInPlace();

  std::filesystem::path path_;
  bool is_direct_ = false;         // A device or a pipe is written, not replaced.
  std::filesystem::path partial_;  // Its own name, while it has one.
  UniqueFd file_;
  absl::Status status_;
};

absl::Status WriteFileAtomically(const std::filesystem::path& path, absl::string_view bytes,
                                 mode_t mode = 0666);

absl::Status CreateFolders(const std::filesystem::path& folder);

// Absolute, with links resolved as far as the path exists. Empty if that cannot be done.
std::filesystem::path RealPath(const std::filesystem::path& path);

// The folder above the running program's. The build tree has the layout of an installation.
std::filesystem::path InstallPrefix();

// akin's folder in one that the XDG Base Directory Specification names by `variable`, and puts at
// `usual` below the home folder.
std::filesystem::path OwnFolder(const char* variable, const char* usual);

// The regular files in it that are no links, sorted.
std::vector<std::filesystem::path> FilesIn(const std::filesystem::path& folder);

// The contents of a key or token file, which is refused if every user may read it.
absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& path);

}  // namespace akin
