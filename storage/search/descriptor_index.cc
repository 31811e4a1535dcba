#include "storage/search/descriptor_index.h"

#include <algorithm>

#include "common/parallel.h"
#include "storage/search/cell_writer.h"
#include "storage/search/hub_statistics.h"

namespace akin {
namespace {

// A search with more seeds is bound by arithmetic, and would only hold up the others in its pass.
constexpr size_t kMaxSharingProbes = 4;

CodeView CodeOf(const IndexEntry& entry) {
  return {reinterpret_cast<const uint8_t*>(entry.content.data()), entry.content.size()};
}

}  // namespace

void DescriptorIndex::Draft::OutdateInCells(TrackId id) {
  const std::optional<size_t> row = cells_.RowOf(id);
  if (!row || version_.outdated->Has(*row)) return;
  version_.outdated.Edit().Add(*row);
  ++version_.outdated_count;
}

void DescriptorIndex::Draft::Put(const Facets& track, CodeView code) {
  OutdateInCells(track.id);
  const auto [entry, is_new] = rows_.emplace(track.id, version_.row_count);
  if (!is_new) {
    const uint64_t old_recording = version_.TrackAt(entry->second).recording;
    if (old_recording == track.recording &&
        std::ranges::equal(version_.CodeAt(entry->second), code)) {
      version_.pages[entry->second / kRowsPerPage].tracks.Edit()[entry->second % kRowsPerPage] =
          track;
      return;
    }
    may_resample_ |= MayAffect(*version_.sample, old_recording);
  } else if (version_.row_count++ % kRowsPerPage == 0) {
    version_.pages.emplace_back().codes.Edit().resize(kRowsPerPage * code.size());
  }
  may_resample_ |= MayAffect(*version_.sample, track.recording);
  SetRow(entry->second, track, code);
}

void DescriptorIndex::Draft::Remove(TrackId id) {
  OutdateInCells(id);
  const auto entry = rows_.extract(id);
  if (entry.empty()) return;
  const size_t row = entry.mapped();
  const size_t last = version_.row_count - 1;
  may_resample_ |= MayAffect(*version_.sample, version_.TrackAt(row).recording);
  if (row != last) {
    const Facets moved = version_.TrackAt(last);
    SetRow(row, moved, Code(version_.CodeAt(last).begin(), version_.CodeAt(last).end()));
    rows_[moved.id] = row;
  }
  if (--version_.row_count % kRowsPerPage == 0) {
    version_.pages.pop_back();
    pages_with_new_rows_.erase(version_.pages.size());
  }
}

void DescriptorIndex::Draft::SetRow(size_t row, const Facets& track, CodeView code) {
  IndexPage& page = version_.pages[row / kRowsPerPage];
  const size_t place = row % kRowsPerPage;
  std::ranges::copy(code, &page.codes.Edit()[place * code.size()]);
  page.tracks.Edit()[place] = track;
  page.statistics.Edit().is_measured[place] = false;
  pages_with_new_rows_.insert(row / kRowsPerPage);
}

std::shared_ptr<const IndexVersion> DescriptorIndex::Current() const {
  const absl::MutexLock lock(&mutex_);
  return current_;
}

void DescriptorIndex::Update(const std::function<void(Draft&)>& change) {
  const absl::MutexLock one_at_a_time(&update_mutex_);
  // Kept until the lock below is gone, so that its pages are not freed under it.
  const std::shared_ptr<const IndexVersion> previous = Current();
  auto next = std::make_shared<IndexVersion>(*previous);
  Draft draft(*next, rows_, cells_);
  change(draft);
  if (draft.may_resample_ && cells_.size() == 0) Resample(space_, *next);
  MeasureNewRows(space_,
                 std::vector(draft.pages_with_new_rows_.begin(), draft.pages_with_new_rows_.end()),
                 *next);
  const absl::MutexLock lock(&mutex_);
  current_ = std::move(next);
}

void DescriptorIndex::ForEach(const Sieve& sieve,
                              const std::function<void(const Facets&, CodeView)>& visit) const {
  const std::shared_ptr<const IndexVersion> version = Current();
  const RowMask rows = Select(sieve) && !*version->outdated;
  for (size_t row = 0; (row = rows.Next(row, cells_.size())) < cells_.size(); ++row)
    visit(cells_.facets.At(row), cells_.codes.row(row));
  for (size_t row = 0; row < version->row_count; ++row) {
    if (sieve.Passes(version->TrackAt(row))) visit(version->TrackAt(row), version->CodeAt(row));
  }
}

DistanceSpread DescriptorIndex::RefinedSpreadOf(const Probe& track) const {
  const std::shared_ptr<const IndexVersion> version = Current();
  const ReferenceSample& sample = *version->sample;
  DistanceSpread spread =
      MeasureCode(space_, sample, space_.Encode(track.descriptor), track.recording);
  if (!sample.mean_code.empty())
    spread.mean += space_.RoundingShift(track.descriptor, sample.mean_code);
  return spread;
}

std::vector<Facets> DescriptorIndex::Find(std::span<const TrackId> ids) const {
  const absl::ReaderMutexLock no_update(&update_mutex_);
  const std::shared_ptr<const IndexVersion> version = Current();
  std::vector<Facets> tracks;
  for (const TrackId id : ids) {
    if (const auto entry = rows_.find(id); entry != rows_.end()) {
      tracks.push_back(version->TrackAt(entry->second));
    } else if (const auto row = cells_.RowOf(id); row && !version->outdated->Has(*row)) {
      tracks.push_back(cells_.facets.At(*row));
    }
  }
  return tracks;
}

std::optional<IndexEntry> DescriptorIndex::EntryOf(const Track& track,
                                                   std::span<const float> descriptor) const {
  if (!space_.Fits(descriptor)) return std::nullopt;
  const Code code = space_.Encode(descriptor);
  return IndexEntry{FacetsOf(track), false, {code.begin(), code.end()}};
}

void DescriptorIndex::Replace(std::span<const TrackId> ids, std::span<const IndexEntry> entries) {
  Update([&](Draft& draft) {
    for (const IndexEntry& entry : entries) draft.Put(entry.facets, CodeOf(entry));
    for (const TrackId id : ids) {
      if (!std::ranges::binary_search(entries, id, {},
                                      [](const IndexEntry& entry) { return entry.facets.id; }))
        draft.Remove(id);
    }
  });
}

absl::Status DescriptorIndex::Save(const EntryFeed& more, const IsCancelled& is_cancelled,
                                   IndexFileWriter& file) const {
  const std::shared_ptr<const IndexVersion> version = Current();
  CellWriter writer(space_, is_cancelled, file);
  writer.Add(cells_, *version->outdated);
  for (size_t row = 0; row < version->row_count; ++row)
    writer.Add(version->TrackAt(row), version->CodeAt(row));
  AKIN_RETURN_IF_ERROR(
      more([&](const IndexEntry& entry) { writer.Add(entry.facets, CodeOf(entry)); }));
  return std::move(writer).Finish(max_exact_tracks_);
}

std::unique_ptr<TrackIndex> DescriptorIndex::Open(IndexFile& file) const {
  auto index = std::make_unique<DescriptorIndex>(space_, max_exact_tracks_);
  const Cells saved(file, space_.code_bytes());
  if (saved.centres.count > 0) index->cells_ = saved;
  index->Update([&](Draft& draft) {
    IndexVersion& version = draft.version_;
    version.sample.Edit() = saved.sample;
    version.outdated.Edit() = RowMask(index->cells_.size());
    for (size_t row = 0; row < saved.sums.size(); ++row) {
      draft.Put(saved.facets.At(row), saved.codes.row(row));
      PageStatistics& statistics = version.pages.back().statistics.Edit();
      statistics.sums[row % kRowsPerPage] = saved.sums[row];
      statistics.is_measured[row % kRowsPerPage] = true;
    }
  });
  return index;
}

size_t DescriptorIndex::size() const {
  const std::shared_ptr<const IndexVersion> version = Current();
  return cells_.size() - version->outdated_count + version->row_count;
}

ScanAnswer DescriptorIndex::Scan(const SearchRequest& request) const {
  if (cells_.size() > 0 || request.seeds.size() + request.unlike.size() > kMaxSharingProbes) {
    return std::move(ScanIndex(space_, *Current(), cells_, std::array{&request}).front());
  }
  static const int max_passes = AvailableCores();
  Waiter self{&request, false, {}, {}};
  const absl::MutexLock lock(&mutex_);
  waiting_.push_back(&self);
  while (!self.answer && (self.is_taken || running_passes_ >= max_passes)) self.wake.Wait(&mutex_);
  if (self.answer) return *std::move(self.answer);

  const std::vector<Waiter*> batch = std::exchange(waiting_, {});
  std::vector<const SearchRequest*> requests(batch.size());
  std::ranges::transform(batch, requests.begin(), &Waiter::request);
  for (Waiter* waiter : batch) waiter->is_taken = true;
  ++running_passes_;
  mutex_.Unlock();
  std::vector<ScanAnswer> answers = ScanIndex(space_, *Current(), cells_, requests);
  mutex_.Lock();
  --running_passes_;
  for (size_t i = 0; i < batch.size(); ++i) {
    batch[i]->answer = std::move(answers[i]);
    batch[i]->wake.Signal();
  }
  if (!waiting_.empty()) waiting_.front()->wake.Signal();
  return *std::move(self.answer);
}

}  // namespace akin
