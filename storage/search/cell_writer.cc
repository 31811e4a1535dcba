#include "storage/search/cell_writer.h"

#include <unistd.h>

#include <numeric>

#include "models/math/random.h"
#include "storage/search/centres.h"

namespace akin {
namespace {

constexpr size_t kSpillBytes = 4 << 20;
constexpr size_t kExamplesPerCentre = 32;

// A search reads every centre and a few cells, which this balances.
size_t CellCountFor(size_t rows) {
  return std::min(static_cast<size_t>(4 * std::sqrt(rows)), rows);
}

}  // namespace

void CellWriter::Add(const Cells& earlier, const RowMask& outdated) {
  centres_.assign(earlier.centres.data,
                  earlier.centres.data + earlier.centres.count * space_.code_bytes());
  sample_ = earlier.sample;
  for (uint32_t cell = 0; cell < earlier.centres.count; ++cell) {
    for (size_t row = earlier.starts[cell]; row < earlier.starts[cell + 1]; ++row) {
      if (outdated.Has(row)) continue;
      Add(earlier.facets.At(row), earlier.codes.row(row));
      cells_.push_back(cell);
      spreads_.push_back(earlier.spreads[row]);
    }
  }
  allowance_ =
      static_cast<int64_t>(earlier.allowance) - static_cast<int64_t>(earlier.size() - size());
}

void CellWriter::Add(const Facets& track, CodeView code) {
  if (!status_.ok()) return;
  facets_.Add(track);
  chooser_.Offer(track.recording, code);
  codes_.insert(codes_.end(), code.begin(), code.end());
  if (codes_.size() >= kSpillBytes && !file_.path().empty()) status_ = Spill();
}

absl::Status CellWriter::Spill() {
  if (spill_.get() < 0) {
    AKIN_ASSIGN_OR_RETURN(spill_, CreateUnlinkedFile(file_.path().parent_path()));
  }
  AKIN_RETURN_IF_ERROR(
      WriteAll(spill_.get(), {reinterpret_cast<const char*>(codes_.data()), codes_.size()}));
  spilt_bytes_ += codes_.size();
  codes_.clear();
  return absl::OkStatus();
}

absl::Status CellWriter::ReadCodes(size_t first_row, std::span<uint8_t> codes) const {
  if (is_cancelled_()) return absl::CancelledError("cancelled");
  const size_t offset = first_row * space_.code_bytes();
  if (spilt_bytes_ == 0) {
    std::copy_n(&codes_[offset], codes.size(), codes.begin());
  } else if (pread(spill_.get(), codes.data(), codes.size(), offset) != std::ssize(codes)) {
    return absl::InternalError("cannot read a temporary file");
  }
  return absl::OkStatus();
}

absl::Status CellWriter::ChooseCentres(ThreadPool& pool) {
  const size_t width = space_.code_bytes();
  const size_t count = CellCountFor(size());
  std::vector<uint8_t> examples(kExamplesPerCentre * count * width);
  Random random(1);
  for (size_t at = 0; at < examples.size(); at += width)
    AKIN_RETURN_IF_ERROR(ReadCodes(random.Below(size()), {&examples[at], width}));
  centres_ = FitCentres(space_, space_.RowsOf(examples), count, pool, is_cancelled_);
  return absl::OkStatus();
}

absl::Status CellWriter::PlaceRows(ThreadPool& pool) {
  const size_t width = space_.code_bytes();
  const size_t placed = cells_.size();
  const bool is_exact = centres_.empty();
  cells_.resize(size());
  spreads_.resize(is_exact ? 0 : size());
  sums_.resize(is_exact ? size() : 0);
  const CentreFinder finder(space_, space_.RowsOf(centres_), pool);
  std::vector<absl::Status> statuses((size() - placed + kRowsPerPage - 1) / kRowsPerPage);
  pool.ForEach(statuses.size(), [&](size_t page) {
    const size_t first = placed + page * kRowsPerPage;
    const size_t count = std::min(kRowsPerPage, size() - first);
    std::vector<uint8_t> codes(count * width);
    if (!(statuses[page] = ReadCodes(first, codes)).ok()) return;
    const ByteRows rows{codes.data(), count, width};
    finder.Find(rows, std::span(cells_).subspan(first));
    size_t row = first;
    for (const DistanceSums& sums : SumDistances(space_, sample_, rows)) {
      if (is_exact) {
        sums_[row] = sums;
      } else {
        spreads_[row] =
            SpreadFrom(sums, facets_.RecordingAt(row), sample_, space_.typical_spread());
      }
      ++row;
    }
  });
  for (const absl::Status& status : statuses) AKIN_RETURN_IF_ERROR(status);
  return absl::OkStatus();
}

absl::Status CellWriter::WriteRows(std::span<const uint32_t> order) {
  facets_.Write(order, file_);
  const size_t width = space_.code_bytes();
  file_.Begin(size() * width);
  std::vector<uint8_t> codes;
  for (size_t begin = 0, end = 1; begin < order.size(); begin = end++) {
    while (end < std::min(order.size(), begin + kRowsPerPage) && order[end] == order[end - 1] + 1)
      ++end;
    codes.resize((end - begin) * width);
    AKIN_RETURN_IF_ERROR(ReadCodes(order[begin], codes));
    file_.Append(std::as_bytes(std::span(codes)));
  }
  file_.Write(sums_);
  file_.Write(order.first(spreads_.size()), [&](size_t row) { return spreads_[row]; });
  std::vector<std::pair<TrackId, uint32_t>> by_id(spreads_.size());
  for (uint32_t row = 0; row < by_id.size(); ++row) by_id[row] = {facets_.ids()[order[row]], row};
  std::ranges::sort(by_id);
  std::vector<uint32_t> rows_by_id(by_id.size());
  std::ranges::transform(by_id, rows_by_id.begin(), [](const auto& entry) { return entry.second; });
  file_.Write(rows_by_id);
  return absl::OkStatus();
}

absl::Status CellWriter::Finish(size_t max_exact_rows) && {
  AKIN_RETURN_IF_ERROR(status_);
  if (spilt_bytes_ > 0) AKIN_RETURN_IF_ERROR(Spill());
  ThreadPool pool(size() > kRowsPerPage ? AvailableCores() : 1);
  const bool is_exact = size() <= max_exact_rows;
  allowance_ -= static_cast<int64_t>(size() - cells_.size());
  if (is_exact || allowance_ < 0) {
    centres_.clear();
    cells_.clear();
    sample_ = chooser_.Sample();
    allowance_ = static_cast<int64_t>(size() / 2);
    if (!is_exact) AKIN_RETURN_IF_ERROR(ChooseCentres(pool));
  }
  AKIN_RETURN_IF_ERROR(PlaceRows(pool));
  std::vector<uint32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t row) { return cells_[row]; });
  AKIN_RETURN_IF_ERROR(WriteRows(order));

  std::vector<DistanceSpread> means(centres_.size() / space_.code_bytes(), space_.typical_spread());
  std::vector<uint32_t> starts(means.size() + 1);
  for (size_t row = 0; row < spreads_.size(); ++row) {
    DistanceSpread& mean = means[cells_[row]];
    const uint32_t count = ++starts[cells_[row] + 1];
    mean.mean += (spreads_[row].mean - mean.mean) / count;
    mean.variance += (spreads_[row].variance - mean.variance) / count;
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  file_.Write(centres_);
  file_.Write(means);
  file_.Write(starts);
  file_.Write(sample_.recordings);
  file_.Write(sample_.codes);
  file_.Write(sample_.mean_code);
  file_.Write(std::array{static_cast<size_t>(allowance_)});
  return absl::OkStatus();
}

}  // namespace akin
