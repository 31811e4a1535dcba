#include "server/edge/spool.h"

#include <sys/mman.h>

#include <atomic>

namespace akin {
namespace {

constexpr int64_t kMemoryBudgetBytes = 256 << 20;
constexpr int64_t kMaxBytesInMemoryEach = 96 << 20;

std::atomic<int64_t> bytes_in_memory = 0;

}  // namespace

absl::Status OnServersDisk(const absl::Status& status) {
  if (status.ok()) return status;
  return absl::IsResourceExhausted(status)
             ? DiskIsFull()
             : absl::InternalError(absl::StrCat("the server's disk: ", status.message()));
}

Spool::Spool(std::filesystem::path folder)
    : folder_(std::move(folder)), file_(memfd_create("akin-upload", MFD_CLOEXEC)) {}

Spool::~Spool() {
  if (is_in_memory_) bytes_in_memory -= size_bytes_;
}

absl::Status Spool::Append(absl::string_view bytes) {
  const auto more = static_cast<int64_t>(bytes.size());
  if (is_in_memory_ &&
      (bytes_in_memory + more > kMemoryBudgetBytes || size_bytes_ + more > kMaxBytesInMemoryEach)) {
    AKIN_RETURN_IF_ERROR(OnServersDisk(MoveToDisk()));
  }
  size_bytes_ += more;
  if (is_in_memory_) bytes_in_memory += more;
  return OnServersDisk(WriteAll(file_.get(), bytes));
}

absl::Status Spool::MoveToDisk() {
  constexpr int64_t kPieceBytes = 1 << 20;
  AKIN_ASSIGN_OR_RETURN(UniqueFd on_disk, CreateUnlinkedFile(folder_));
  for (int64_t offset = 0; offset < size_bytes_; offset += kPieceBytes) {
    AKIN_ASSIGN_OR_RETURN(const std::string piece, ReadAt(file_.get(), offset, kPieceBytes));
    AKIN_RETURN_IF_ERROR(WriteAll(on_disk.get(), piece));
  }
  file_ = std::move(on_disk);
  is_in_memory_ = false;
  bytes_in_memory -= size_bytes_;
  return absl::OkStatus();
}

}  // namespace akin
