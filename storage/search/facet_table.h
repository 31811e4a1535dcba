#pragma once

#include <bit>

#include "absl/container/flat_hash_map.h"
#include "storage/search/narrow_array.h"

namespace akin {

// The facets of many tracks in an IndexFile, column by column, so that a filter reads only what it
// asks about. A column lists its distinct values, and numbers each row's.
class FacetTable {
  static constexpr size_t kNumbers = kFacetSlots.name_count;
  static constexpr size_t kUntagged = kNumbers + kFacetSlots.number_count;
  static constexpr size_t kParts = kUntagged + 1;
  static constexpr size_t kLabels = kParts + 1;
  static constexpr size_t kOrigin = kLabels + 1;
  static constexpr size_t kColumns = kOrigin + 1;

  struct Keys {
    uint64_t recording;
    uint64_t uri_hash;
  };

 public:
  class Builder {
   public:
    void Add(const Facets& track);
    const std::vector<TrackId>& ids() const { return ids_; }
    uint64_t RecordingAt(size_t row) const { return keys_[row].recording; }
    // `order` lists the rows, by when they were added.
    void Write(std::span<const uint32_t> order, IndexFileWriter& file) const;

   private:
    struct Column {
      absl::flat_hash_map<uint64_t, uint32_t> numbers;
      std::vector<uint64_t> values;
      std::vector<uint32_t> rows;
    };

    void AddValue(size_t column, uint64_t value);
    void AddParts(size_t column, const NameParts& shared);

    std::vector<TrackId> ids_;
    std::vector<int64_t> source_ids_;
    std::vector<Keys> keys_;
    std::array<Column, kColumns> columns_;
    std::vector<NamePart> parts_;
    absl::flat_hash_map<std::string, uint64_t> places_of_parts_;
  };

  FacetTable() = default;
  // The file must outlive it.
  explicit FacetTable(IndexFile& file);

  size_t size() const { return recordings_.size(); }
  TrackId IdAt(size_t row) const { return static_cast<TrackId>(ids_[row]); }
  // The first with a higher id, in a table whose ids rise.
  size_t RowAfter(TrackId id) const;
  Facets At(size_t row) const;

  // For Sieve::Select: the rows of which `fits` says so.
  RowMask All() const { return RowMask(size(), true); }
  RowMask WithName(size_t slot, const auto& fits) const { return Where(slot, fits); }
  RowMask WithNumber(size_t slot, const auto& fits) const {
    return Where(kNumbers + slot, [&](uint64_t value) { return fits(NumberOf(value)); });
  }
  RowMask WithParts(const auto& fit) const {
    return Where(kParts, [&](uint64_t value) { return fit(PartsOf(value)); });
  }
  RowMask WithLabels(const auto& fit) const {
    return Where(kLabels, [&](uint64_t value) { return fit(PartsOf(value)); });
  }
  RowMask WithOrigin(const auto& fits) const { return Where(kOrigin, fits); }
  RowMask WithUntagged(const auto& fit) const { return Where(kUntagged, fit); }
  RowMask WithSource(const auto& fits) const { return source_ids_.Where(fits); }
  RowMask WithId(const auto& fits) const { return ids_.Where(fits); }
  RowMask WithUriHash(const auto& fits) const { return RowMask::WhereEach(uri_hashes_, fits); }

 private:
  struct Column {
    std::span<const uint64_t> values;
    NarrowArray rows;
  };

  static float NumberOf(uint64_t value) {
    return std::bit_cast<float>(static_cast<uint32_t>(value));
  }
  std::span<const NamePart> PartsOf(uint64_t value) const {
    return parts_.subspan(value >> 32, static_cast<uint32_t>(value));
  }
  uint64_t ValueAt(size_t column, size_t row) const;
  NameParts PartsAt(size_t column, size_t row) const;

  RowMask Where(size_t column, const auto& fits) const {
    std::vector<uint8_t> verdicts(columns_[column].values.size());
    std::ranges::transform(columns_[column].values, verdicts.begin(), fits);
    return RowsWith(column, verdicts);
  }
  RowMask RowsWith(size_t column, const std::vector<uint8_t>& verdicts) const;

  std::span<const uint64_t> recordings_;
  std::span<const uint64_t> uri_hashes_;
  NarrowArray ids_;
  NarrowArray source_ids_;
  std::array<Column, kColumns> columns_;
  std::span<const NamePart> parts_;
};

}  // namespace akin
