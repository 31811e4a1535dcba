#include "storage/search/facet_table.h"

namespace akin {

void FacetTable::Builder::AddValue(size_t column, uint64_t value) {
  auto& [numbers, values, rows] = columns_[column];
  const auto [entry, is_new] = numbers.try_emplace(value, values.size());
  if (is_new) values.push_back(value);
  rows.push_back(entry->second);
}

void FacetTable::Builder::Add(const Facets& track) {
  ids_.push_back(track.id);
  source_ids_.push_back(track.source_id);
  keys_.push_back({track.recording, track.uri_hash});
  for (size_t slot = 0; slot < track.names.size(); ++slot) AddValue(slot, track.names[slot]);
  for (size_t slot = 0; slot < track.numbers.size(); ++slot)
    AddValue(kNumbers + slot, std::bit_cast<uint32_t>(track.numbers[slot]));
  AddValue(kUntagged, track.untagged);
  AddParts(kParts, track.parts);
  AddParts(kLabels, track.labels);
  AddValue(kOrigin, track.origin);
}

void FacetTable::Builder::AddParts(size_t column, const NameParts& shared) {
  if (shared == nullptr) return AddValue(column, 0);
  const std::vector<NamePart>& parts = *shared;
  const auto [place, is_new] = places_of_parts_.try_emplace(
      std::string(reinterpret_cast<const char*>(parts.data()), parts.size() * sizeof(NamePart)),
      parts_.size() << 32 | parts.size());
  if (is_new) parts_.insert(parts_.end(), parts.begin(), parts.end());
  AddValue(column, place->second);
}

void FacetTable::Builder::Write(std::span<const uint32_t> order, IndexFileWriter& file) const {
  file.Write(order, [&](size_t row) { return keys_[row].recording; });
  file.Write(order, [&](size_t row) { return keys_[row].uri_hash; });
  NarrowArray::Write(ids_, order, file);
  NarrowArray::Write(source_ids_, order, file);
  for (const Column& column : columns_) {
    file.Write(column.values);
    NarrowArray::Write(column.rows, order, file);
  }
  file.Write(parts_);
}

FacetTable::FacetTable(IndexFile& file)
    : recordings_(file.Next<uint64_t>()),
      uri_hashes_(file.Next<uint64_t>()),
      ids_(file, size()),
      source_ids_(file, size()) {
  for (Column& column : columns_) {
    column.values = file.Next<uint64_t>();
    column.rows = NarrowArray(file, size());
  }
  parts_ = file.Next<NamePart>();
}

uint64_t FacetTable::ValueAt(size_t column, size_t row) const {
  const auto& [values, rows] = columns_[column];
  return values[rows[row]];
}

NameParts FacetTable::PartsAt(size_t column, size_t row) const {
  const std::span<const NamePart> parts = PartsOf(ValueAt(column, row));
  if (parts.empty()) return nullptr;
  return std::make_shared<std::vector<NamePart>>(parts.begin(), parts.end());
}

size_t FacetTable::RowAfter(TrackId id) const {
  size_t row = 0;
  for (size_t step = std::bit_floor(size()); step > 0; step /= 2) {
    if (row + step <= size() && IdAt(row + step - 1) <= id) row += step;
  }
  return row;
}

Facets FacetTable::At(size_t row) const {
  Facets track{IdAt(row), static_cast<int64_t>(source_ids_[row]), recordings_[row],
               uri_hashes_[row]};
  for (size_t slot = 0; slot < track.names.size(); ++slot) track.names[slot] = ValueAt(slot, row);
  for (size_t slot = 0; slot < track.numbers.size(); ++slot)
    track.numbers[slot] = NumberOf(ValueAt(kNumbers + slot, row));
  track.untagged = static_cast<uint32_t>(ValueAt(kUntagged, row));
  track.parts = PartsAt(kParts, row);
  track.labels = PartsAt(kLabels, row);
  track.origin = ValueAt(kOrigin, row);
  return track;
}

RowMask FacetTable::RowsWith(size_t column, const std::vector<uint8_t>& verdicts) const {
  if (std::ranges::count(verdicts, 1) == 0) return RowMask(size());
  return columns_[column].rows.Where(
      [verdict = verdicts.data()](size_t number) { return verdict[number]; });
}

}  // namespace akin
