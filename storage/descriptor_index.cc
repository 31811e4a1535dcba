#include "storage/descriptor_index.h"

#include <algorithm>
#include <tuple>

namespace akin {
namespace {

constexpr size_t kRowsPerPage = 1024;

bool IsBetter(const Match& a, const Match& b) {
  return std::tie(a.score, a.track.recording, a.track.uri_hash, a.track.id) <
         std::tie(b.score, b.track.recording, b.track.uri_hash, b.track.id);
}

}  // namespace

absl::Status DescriptorIndex::Load(const std::function<absl::Status(const Add&)>& produce) {
  const absl::MutexLock lock(&mutex_);
  AKIN_RETURN_IF_ERROR(produce([this](const Facets& track, std::span<const float> descriptor) {
    mutex_.AssertHeld();
    AppendRow(track, space_.Encode(descriptor));
    Code evicted;
    Offer(tracks_.size() - 1, evicted);
  }));
  for (size_t row = 0; row < tracks_.size(); ++row) {
    sums_[row] = SumDistances(CodeAt(row));
    spreads_[row] = Spread(sums_[row], tracks_[row].recording);
  }
  return absl::OkStatus();
}

void DescriptorIndex::Put(const Facets& track, std::span<const float> descriptor) {
  const Code code = space_.Encode(descriptor);
  const absl::MutexLock lock(&mutex_);
  if (const auto old = rows_.find(track.id); old != rows_.end()) {
    if (tracks_[old->second].recording == track.recording) {
      tracks_[old->second] = track;
      return;
    }
    RemoveRow(old->second);
  }
  AppendRow(track, code);
  sums_.back() = SumDistances(code);
  spreads_.back() = Spread(sums_.back(), track.recording);
  if (Code evicted; Offer(tracks_.size() - 1, evicted)) Resample(code, evicted);
}

void DescriptorIndex::Retag(const Facets& track) {
  const absl::MutexLock lock(&mutex_);
  if (const auto row = rows_.find(track.id); row != rows_.end()) tracks_[row->second] = track;
}

void DescriptorIndex::Remove(TrackId id) {
  const absl::MutexLock lock(&mutex_);
  if (const auto row = rows_.find(id); row != rows_.end()) RemoveRow(row->second);
}

std::vector<Match> DescriptorIndex::Search(const SearchRequest& request) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto prepare = [this](const std::vector<Probe>& probes) {
    mutex_.AssertReaderHeld();
    std::vector<std::pair<Code, DistanceSpread>> prepared;
    for (const Probe& probe : probes) {
      Code code = space_.Encode(probe.descriptor);
      const DistanceSpread spread = Spread(SumDistances(code), probe.recording);
      prepared.emplace_back(std::move(code), spread);
    }
    return prepared;
  };
  const auto seeds = prepare(request.seeds);
  const auto unlike = prepare(request.unlike);
  std::vector<Match> best;  // A heap with the worst in front.
  for (size_t row = 0; row < tracks_.size() && request.count > 0; ++row) {
    float score = 0;
    float distances = 0;
    for (const auto& [code, spread] : seeds) {
      const auto distance = static_cast<float>(space_.CodeDistance(code, CodeAt(row)));
      score += space_.Score(distance, spread, spreads_[row]);
      distances += distance;
    }
    score /= seeds.size();
    const bool is_full = best.size() == request.count;
    if (is_full && score > best.front().score) continue;
    float lowest = 0;
    for (const auto& [code, spread] : unlike) {
      lowest = std::min(
          lowest, space_.Score(space_.CodeDistance(code, CodeAt(row)), spread, spreads_[row]));
    }
    score -= lowest / 2;
    Match match{tracks_[row], score};
    if ((is_full && !IsBetter(match, best.front())) || !request.accept(match.track)) continue;
    match.similarity = space_.Similarity(distances * space_.unit() / seeds.size());
    if (is_full) {
      std::ranges::pop_heap(best, IsBetter);
      best.pop_back();
    }
    best.push_back(match);
    std::ranges::push_heap(best, IsBetter);
  }
  std::ranges::sort_heap(best, IsBetter);
  return best;
}

