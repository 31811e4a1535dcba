#include "storage/search/index_file.h"

#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cstring>

#include "common/parallel.h"

namespace akin {
namespace {

// An array starts on a cache line, just after its size.
constexpr size_t kArrayAlignment = 64;
constexpr size_t kFilePieceBytes = 256 << 10;
constexpr size_t kBytesPerTask = 64 * kFilePieceBytes;

struct Footer {
  IndexStamp stamp;
  uint64_t hash = 0;
};

size_t StartOfArrayAfter(size_t offset) {
  return (offset + sizeof(uint64_t) + kArrayAlignment - 1) / kArrayAlignment * kArrayAlignment;
}

// A file's hash is the sum of these, so that all cores can check it.
uint64_t HashOfPiece(std::span<const char> piece, size_t offset) {
  return XXH3_64bits_withSeed(piece.data(), piece.size(), offset);
}

absl::StatusOr<Footer> ReadFooter(int fd) {
  Footer footer;
  const off_t offset = lseek(fd, 0, SEEK_END) - static_cast<off_t>(sizeof footer);
  if (pread(fd, &footer, sizeof footer, offset) != sizeof footer)
    return DataLoss("it is cut short");
  return footer;
}

}  // namespace

uint64_t HashOfMaker(const std::string& description) {
  return XXH3_64bits(description.data(), description.size());
}

absl::StatusOr<IndexStamp> IndexFile::ReadStamp(const std::filesystem::path& path) {
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, OpenForReading(path));
  AKIN_ASSIGN_OR_RETURN(const Footer footer, ReadFooter(file.get()));
  return footer.stamp;
}

absl::StatusOr<IndexFile> IndexFile::Open(const std::filesystem::path& path) {
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, OpenForReading(path));
  AKIN_ASSIGN_OR_RETURN(const Footer footer, ReadFooter(file.get()));
  // Not through the mapping, where an error of the disk would be a signal.
  const size_t end = lseek(file.get(), 0, SEEK_END) - sizeof footer.hash;
  std::atomic<uint64_t> hash = 0;
  std::atomic<bool> is_readable = true;
  ThreadPool pool(end > kBytesPerTask ? AvailableCores() : 1);
  pool.ForEach(end / kBytesPerTask + 1, [&](size_t task) {
    std::vector<char> piece;
    for (size_t offset = task * kBytesPerTask;
         is_readable && offset < std::min(end, (task + 1) * kBytesPerTask);
         offset += piece.size()) {
      piece.resize(std::min(kFilePieceBytes, end - offset));
      if (pread(file.get(), piece.data(), piece.size(), offset) != std::ssize(piece))
        is_readable = false;
      hash += HashOfPiece(piece, offset);
    }
  });
  if (!is_readable) return DataLoss("it cannot be read");
  if (hash != footer.hash) return DataLoss("it is damaged");
  return Map(file.get());
}

absl::StatusOr<IndexFile> IndexFile::Map(int fd) {
  const size_t size = lseek(fd, 0, SEEK_END);
  AKIN_ASSIGN_OR_RETURN(std::shared_ptr<const char> bytes, MapFile(fd, size));
  return IndexFile(std::move(bytes), size);
}

IndexStamp IndexFile::stamp() const {
  Footer footer;
  std::memcpy(&footer, bytes_.get() + size_ - sizeof footer, sizeof footer);
  return footer.stamp;
}

std::span<const char> IndexFile::NextBytes() {
  const size_t start = StartOfArrayAfter(offset_);
  uint64_t size = 0;
  std::memcpy(&size, bytes_.get() + start - sizeof size, sizeof size);
  offset_ = start + size;
  return {bytes_.get() + start, size};
}

IndexFileWriter::IndexFileWriter(std::filesystem::path path) : path_(std::move(path)) {
  if (!path_.empty()) file_.emplace(path_, kPrivateMode);
}

void IndexFileWriter::Begin(uint64_t size_bytes) {
  Append(std::vector<std::byte>(StartOfArrayAfter(size_) - sizeof size_bytes - size_));
  Append(std::as_bytes(std::span(&size_bytes, 1)));
}

void IndexFileWriter::Append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    // In memory, the buffer holds it all.
    const size_t count =
        file_ ? std::min(bytes.size(), kFilePieceBytes - buffer_.size()) : bytes.size();
    buffer_.resize(buffer_.size() + count);
    std::memcpy(&buffer_[buffer_.size() - count], bytes.data(), count);
    size_ += count;
    bytes = bytes.subspan(count);
    if (file_ && buffer_.size() == kFilePieceBytes) Flush();
  }
}

void IndexFileWriter::Flush() {
  if (buffer_.empty()) return;
  hash_ += HashOfPiece(buffer_, size_ - buffer_.size());
  file_->Append({buffer_.data(), buffer_.size()});
  buffer_.clear();
}

absl::StatusOr<IndexFile> IndexFileWriter::Finish(const IndexStamp& stamp) && {
  Append(std::as_bytes(std::span(&stamp, 1)));
  if (file_) Flush();
  const uint64_t hash = hash_;
  Append(std::as_bytes(std::span(&hash, 1)));
  if (!file_) {
    const auto memory = std::make_shared<AlignedVector<char>>(std::move(buffer_));
    return IndexFile({memory, memory->data()}, size_);
  }
  Flush();
  AKIN_RETURN_IF_ERROR(file_->Commit());
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, OpenForReading(path_));
  return IndexFile::Map(file.get());
}

}  // namespace akin
