#include <algorithm>
#include <map>

#include "common/disjoint_sets.h"
#include "server/library/filters.h"
#include "server/library/messages.h"
#include "server/queries/queries.h"
#include "storage/search/descriptor_index.h"
#include "storage/search/near_pairs.h"

// Near descriptors only make a pair worth a look. It takes a fingerprint to make it a duplicate.

namespace akin {
namespace {

// Recordings come cell by cell, so those of one batch share many of their partners.
constexpr size_t kRecordingsPerBatch = 8192;
constexpr int kPercentForSorts = 40;

using Pairs = std::vector<std::pair<uint32_t, uint32_t>>;

// The first track of each recording has its number in `pairs`.
struct Recordings {
  NearPairs pairs;
  std::vector<TrackId> first_tracks = {};
  // Further tracks with the same packets, by the number of their recording.
  std::multimap<size_t, TrackId> more_tracks = {};
};

absl::StatusOr<Recordings> ListRecordings(const Library& library, const Filter& filter) {
  AKIN_ASSIGN_OR_RETURN(const auto index, library.Index(Role::kDefault));
  Sieve sieve(filter);
  AKIN_RETURN_IF_ERROR(library.FindSources(sieve));
  Recordings recordings{NearPairs(index->space())};
  absl::flat_hash_map<uint64_t, size_t> numbers;
  index->ForEach(sieve, [&](const Facets& track, CodeView code) {
    if (const auto [known, is_new] = numbers.emplace(track.recording, numbers.size()); !is_new) {
      recordings.more_tracks.emplace(known->second, track.id);
    } else {
      recordings.pairs.Add(code);
      recordings.first_tracks.push_back(track.id);
    }
  });
  return recordings;
}

absl::StatusOr<Pairs> ConfirmBatch(const Library& library, const Recordings& recordings,
                                   size_t first) {
  Pairs pairs;
  // In the order in which they lie on the disk.
  std::vector<TrackId> ids;
  const std::vector<TrackId>& tracks = recordings.first_tracks;
  for (uint32_t own = first; own < std::min(first + kRecordingsPerBatch, tracks.size()); ++own) {
    for (const uint32_t other : recordings.pairs.PartnersOf(own)) {
      pairs.emplace_back(own, other);
      ids.insert(ids.end(), {tracks[own], tracks[other]});
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  absl::flat_hash_map<TrackId, Fingerprint> prints(ids.size());
  for (const TrackId id : ids) {
    AKIN_ASSIGN_OR_RETURN(prints[id], OrNoted(library, id, snapshot->GetFingerprint(id)));
  }
  std::erase_if(pairs, [&](const auto& pair) {
    return !prints[tracks[pair.first]].Matches(prints[tracks[pair.second]]);
  });
  return pairs;
}

absl::StatusOr<DisjointSets> JoinCopies(const Library& library, Recordings& recordings,
                                        const std::function<void(size_t)>& tell_percent) {
  ThreadPool pool(AvailableCores());
  recordings.pairs.Search(pool, [&](size_t done) {
    tell_percent(kPercentForSorts * done / NearPairs::kSorts);
    return !library.is_cancelled()();
  });
  const size_t count = recordings.first_tracks.size();
  DisjointSets same(count);
  std::vector<absl::StatusOr<Pairs>> batches(2 * pool.size());
  for (size_t done = 0; done < count; done += batches.size() * kRecordingsPerBatch) {
    tell_percent(kPercentForSorts + (100 - kPercentForSorts) * done / count);
    pool.ForEach(batches.size(), [&](size_t i) {
      batches[i] = ConfirmBatch(library, recordings, done + i * kRecordingsPerBatch);
    });
    for (const absl::StatusOr<Pairs>& batch : batches) {
      AKIN_RETURN_IF_ERROR(batch.status());
      for (const auto& [own, other] : *batch) same.Join(own, other);
    }
  }
  return same;
}

std::vector<std::vector<TrackId>> GroupsOfTracks(const Recordings& recordings, DisjointSets& same) {
  std::vector<std::vector<TrackId>> groups;
  for (const std::vector<size_t>& members : same.Sets()) {
    std::vector<TrackId> ids;
    for (const size_t member : members) {
      ids.push_back(recordings.first_tracks[member]);
      const auto [begin, end] = recordings.more_tracks.equal_range(member);
      for (auto more = begin; more != end; ++more) ids.push_back(more->second);
    }
    if (ids.size() > 1) std::ranges::sort(groups.emplace_back(std::move(ids)));
  }
  std::ranges::sort(groups);
  return groups;
}

}  // namespace

absl::StatusOr<std::vector<v1::TrackList>> FindDuplicates(
    Library& library, const v1::FindDuplicatesRequest& request,
    const std::function<void(const v1::TrackList&)>& tell) {
  AKIN_ASSIGN_OR_RETURN(const Filter filter, ParseFilter(library, request.filter()));
  AKIN_ASSIGN_OR_RETURN(Recordings recordings, ListRecordings(library, filter));
  v1::TrackList progress;
  const auto tell_percent = [&](size_t percent) {
    if (!request.with_progress() || std::cmp_equal(percent, progress.percent_done())) return;
    progress.set_percent_done(static_cast<int>(percent));
    tell(progress);
  };
  AKIN_ASSIGN_OR_RETURN(DisjointSets same, JoinCopies(library, recordings, tell_percent));

  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  std::vector<v1::TrackList> groups;
  for (const std::vector<TrackId>& ids : GroupsOfTracks(recordings, same)) {
    v1::TrackList group;
    for (const TrackId id : ids) {
      const absl::StatusOr<Track> track = OrNoted(library, id, snapshot->GetPresentTrack(id));
      if (absl::IsNotFound(track.status())) continue;
      AKIN_RETURN_IF_ERROR(track.status());
      if (track->id != 0) ToMessage(*track, *group.add_tracks());
    }
    if (group.tracks_size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace akin
