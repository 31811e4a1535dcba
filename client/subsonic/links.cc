#include "client/subsonic/links.h"

#include <set>

#include "absl/strings/str_join.h"
#include "client/collection/tag_table.h"
#include "common/limits.h"

namespace akin {

absl::Status CheckIsAdded(const Client& client, const SubsonicSite& site) {
  v1::ListTracksRequest any;
  any.set_page_size(1);
  site.RequireLink(*any.mutable_filter()->mutable_include());
  AKIN_ASSIGN_OR_RETURN(const v1::ListTracksResponse page, client.server.Call(any));
  if (!page.tracks().empty()) return absl::OkStatus();
  return FailedPrecondition("no track is linked to ", site.origin(), site.path,
                            "; give `akin add` the same address");
}

TrackLabels SongLinks::LabelsFor(std::span<const SubsonicSong* const> songs) const {
  // Sorted, so that the order of a listing changes nothing.
  std::set<std::string> ids;
  std::set<std::string> digests;
  std::set<std::string> artists;
  size_t bytes = 0;
  for (const SubsonicSong* song : songs) {
    const std::string id = IdAsLabelValue(song->id);
    const std::string artist = IdAsLabelValue(song->artist_id);
    bytes += 1 + std::max({id.size(), artist.size(), song->digest.size()});
    if (bytes > kMaxTagBytes) break;
    ids.insert(id);
    digests.insert(song->digest);
    if (!artist.empty()) artists.insert(artist);
  }
  return {{site_.name(), absl::StrJoin(ids, ";")},
          {site_.digest_label(), absl::StrJoin(digests, ";")},
          {site_.artist_label(), absl::StrJoin(artists, ";")}};
}

SongLinks::Entry& SongLinks::Touch(const v1::Track& track) {
  touched_.push_back(track.id());
  Entry& entry = entries_[track.id()];
  entry.stored = LabelsFor({});
  for (auto& [name, value] : entry.stored) {
    if (track.labels().contains(name)) value = track.labels().at(name);
  }
  return entry;
}

void SongLinks::Link(const v1::Track& track, const SubsonicSong& song) {
  const absl::MutexLock lock(&mutex_);
  Touch(track).songs.push_back(&song);
}

void SongLinks::Unlink(const v1::Track& track) {
  const absl::MutexLock lock(&mutex_);
  Touch(track);
}

bool SongLinks::IsLinked(int64_t track_id) const {
  const absl::MutexLock lock(&mutex_);
  return entries_.contains(track_id) && !entries_.at(track_id).songs.empty();
}

absl::Status SongLinks::Store() {
  const absl::MutexLock lock(&mutex_);
  std::vector<v1::EditTagsRequest::Edit> edits;
  for (const int64_t id : std::exchange(touched_, {})) {
    Entry& entry = entries_[id];
    const TrackLabels labels = LabelsFor(entry.songs);
    if (std::exchange(entry.stored, labels) == labels) continue;
    edits.emplace_back().set_track_id(id);
    edits.back().mutable_labels()->insert(labels.begin(), labels.end());
  }
  return SendEdits(client_, edits);
}

}  // namespace akin
