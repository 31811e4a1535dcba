#include <algorithm>
#include <list>

#include "common/limits.h"
#include "server/library/messages.h"
#include "server/queries/queries.h"
#include "server/queries/seeds.h"

namespace akin {
namespace {

constexpr int kUsualCount = 25;
constexpr int kUsualArtistSpacing = 3;
constexpr size_t kCandidatesPerScan = 100;

class PlaylistBuilder {
 public:
  PlaylistBuilder(const SeededSearch& search, size_t artist_spacing)
      : search_(search), artist_spacing_(artist_spacing), heard_(search.seeds()) {}

  const v1::TrackList& list() const { return list_; }
  double seconds() const { return seconds_; }

  void Append(const Track& track) {
    ToMessage(track, *list_.add_tracks());
    seconds_ += track.duration_seconds();
    artists_.push_back(KeyOf(kArtist, track[kArtist].text));
  }

  // Appends the nearest track that may come next; false if there is none.
  absl::StatusOr<bool> Extend() {
    while (true) {
      const auto next = std::ranges::find_if(
          waiting_, [&](const Found& found) { return MayComeNext(found.match.track); });
      if (next == waiting_.end()) {
        AKIN_ASSIGN_OR_RETURN(const bool found_more, Scan());
        if (!found_more) return false;
        continue;
      }
      const Found found = std::move(*next);
      waiting_.erase(next);
      if (!heard_.Offer(found)) continue;
      Append(found.track);
      return true;
    }
  }

 private:
  bool MayComeNext(const Facets& track) const {
    const auto recent = std::span(artists_).last(std::min(artist_spacing_, artists_.size()));
    return track.name(kArtist) == 0 || std::ranges::count(recent, track.name(kArtist)) == 0;
  }

  // Asks only for artists who may come next, so that one with thousands of tracks costs one scan.
  absl::StatusOr<bool> Scan() {
    AKIN_ASSIGN_OR_RETURN(std::vector<Found> more,
                          search_.Nearest(kCandidatesPerScan, [&](const Facets& track) {
                            return MayComeNext(track) && !heard_.WasOffered(track.recording);
                          }));
    std::ranges::move(more, std::back_inserter(waiting_));
    waiting_.sort([](const Found& a, const Found& b) { return a.match.score < b.match.score; });
    return !more.empty();
  }

  const SeededSearch& search_;
  const size_t artist_spacing_;
  DistinctRecordings heard_;
  std::list<Found> waiting_;  // Nearest first.
  std::vector<NameKey> artists_;
  v1::TrackList list_;
  double seconds_ = 0;
};

}  // namespace

absl::StatusOr<v1::TrackList> Playlist(Library& library, const v1::PlaylistRequest& request) {
  if (!(request.minutes() >= 0)) return InvalidArgument("the minutes must not be negative");
  const bool is_timed = request.minutes() > 0;
  AKIN_ASSIGN_OR_RETURN(const int count,
                        ParseCount("the count", request.query().k(),
                                   is_timed ? kMaxNeighbours : kUsualCount, kMaxNeighbours));
  AKIN_ASSIGN_OR_RETURN(
      const size_t spacing,
      ParseCount("the artist spacing", request.artist_spacing(),
                 request.has_artist_spacing() ? 0 : kUsualArtistSpacing, kMaxArtistSpacing));
  AKIN_ASSIGN_OR_RETURN(const SeededSearch search, SeededSearch::Create(library, request.query()));

  PlaylistBuilder builder(search, spacing);
  const auto wants_more = [&] {
    return builder.list().tracks_size() < count &&
           (!is_timed || builder.seconds() < 60 * request.minutes());
  };
  DistinctRecordings leading({});
  for (const ResolvedSeed& seed : search.seeds()) {
    if (request.with_seeds() && seed.tracks.size() == 1 && wants_more() &&
        leading.Offer({{FacetsOf(seed.tracks.front())}, {}, seed.fingerprint, {}})) {
      builder.Append(seed.tracks.front());
    }
  }
  for (bool extended = true; extended && wants_more();) {
    AKIN_ASSIGN_OR_RETURN(extended, builder.Extend());
  }
  return builder.list();
}

}  // namespace akin
