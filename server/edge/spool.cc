#include "server/edge/spool.h"

#include <sys/mman.h>
#include <unistd.h>

namespace akin {
namespace {

constexpr int64_t kCopyBytes = 1 << 20;

absl::Status OnServersDisk(const absl::Status& status) {
  if (status.ok()) return status;
  return absl::IsResourceExhausted(status)
             ? DiskIsFull()
             : absl::InternalError(absl::StrCat("the server's disk: ", status.message()));
}

}  // namespace

Spool::Spool() : nameless_(memfd_create("akin-upload", MFD_CLOEXEC)) {}

absl::Status Spool::Append(absl::string_view bytes) {
  const absl::MutexLock lock(&mutex_);
  if (is_dropped_) return absl::OkStatus();
  AKIN_RETURN_IF_ERROR(OnServersDisk(WriteAll(Descriptor(), bytes)));
  size_bytes_ += static_cast<int64_t>(bytes.size());
  return absl::OkStatus();
}

absl::Status Spool::MoveTo(const std::filesystem::path& folder, bool is_named) {
  return OnServersDisk(Move(folder, is_named));
}

absl::Status Spool::Move(const std::filesystem::path& folder, bool is_named) {
  const absl::MutexLock lock(&mutex_);
  AKIN_ASSIGN_OR_RETURN(TemporaryFile file, TemporaryFile::Create(folder));
  for (int64_t offset = 0; offset < size_bytes_; offset += kCopyBytes) {
    AKIN_ASSIGN_OR_RETURN(const std::string piece, ReadAt(Descriptor(), offset, kCopyBytes));
    AKIN_RETURN_IF_ERROR(WriteAll(file.fd(), piece));
  }
  if (is_named) {
    named_.emplace(std::move(file));
    nameless_ = UniqueFd();
  } else {
    nameless_ = std::move(file).Unlink();
  }
  is_on_disk_ = true;
  return absl::OkStatus();
}

void Spool::Drop() {
  // Set first, so that whoever finds the file empty also finds this.
  is_dropped_ = true;
  const absl::MutexLock lock(&mutex_);
  if (ftruncate(Descriptor(), 0) == 0) size_bytes_ = 0;
}

int Spool::Descriptor() const { return named_ ? named_->fd() : nameless_.get(); }

int Spool::fd() const {
  const absl::MutexLock lock(&mutex_);
  return Descriptor();
}

std::string Spool::path() const {
  const absl::MutexLock lock(&mutex_);
  return named_ ? named_->path() : PathOfOpenFile(nameless_).string();
}

}  // namespace akin
