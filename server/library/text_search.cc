#include "server/library/text_search.h"

#include <algorithm>

#include "common/text.h"
#include "server/library/messages.h"
#include "storage/search/tag_index.h"

namespace akin {
namespace {

constexpr size_t kListedCandidates = 5;

bool AreOneSong(const Track& a, const Track& b) {
  return a.recording == b.recording ||
         (!a[kTitle].text.empty() && FoldName(a[kTitle].text) == FoldName(b[kTitle].text) &&
          FoldArtist(a[kArtist].text) == FoldArtist(b[kArtist].text) &&
          std::abs(a.duration_seconds() - b.duration_seconds()) < 1);
}

// Minus a score, and an id.
using Ranks = std::vector<std::pair<int, TrackId>>;

// The best few different songs of those that `fits` lets through.
absl::StatusOr<std::vector<Track>> BestSongs(const CatalogueReader& catalogue, Ranks ranks,
                                             const std::function<bool(const Track&)>& fits) {
  std::vector<Track> songs;
  std::ranges::make_heap(ranks, std::greater());
  for (; !ranks.empty() && songs.size() <= kListedCandidates; ranks.pop_back()) {
    std::ranges::pop_heap(ranks, std::greater());
    absl::StatusOr<Track> track = catalogue.GetPresentTrack(ranks.back().second);
    if (absl::IsNotFound(track.status())) continue;
    AKIN_RETURN_IF_ERROR(track.status());
    if (fits(*track) && std::ranges::none_of(songs, std::bind_front(AreOneSong, std::cref(*track))))
      songs.push_back(*std::move(track));
  }
  return songs;
}

}  // namespace

absl::StatusOr<TextQuery> ParseTextQuery(const std::string& text) {
  AKIN_RETURN_IF_ERROR(CheckLength("search text", text, kMaxTagBytes));
  return TextQuery(text);
}

absl::StatusOr<Track> FindByText(const Library& library, const std::string& text) {
  AKIN_ASSIGN_OR_RETURN(const TextQuery query, ParseTextQuery(text));
  if (query.empty()) return InvalidArgument("the search text is empty");
  AKIN_ASSIGN_OR_RETURN(const auto index, library.Tags());
  Ranks fitting;
  Ranks named;
  index->Find(query, Sieve(Filter()), 0, [&](const TagIndex::Hit& hit) {
    if (hit.is_missing) return true;
    fitting.emplace_back(-hit.score, hit.id);
    if (query.MayName(hit.search_text)) named.push_back(fitting.back());
    return true;
  });
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> songs,
                        BestSongs(*snapshot, std::move(named),
                                  [&](const Track& track) { return query.Names(track); }));
  if (songs.empty()) {
    AKIN_ASSIGN_OR_RETURN(songs, BestSongs(*snapshot, std::move(fitting), [&](const Track& track) {
                            return query.Score(SearchTextOf(track)) > 0;
                          }));
  }
  if (songs.empty()) return NotFound("no track's tags fit \"", text, "\"");
  if (songs.size() == 1) return songs.front();
  std::string message = "several tracks fit; add words, or use an id:";
  for (size_t i = 0; i < std::min(songs.size(), kListedCandidates); ++i) {
    const Track& song = songs[i];
    absl::StrAppend(&message, i == 0 ? " " : "; ", song.id, " (", CleanText(song[kArtist].text, 60),
                    " - ", CleanText(TitleOf(song), 60), ")");
  }
  return InvalidArgument(message, songs.size() > kListedCandidates ? "; and more" : "");
}

}  // namespace akin
