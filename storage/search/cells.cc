#include "storage/search/cells.h"

namespace akin {
namespace {

ByteRows NextCodes(IndexFile& file, size_t code_bytes) {
  const std::span<const uint8_t> bytes = file.Next<uint8_t>();
  return {bytes.data(), bytes.size() / code_bytes, code_bytes};
}

template <typename T>
void CopyNext(IndexFile& file, std::vector<T>& values) {
  const std::span<const T> saved = file.Next<T>();
  values.assign(saved.begin(), saved.end());
}

}  // namespace

Cells::Cells(IndexFile& from, size_t code_bytes)
    : file(from),
      facets(from),
      codes(NextCodes(from, code_bytes)),
      sums(from.Next<DistanceSums>()),
      spreads(from.Next<DistanceSpread>()),
      rows_by_id(from.Next<uint32_t>()),
      centres(NextCodes(from, code_bytes)),
      centre_spreads(from.Next<DistanceSpread>()),
      starts(from.Next<uint32_t>()) {
  CopyNext(from, sample.recordings);
  CopyNext(from, sample.codes);
  CopyNext(from, sample.mean_code);
  allowance = from.Next<size_t>().front();
}

std::optional<size_t> Cells::RowOf(TrackId id) const {
  const auto id_of = [&](size_t row) { return facets.IdAt(row); };
  const auto found = std::ranges::lower_bound(rows_by_id, id, {}, id_of);
  if (found == rows_by_id.end() || id_of(*found) != id) return std::nullopt;
  return *found;
}

}  // namespace akin
