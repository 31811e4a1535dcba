#include "server/library/text_search.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/text.h"
#include "common/uri.h"
#include "server/library/messages.h"

namespace akin {
namespace {

constexpr size_t kListedCandidates = 5;

// The dash of "Artist - Title" is not a word.
std::vector<std::string> WordsOf(const std::string& text) {
  std::vector<std::string> words = absl::StrSplit(FoldForSearch(text), ' ', absl::SkipEmpty());
  std::erase(words, "-");
  std::ranges::sort(words);
  return words;
}

// A table shows the file's name in place of a missing title.
std::string TitleOf(const Track& track) {
  if (!track[kTitle].text.empty()) return track[kTitle].text;
  return PathOfUri(track.source.uri).value_or(track.source.uri).filename();
}

bool AreOneSong(const Track& a, const Track& b) {
  return a.recording == b.recording ||
         (!a[kTitle].text.empty() && FoldName(a[kTitle].text) == FoldName(b[kTitle].text) &&
          FoldArtist(a[kArtist].text) == FoldArtist(b[kArtist].text) &&
          std::abs(a.duration_seconds() - b.duration_seconds()) < 1);
}

void Keep(const Track& track, std::vector<Track>& songs) {
  if (songs.size() <= kListedCandidates &&
      std::ranges::none_of(songs, [&](const Track& song) { return AreOneSong(song, track); })) {
    songs.push_back(track);
  }
}

}  // namespace

absl::StatusOr<TextQuery> TextQuery::Create(const std::string& text) {
  AKIN_RETURN_IF_ERROR(CheckLength("search text", text, kMaxTagBytes));
  TextQuery query;
  query.words_ = WordsOf(text);
  return query;
}

bool TextQuery::Fits(const Track& track) const {
  if (empty()) return true;
  const std::string text = FoldForSearch(
      absl::StrCat(TitleOf(track), " ", track[kArtist].text, " ", track[kAlbum].text));
  return std::ranges::all_of(
      words_, [&](const std::string& word) { return absl::StrContains(text, word); });
}

bool TextQuery::Names(const Track& track) const {
  return words_ == WordsOf(track[kTitle].text) ||
         words_ == WordsOf(track[kTitle].text + " " + track[kArtist].text) ||
         words_ == WordsOf(track[kTitle].text + " " + FoldArtist(track[kArtist].text));
}

absl::StatusOr<Track> FindByText(const CatalogueReader& catalogue, const std::string& text) {
  AKIN_ASSIGN_OR_RETURN(const TextQuery query, TextQuery::Create(text));
  if (query.empty()) return InvalidArgument("the search text is empty");
  std::vector<Track> fitting;
  std::vector<Track> named;
  AKIN_RETURN_IF_ERROR(catalogue.ScanTracks(0, [&](const Track& track) {
    if (track.is_missing || !query.Fits(track)) return true;
    Keep(track, fitting);
    if (query.Names(track)) Keep(track, named);
    return true;
  }));
  const std::vector<Track>& songs = named.empty() ? fitting : named;
  if (songs.empty()) return NotFound("no track's tags fit \"", text, "\"");
  if (songs.size() == 1) return songs.front();
  std::string message = "several tracks fit; add words, or use an id:";
  for (size_t i = 0; i < std::min(songs.size(), kListedCandidates); ++i) {
    absl::StrAppend(&message, i == 0 ? " " : "; ", songs[i].id, " (",
                    CleanText(songs[i][kArtist].text, 60), " - ", CleanText(TitleOf(songs[i]), 60),
                    ")");
  }
  return InvalidArgument(message, songs.size() > kListedCandidates ? "; and more" : "");
}

}  // namespace akin
