#pragma once

#include "common/cancellation.h"
#include "common/parallel.h"
#include "storage/search/cells.h"
#include "storage/search/hub_statistics.h"

namespace akin {

// Writes Cells. The codes wait in a file beside the result, so that it needs little memory.
class CellWriter {
 public:
  // All must outlive it.
  CellWriter(const DescriptorSpace& space, const IsCancelled& is_cancelled, IndexFileWriter& file)
      : space_(space), is_cancelled_(is_cancelled), file_(file) {}

  // First of all, the rows of earlier cells. They keep their places while the allowance lasts.
  void Add(const Cells& earlier, const RowMask& outdated);
  void Add(const Facets& track, CodeView code);

  absl::Status Finish(size_t max_exact_rows) &&;

 private:
  size_t size() const { return facets_.ids().size(); }
  absl::Status Spill();
  absl::Status ReadCodes(size_t first_row, std::span<uint8_t> codes) const;
  absl::Status ChooseCentres(ThreadPool& pool);
  absl::Status PlaceRows(ThreadPool& pool);
  absl::Status WriteRows(std::span<const uint32_t> order);

  const DescriptorSpace& space_;
  const IsCancelled& is_cancelled_;
  IndexFileWriter& file_;
  absl::Status status_;

  FacetTable::Builder facets_;
  SampleChooser chooser_;
  // The codes are those in the one, and then those in the other.
  UniqueFd spill_;
  size_t spilt_bytes_ = 0;
  std::vector<uint8_t> codes_;

  std::vector<uint8_t> centres_;
  ReferenceSample sample_;
  int64_t allowance_ = 0;
  // Of the rows that have a place.
  std::vector<uint32_t> cells_;
  std::vector<DistanceSpread> spreads_;
  // In their place, if there are no centres.
  std::vector<DistanceSums> sums_;
};

}  // namespace akin
