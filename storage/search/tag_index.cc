#include "storage/search/tag_index.h"

#include <numeric>

namespace akin {

std::shared_ptr<const TagIndex::Changes> TagIndex::LatestChanges() const {
  const absl::MutexLock lock(&mutex_);
  return changes_;
}

void TagIndex::Merge(const RowMask& rows, TrackId after,
                     const std::function<bool(size_t)>& visit_row,
                     const std::function<bool(const IndexEntry&)>& visit_entry) const {
  const std::shared_ptr<const Changes> changes = LatestChanges();
  const size_t end = facets_.size();
  auto change = changes->upper_bound(after);
  size_t row = facets_.RowAfter(after);
  while ((row = rows.Next(row, end)) < end || change != changes->end()) {
    if (change == changes->end() || (row < end && facets_.IdAt(row) < change->first)) {
      if (!visit_row(row++)) return;
      continue;
    }
    if (row < end && facets_.IdAt(row) == change->first) ++row;
    if (change->second != nullptr && !visit_entry(*change->second)) return;
    ++change;
  }
}

void TagIndex::Find(const TextQuery& text, const Sieve& sieve, TrackId after,
                    const std::function<bool(const Hit&)>& visit) const {
  RowMask rows = sieve.Select(facets_);
  for (const std::string& word : text.words()) {
    RowMask with_word(size());
    words_.AddRowsWith(word, with_word);
    rows = rows && with_word;
  }
  const auto offer = [&](TrackId id, bool is_missing, absl::string_view search_text) {
    const int score = text.Score(search_text);
    return score == 0 || visit({id, is_missing, score, search_text});
  };
  Merge(
      rows, after,
      [&](size_t row) {
        return offer(facets_.IdAt(row), are_missing_[row] != 0, words_.TextAt(row));
      },
      [&](const IndexEntry& entry) {
        return !sieve.Passes(entry.facets) ||
               offer(entry.facets.id, entry.is_missing, entry.content);
      });
}

std::optional<IndexEntry> TagIndex::EntryOf(const Track& track,
                                            std::span<const float> /*descriptor*/) const {
  return IndexEntry{FacetsOf(track), track.is_missing, SearchTextOf(track)};
}

void TagIndex::Replace(std::span<const TrackId> ids, std::span<const IndexEntry> entries) {
  const absl::MutexLock lock(&mutex_);
  auto changes = std::make_shared<Changes>(*changes_);
  for (const TrackId id : ids) (*changes)[id] = nullptr;
  for (const IndexEntry& entry : entries)
    (*changes)[entry.facets.id] = std::make_shared<IndexEntry>(entry);
  changes_ = std::move(changes);
}

absl::Status TagIndex::Save(const EntryFeed& more, const IsCancelled& is_cancelled,
                            IndexFileWriter& file) const {
  FacetTable::Builder facets;
  WordTable::Builder words;
  std::vector<uint8_t> are_missing;
  const auto add = [&](const IndexEntry& entry) {
    facets.Add(entry.facets);
    words.Add(entry.content);
    are_missing.push_back(entry.is_missing ? 1 : 0);
    return !is_cancelled();
  };
  Merge(
      facets_.All(), 0,
      [&](size_t row) {
        return add({facets_.At(row), are_missing_[row] != 0, std::string(words_.TextAt(row))});
      },
      add);
  AKIN_RETURN_IF_ERROR(more(add));
  if (is_cancelled()) return absl::CancelledError("cancelled");
  std::vector<uint32_t> order(are_missing.size());
  std::iota(order.begin(), order.end(), 0);
  facets.Write(order, file);
  words.Write(file);
  file.Write(are_missing);
  return absl::OkStatus();
}

std::unique_ptr<TrackIndex> TagIndex::Open(IndexFile& file) const {
  auto index = std::make_unique<TagIndex>();
  index->file_ = file;
  index->facets_ = FacetTable(file);
  index->words_ = WordTable(file);
  index->are_missing_ = file.Next<uint8_t>();
  return index;
}

}  // namespace akin