CodeView DescriptorIndex::CodeAt(size_t row) const {
  const size_t size = space_.dimensions();
  return CodeView(code_pages_[row / kRowsPerPage]).subspan(row % kRowsPerPage * size, size);
}

// A track's distance to its own recording is zero, so only the count has to leave it out.
DescriptorIndex::Sums DescriptorIndex::SumDistances(CodeView code) const {
  Sums sums;
  for (const auto& [recording, reference] : sample_) {
    const uint64_t distance = space_.CodeDistance(code, reference.code);
    sums.plain += distance;
    sums.squared += distance * distance;
  }
  return sums;
}

DistanceSpread DescriptorIndex::Spread(const Sums& sums, uint64_t recording) const {
  const bool is_sampled =
      !sample_.empty() && recording <= sample_.rbegin()->first && sample_.contains(recording);
  return SpreadOf(sample_.size() - (is_sampled ? 1 : 0), static_cast<double>(sums.plain),
                  static_cast<double>(sums.squared), space_.typical_spread());
}

void DescriptorIndex::AppendRow(const Facets& track, CodeView code) {
  if (tracks_.size() % kRowsPerPage == 0) {
    code_pages_.emplace_back().reserve(kRowsPerPage * code.size());
  }
  code_pages_.back().insert(code_pages_.back().end(), code.begin(), code.end());
  rows_[track.id] = tracks_.size();
  tracks_.push_back(track);
  sums_.emplace_back();
  spreads_.emplace_back();
}

void DescriptorIndex::RemoveRow(size_t row) {
  const Facets removed = tracks_[row];
  const size_t last = tracks_.size() - 1;
  const size_t size = space_.dimensions();
  if (row != last) {
    std::ranges::copy(CodeAt(last), &code_pages_[row / kRowsPerPage][row % kRowsPerPage * size]);
    tracks_[row] = tracks_[last];
    sums_[row] = sums_[last];
    spreads_[row] = spreads_[last];
    rows_[tracks_[row].id] = row;
  }
  rows_.erase(removed.id);
  tracks_.pop_back();
  sums_.pop_back();
  spreads_.pop_back();
  code_pages_.back().resize(code_pages_.back().size() - size);
  if (code_pages_.back().empty()) code_pages_.pop_back();

  const auto reference = sample_.find(removed.recording);
  if (reference == sample_.end() || --reference->second.track_count > 0) return;
  // The lowest recording outside the sample takes the free place.
  const uint64_t highest_sampled = sample_.rbegin()->first;
  const Code left = std::move(sample_.extract(reference).mapped().code);
  Code evicted;
  for (size_t other = 0; other < tracks_.size(); ++other) {
    if (tracks_[other].recording > highest_sampled) Offer(other, evicted);
  }
  const bool refilled = !sample_.empty() && sample_.rbegin()->first > highest_sampled;
  Resample(refilled ? CodeView(sample_.rbegin()->second.code) : CodeView(), left);
}

bool DescriptorIndex::Offer(size_t row, Code& evicted) {
  const uint64_t recording = tracks_[row].recording;
  if (sample_.size() == kReferenceSampleSize && recording > sample_.rbegin()->first) return false;
  Reference& reference = sample_[recording];
  if (reference.track_count++ > 0) return false;
  reference.code.assign(CodeAt(row).begin(), CodeAt(row).end());
  if (sample_.size() > kReferenceSampleSize) {
    evicted = std::move(sample_.extract(std::prev(sample_.end())).mapped().code);
  }
  return true;
}

void DescriptorIndex::Resample(CodeView joined, CodeView left) {
  for (size_t row = 0; row < tracks_.size(); ++row) {
    const uint64_t gained = joined.empty() ? 0 : space_.CodeDistance(CodeAt(row), joined);
    const uint64_t lost = left.empty() ? 0 : space_.CodeDistance(CodeAt(row), left);
    sums_[row].plain += gained - lost;
    sums_[row].squared += gained * gained - lost * lost;
    spreads_[row] = Spread(sums_[row], tracks_[row].recording);
  }
}

}  // namespace akin
