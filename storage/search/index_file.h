#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "common/files.h"
#include "models/math/aligned.h"
#include "storage/records.h"

// The saved form of an index: arrays one after another, as they lie in memory, then a stamp and a
// hash of it all. It is a cache, so no release need read another's.

namespace akin {

struct IndexStamp {
  // Of all that the contents depend on besides the tracks.
  uint64_t maker = 0;
  // Each track is as it was at some revision between these.
  Revision from;
  Revision through;
};

uint64_t HashOfMaker(const std::string& description);

// Copies share the bytes, and each has its own place in them.
class IndexFile {
 public:
  // Without checking the rest of the file.
  static absl::StatusOr<IndexStamp> ReadStamp(const std::filesystem::path& path);
  // DATA_LOSS unless it is as it was written. It is mapped, and so takes memory only where it is
  // used.
  static absl::StatusOr<IndexFile> Open(const std::filesystem::path& path);

  IndexStamp stamp() const;

  // The arrays, in the order of writing. They live as long as any copy of this.
  template <typename T>
  std::span<const T> Next() {
    const std::span<const char> bytes = NextBytes();
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

 private:
  friend class IndexFileWriter;

  IndexFile(std::shared_ptr<const char> bytes, size_t size)
      : bytes_(std::move(bytes)), size_(size) {}
  static absl::StatusOr<IndexFile> Map(int fd);
  std::span<const char> NextBytes();

  std::shared_ptr<const char> bytes_;
  size_t size_;
  size_t offset_ = 0;
};

// The file takes the place of an earlier one only when it is whole. Finish reports any failure.
class IndexFileWriter {
 public:
  // With an empty path, the result is only in memory.
  explicit IndexFileWriter(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  template <typename Array>
  void Write(const Array& array) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(array));
    Begin(bytes.size());
    Append(bytes);
  }
  // An array whose element i is `element(order[i])`.
  template <typename Element>
  void Write(std::span<const uint32_t> order, const Element& element) {
    std::vector<decltype(element(0))> array(order.size());
    std::ranges::transform(order, array.begin(), element);
    Write(array);
  }
  // An array in pieces, which must add up to its size.
  void Begin(uint64_t size_bytes);
  void Append(std::span<const std::byte> bytes);

  absl::StatusOr<IndexFile> Finish(const IndexStamp& stamp) &&;

 private:
  void Flush();

  std::filesystem::path path_;
  std::optional<AtomicFile> file_;
  // Of what has been flushed.
  uint64_t hash_ = 0;
  AlignedVector<char> buffer_;
  size_t size_ = 0;
};

}  // namespace akin
