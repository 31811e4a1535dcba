#pragma once

#include <array>
#include <memory>
#include <vector>

#include "models/distance/descriptor_space.h"
#include "models/math/aligned.h"
#include "storage/facets.h"
#include "storage/search/row_mask.h"

namespace akin {

// A page's codes stay in the second-level cache while several queries go over them.
inline constexpr size_t kRowsPerPage = 256;

// Of a track's distances to the reference sample. Integers, so that updates leave no residue.
struct DistanceSums {
  uint64_t plain = 0;
  uint64_t squared = 0;
};

struct PageStatistics {
  std::array<DistanceSpread, kRowsPerPage> spreads{};
  std::array<DistanceSums, kRowsPerPage> sums{};
  // False for a row that has just been put in.
  std::array<bool, kRowsPerPage> is_measured{};
};

// The recordings that every track is measured against: see hub_correction.h.
struct ReferenceSample {
  std::vector<uint64_t> recordings;  // Rising.
  std::vector<uint8_t> codes;        // In the same order.
  std::vector<float> mean_code;
};

// A value that versions share until one of them changes it.
template <typename T>
class CopyOnWrite {
 public:
  explicit CopyOnWrite(T value = T()) : value_(std::make_shared<T>(std::move(value))) {}
  CopyOnWrite(const CopyOnWrite& other) : value_(other.value_), is_own_(false) {}
  CopyOnWrite(CopyOnWrite&&) noexcept = default;

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  // Only for a version that no reader has yet.
  T& Edit() {
    if (!is_own_) value_ = std::make_shared<T>(*value_);
    is_own_ = true;
    return *value_;
  }

 private:
  std::shared_ptr<T> value_;
  bool is_own_ = true;
};

struct IndexPage {
  CopyOnWrite<AlignedVector<uint8_t>> codes;
  CopyOnWrite<std::array<Facets, kRowsPerPage>> tracks;
  CopyOnWrite<PageStatistics> statistics;
};

// An index at one moment. Readers keep theirs while a writer makes the next, so neither waits.
struct IndexVersion {
  size_t row_count = 0;
  // All but the last are full.
  std::vector<IndexPage> pages;
  CopyOnWrite<ReferenceSample> sample;
  // Of the rows in cells, those whose tracks have since gone, or moved to the pages.
  CopyOnWrite<RowMask> outdated;
  size_t outdated_count = 0;

  size_t RowsOn(size_t page) const {
    return std::min(kRowsPerPage, row_count - page * kRowsPerPage);
  }
  ByteRows CodesOn(size_t page) const {
    const AlignedVector<uint8_t>& codes = *pages[page].codes;
    return {codes.data(), RowsOn(page), codes.size() / kRowsPerPage};
  }
  CodeView CodeAt(size_t row) const { return CodesOn(row / kRowsPerPage).row(row % kRowsPerPage); }
  const Facets& TrackAt(size_t row) const {
    return (*pages[row / kRowsPerPage].tracks)[row % kRowsPerPage];
  }
};

}  // namespace akin
