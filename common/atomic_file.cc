#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "common/files.h"
#include "common/tokens.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr char kPartialPrefix[] = ".akin-partial-";

fs::path FolderOf(const fs::path& file) { return file.parent_path() / "."; }

fs::path NewPartialName(const fs::path& target) {
  return FolderOf(target) / absl::StrCat(kPartialPrefix, RandomHex(8));
}

// Release 0.2.0 wrote TARGET.partial-THREAD, and held no lock on it.
bool IsOfEndedOldWriter(absl::string_view name, const fs::path& target) {
  pid_t thread = 0;
  return absl::ConsumePrefix(&name, target.filename().string() + ".partial-") &&
         std::ranges::all_of(name, absl::ascii_isdigit) && absl::SimpleAtoi(name, &thread) &&
         (thread == gettid() || (kill(thread, 0) != 0 && errno == ESRCH));
}

// A writer holds a lock on its file, which ends with the process.
void RemoveAbandoned(const fs::path& target) {
  std::error_code error;
  for (fs::directory_iterator entry(FolderOf(target), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(kPartialPrefix) && !IsOfEndedOldWriter(name, target)) continue;
    const UniqueFd file(
        open(entry->path().c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    struct stat about {};
    if (fstat(file.get(), &about) == 0 && S_ISREG(about.st_mode) &&
        flock(file.get(), LOCK_SH | LOCK_NB) == 0) {
      unlink(entry->path().c_str());
    }
  }
}

}  // namespace

AtomicFile::AtomicFile(fs::path path, mode_t mode) : path_(std::move(path)) {
  status_ = Open(mode);
}

absl::Status AtomicFile::Open(mode_t mode) {
  constexpr int kFlags = O_WRONLY | O_CLOEXEC;
  std::error_code error;
  is_direct_ = fs::is_other(path_, error);
  if (is_direct_) {
    file_ = UniqueFd(open(path_.c_str(), kFlags));
    return file_.get() < 0 ? ErrnoStatus("cannot write") : absl::OkStatus();
  }
  // A link stays, and its target is replaced.
  if (auto real = fs::canonical(path_, error); !error) path_ = std::move(real);
  RemoveAbandoned(path_);
  file_ = UniqueFd(open(FolderOf(path_).c_str(), kFlags | O_TMPFILE, mode));
  if (file_.get() >= 0) {
    flock(file_.get(), LOCK_EX);
    return absl::OkStatus();
  }
  // FAT, NFS and others have no files without names. Until the lock is held, another writer may
  // take this one for abandoned.
  do {
    partial_ = NewPartialName(path_);
    file_ = UniqueFd(open(partial_.c_str(), kFlags | O_CREAT | O_EXCL, mode));
    if (file_.get() < 0) return ErrnoStatus("cannot write");
    flock(file_.get(), LOCK_EX);
  } while (!fs::exists(partial_, error) && !error);
  return absl::OkStatus();
}

AtomicFile::~AtomicFile() {
  if (!partial_.empty()) unlink(partial_.c_str());
}

void AtomicFile::Append(absl::string_view bytes) {
  if (status_.ok()) status_ = WriteAll(file_.get(), bytes);
}

void AtomicFile::OverwriteStart(absl::string_view bytes) {
  if (status_.ok() && lseek(file_.get(), 0, SEEK_SET) != 0) status_ = ErrnoStatus("cannot seek");
  Append(bytes);
}

absl::Status AtomicFile::PutInPlace() {
  if (fsync(file_.get()) != 0) return ErrnoStatus("cannot write");
  if (partial_.empty()) {
    // A link cannot take the place of a file; only a rename can.
    partial_ = NewPartialName(path_);
    const std::string nameless = PathOfOpenFile(file_);
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, partial_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      return ErrnoStatus("cannot write");
  }
  if (rename(partial_.c_str(), path_.c_str()) != 0) return ErrnoStatus("cannot write");
  partial_.clear();
  // The file is no longer partial, and a server may want to lock it.
  flock(file_.get(), LOCK_UN);
  // The new name is on disk only once its folder is. Some file systems cannot be asked.
  fsync(UniqueFd(open(FolderOf(path_).c_str(), O_RDONLY | O_CLOEXEC)).get());
  return absl::OkStatus();
}

absl::Status AtomicFile::Commit() {
  if (status_.ok() && !is_direct_) status_ = PutInPlace();
  return WithContext(status_, path_.string());
}

absl::Status WriteFileAtomically(const fs::path& path, absl::string_view bytes, mode_t mode) {
  AtomicFile file(path, mode);
  file.Append(bytes);
  return file.Commit();
}

}  // namespace akin
