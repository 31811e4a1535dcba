#include "storage/search/descriptor_index.h"

#include <algorithm>

#include "common/parallel.h"
#include "storage/search/hub_statistics.h"

namespace akin {
namespace {

// A search with more seeds is bound by arithmetic, and would only hold up the others in its pass.
constexpr size_t kMaxSharingProbes = 4;

}  // namespace

void DescriptorIndex::Draft::Put(const Facets& track, CodeView code) {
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

void DescriptorIndex::Draft::Rename(TrackId id, const std::string& uri) {
  const auto entry = rows_.find(id);
  if (entry == rows_.end()) return;
  const size_t row = entry->second;
  version_.pages[row / kRowsPerPage].tracks.Edit()[row % kRowsPerPage].uri_hash = HashOfUri(uri);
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
  Draft draft(*next, rows_);
  change(draft);
  if (draft.may_resample_) Resample(space_, *next);
  MeasureNewRows(space_,
                 std::vector(draft.pages_with_new_rows_.begin(), draft.pages_with_new_rows_.end()),
                 *next);
  const absl::MutexLock lock(&mutex_);
  current_ = std::move(next);
}

void DescriptorIndex::ForEach(const std::function<void(const Facets&)>& visit) const {
  const std::shared_ptr<const IndexVersion> version = Current();
  for (size_t row = 0; row < version->row_count; ++row) visit(version->TrackAt(row));
}

ScanAnswer DescriptorIndex::Scan(const SearchRequest& request) const {
  if (request.seeds.size() + request.unlike.size() > kMaxSharingProbes) {
    return std::move(ScanIndex(space_, *Current(), std::array{&request}).front());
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
  std::vector<ScanAnswer> answers = ScanIndex(space_, *Current(), requests);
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
