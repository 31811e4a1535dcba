#pragma once

#include <optional>

#include "storage/search/facet_table.h"
#include "storage/search/index_version.h"

namespace akin {

// The saved rows of a descriptor index. Those of a large library are sorted into cells, each around
// a centre, and are measured against a reference sample that stays as it is. Those of another have
// no centres, and sums in place of spreads.
struct Cells {
  Cells() = default;
  // In the order of CellWriter.
  Cells(IndexFile& from, size_t code_bytes);

  size_t size() const { return codes.count; }
  std::optional<size_t> RowOf(TrackId id) const;

  // Holds what the rest points into.
  std::optional<IndexFile> file;
  FacetTable facets;
  ByteRows codes{};
  std::span<const DistanceSums> sums;
  std::span<const DistanceSpread> spreads;
  std::span<const uint32_t> rows_by_id;

  ByteRows centres{};
  // The mean of each cell's.
  std::span<const DistanceSpread> centre_spreads;
  // The first row of each cell, and then the size.
  std::span<const uint32_t> starts;
  ReferenceSample sample;
  // How many more rows may come or go before the centres and the sample are chosen again.
  size_t allowance = 0;
};

}  // namespace akin
