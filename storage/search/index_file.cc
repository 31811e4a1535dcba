#include "storage/search/index_file.h"

#include <unistd.h>
#include <xxhash.h>

#include <cstring>

namespace akin {
namespace {

// An array starts on a cache line, just after its size.
constexpr size_t kArrayAlignment = 64;
constexpr size_t kFilePieceBytes = 256 << 10;

struct Footer {
  IndexStamp stamp;
  uint64_t hash = 0;
};

size_t StartOfArrayAfter(size_t offset) {
  return (offset + sizeof(uint64_t) + kArrayAlignment - 1) / kArrayAlignment * kArrayAlignment;
}

std::shared_ptr<XXH3_state_t> NewHash() {
  std::shared_ptr<XXH3_state_t> hash(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(hash.get());
  return hash;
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
  const std::shared_ptr<XXH3_state_t> hash = NewHash();
  std::vector<char> piece(kFilePieceBytes);
  const size_t end = lseek(file.get(), 0, SEEK_END) - sizeof footer.hash;
  for (size_t offset = 0; offset < end;) {
    const ssize_t count =
        pread(file.get(), piece.data(), std::min(piece.size(), end - offset), offset);
    if (count <= 0) return DataLoss("it cannot be read");
    XXH3_64bits_update(hash.get(), piece.data(), count);
    offset += count;
  }
  if (XXH3_64bits_digest(hash.get()) != footer.hash) return DataLoss("it is damaged");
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

IndexFileWriter::IndexFileWriter(std::filesystem::path path)
    : path_(std::move(path)), hash_(NewHash()) {
  if (!path_.empty()) file_.emplace(path_, kPrivateMode);
}

void IndexFileWriter::Begin(uint64_t size_bytes) {
  Append(std::vector<std::byte>(StartOfArrayAfter(size_) - sizeof size_bytes - size_));
  Append(std::as_bytes(std::span(&size_bytes, 1)));
}

void IndexFileWriter::Append(std::span<const std::byte> bytes) {
  XXH3_64bits_update(hash_.get(), bytes.data(), bytes.size());
  size_ += bytes.size();
  const absl::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (file_ && buffer_.size() + text.size() > kFilePieceBytes) {
    Flush();
    if (text.size() > kFilePieceBytes) return file_->Append(text);
  }
  buffer_.resize(buffer_.size() + text.size());
  std::ranges::copy(text, buffer_.end() - std::ssize(text));
}

void IndexFileWriter::Flush() {
  file_->Append({buffer_.data(), buffer_.size()});
  buffer_.clear();
}

absl::StatusOr<IndexFile> IndexFileWriter::Finish(const IndexStamp& stamp) && {
  Append(std::as_bytes(std::span(&stamp, 1)));
  const uint64_t hash = XXH3_64bits_digest(hash_.get());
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
