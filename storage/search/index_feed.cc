#include "storage/search/index_feed.h"

#include "common/parallel.h"

namespace akin {
namespace {

constexpr size_t kIdsPerChunk = 1024;
// More than a small machine has cores, since they wait for a cold disk.
constexpr size_t kReaders = 8;

// The ids from above the first, up to the second.
using Chunk = std::vector<std::pair<TrackId, TrackId>>;

absl::StatusOr<std::vector<IndexEntry>> ReadChunk(const EntryReader& reader, const Chunk& chunk) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, reader.open(reader.damage));
  std::vector<IndexEntry> entries;
  for (const auto& range : chunk) {
    const auto take = [&](const Track& track, const std::vector<float>& descriptor) {
      std::optional<IndexEntry> entry = reader.index.EntryOf(track, descriptor);
      if (!entry && !descriptor.empty()) reader.damage.NoteTrack(track.id);
      // Damage can give a track any id.
      if (entry && track.id <= range.second) entries.push_back(*std::move(entry));
    };
    AKIN_RETURN_IF_ERROR(snapshot->ScanDescriptors(reader.role, range.first, range.second, take));
  }
  const auto id_of = [](const IndexEntry& entry) { return entry.facets.id; };
  if (!std::ranges::is_sorted(entries, {}, id_of)) std::ranges::sort(entries, {}, id_of);
  const auto are_one = [&](const IndexEntry& a, const IndexEntry& b) {
    return id_of(a) == id_of(b);
  };
  entries.erase(std::unique(entries.begin(), entries.end(), are_one), entries.end());
  return entries;
}

absl::Status ReadChunks(const EntryReader& reader, std::span<const Chunk> chunks,
                        const IsCancelled& is_cancelled,
                        const std::function<void(const IndexEntry&)>& take) {
  ThreadPool pool(static_cast<int>(std::clamp<size_t>(chunks.size(), 1, kReaders)));
  std::vector<absl::StatusOr<std::vector<IndexEntry>>> read;
  for (; !chunks.empty(); chunks = chunks.subspan(read.size())) {
    if (is_cancelled()) return absl::CancelledError("cancelled");
    read.resize(std::min(chunks.size(), 2 * kReaders));
    pool.ForEach(read.size(), [&](size_t i) { read[i] = ReadChunk(reader, chunks[i]); });
    for (auto& entries : read) {
      AKIN_RETURN_IF_ERROR(entries.status());
      std::ranges::for_each(*entries, take);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<IndexEntry>> EntryReader::Read(std::span<const TrackId> ids) const {
  std::vector<Chunk> chunks;
  for (size_t i = 0; i < ids.size(); ++i) {
    Chunk& chunk = i % kIdsPerChunk == 0 ? chunks.emplace_back() : chunks.back();
    if (chunk.empty() || chunk.back().second != ids[i] - 1) chunk.emplace_back(ids[i] - 1, 0);
    chunk.back().second = ids[i];
  }
  std::vector<IndexEntry> entries;
  AKIN_RETURN_IF_ERROR(ReadChunks(*this, chunks, NeverCancelled,
                                  [&](const IndexEntry& entry) { entries.push_back(entry); }));
  return entries;
}

EntryFeed EntryReader::All(TrackId highest_id, const IsCancelled& is_cancelled) const {
  // A damaged counter must neither stop the loop nor make it endless.
  const TrackId step = std::max<TrackId>(kIdsPerChunk, highest_id / 100'000);
  std::vector<Chunk> chunks;
  TrackId after = 0;
  for (; after < highest_id - step; after += step) chunks.push_back({{after, after + step}});
  chunks.push_back({{after, INT64_MAX}});
  return [this, &is_cancelled, chunks = std::move(chunks)](const auto& take) {
    return ReadChunks(*this, chunks, is_cancelled, take);
  };
}

}  // namespace akin
