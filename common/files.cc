#include "common/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "common/cause.h"
#include "common/mounts.h"

namespace akin {

UniqueFd::~UniqueFd() {
  if (fd_ >= 0) close(fd_);
}

bool IsLackOfSpace(int error) { return error == ENOSPC || error == EDQUOT || error == EFBIG; }

absl::Status DiskIsFull() {
  return WithCause(absl::ResourceExhaustedError("the server's disk is full"), Cause::kDiskFull);
}

bool IsOnNetworkFileSystem(const std::filesystem::path& path) {
  return IsNetworkType(FileSystemTypeOf(path));
}

absl::Status ErrnoStatus(absl::string_view context) {
  const int error = errno;
  const absl::Status status = absl::ErrnoToStatus(error, context);
  return IsLackOfSpace(error) ? absl::ResourceExhaustedError(status.message()) : status;
}

absl::StatusOr<UniqueFd> OpenForReading(const std::filesystem::path& path) {
  UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat about {};
  if (file.get() < 0 || fstat(file.get(), &about) != 0) return ErrnoStatus("cannot open");
  if (!S_ISREG(about.st_mode)) return InvalidArgument("not a regular file");
  return file;
}

absl::StatusOr<TemporaryFile> TemporaryFile::Create(const std::filesystem::path& folder) {
  std::string name = folder / ".akin-XXXXXX";
  UniqueFd file(mkostemp(name.data(), O_CLOEXEC));
  if (file.get() < 0) return ErrnoStatus("cannot create a file in " + folder.string());
  return TemporaryFile(std::move(name), std::move(file));
}

TemporaryFile::~TemporaryFile() {
  if (file_.get() >= 0) unlink(path_.c_str());
}

UniqueFd TemporaryFile::Unlink() && {
  unlink(path_.c_str());
  return std::move(file_);
}

absl::StatusOr<UniqueFd> CreateUnlinkedFile(const std::filesystem::path& folder) {
  AKIN_ASSIGN_OR_RETURN(TemporaryFile file, TemporaryFile::Create(folder));
  return std::move(file).Unlink();
}

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes) {
  const absl::StatusOr<UniqueFd> file = OpenForReading(path);
  if (!file.ok()) return WithContext(file.status(), path.string());
  const off_t size = lseek(file->get(), 0, SEEK_END);
  if (static_cast<size_t>(size) > max_bytes) {
    return absl::OutOfRangeError(
        absl::StrCat(path.string(), ": larger than the limit of ", max_bytes, " bytes"));
  }
  std::string bytes(size, '\0');
  for (off_t done = 0; done < size;) {
    const ssize_t count = pread(file->get(), bytes.data() + done, size - done, done);
    if (count < 0) return ErrnoStatus(path.string());
    if (count == 0) return DataLoss(path.string(), ": the file shrank while it was read");
    done += count;
  }
  return bytes;
}

absl::StatusOr<std::string> ReadAt(int fd, int64_t offset, size_t max_bytes) {
  std::string bytes(max_bytes, '\0');
  const ssize_t count = pread(fd, bytes.data(), max_bytes, offset);
  // Not UNAVAILABLE, as EIO would be, which callers take for a server that is gone.
  if (count < 0) return DataLoss(ErrnoStatus("cannot read").message());
  bytes.resize(count);
  return bytes;
}

absl::StatusOr<std::vector<std::filesystem::path>> FindModelFiles(
    const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::is_regular_file(path, error)) return std::vector{path};
  std::vector<fs::path> paths;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (entry->path().extension() == ".akin") paths.push_back(entry->path());
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read models in " + path.string());
  if (paths.empty()) return NotFound(path.string(), " holds no model files (*.akin)");
  std::ranges::sort(paths);
  return paths;
}

absl::Status WriteAll(int fd, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return ErrnoStatus("cannot write");
    if (count > 0) bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::Status CreateFolders(const std::filesystem::path& folder) {
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  return absl::ErrnoToStatus(error.value(), "cannot create " + folder.string());
}

std::filesystem::path RealPath(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return real.has_filename() ? real : real.parent_path();
}

std::filesystem::path InstallPrefix() {
  std::error_code error;
  return std::filesystem::read_symlink("/proc/self/exe", error).parent_path().parent_path();
}

absl::StatusOr<std::string> ReadSecretFile(const std::filesystem::path& path) {
  struct stat about {};
  if (stat(path.c_str(), &about) == 0 && (about.st_mode & S_IRWXO) != 0) {
    return FailedPrecondition(path.string(),
                              ": every user may read this secret; run chmod 600 on it");
  }
  return ReadFile(path, 1 << 20);
}

absl::StatusOr<std::shared_ptr<const char>> MapFile(int fd, size_t size_bytes) {
  void* start = mmap(nullptr, size_bytes, PROT_READ, MAP_SHARED, fd, 0);
  if (start == MAP_FAILED) return ErrnoStatus("cannot map a file");
  return std::shared_ptr<const char>(static_cast<char*>(start),
                                     [size_bytes](char* bytes) { munmap(bytes, size_bytes); });
}

std::filesystem::path OwnFolder(const char* variable, const char* usual) {
  const char* base = std::getenv(variable);
  if (base != nullptr && base[0] == '/') return std::filesystem::path(base) / "akin";
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home == nullptr ? "." : home) / usual / "akin";
}

std::vector<std::filesystem::path> FilesIn(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error);
       !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    std::error_code vanished;
    if (!entry->is_symlink(vanished) && entry->is_regular_file(vanished))
      files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

std::filesystem::path PathOfOpenFile(const UniqueFd& file) {
  return absl::StrCat("/proc/self/fd/", file.get());
}

}  // namespace akin
