#include "server/library/text_search.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/text.h"
#include "common/uri.h"
#include "server/library/messages.h"

namespace akin {
namespace {

constexpr size_t kListedCandidates = 5;

// Folded, with spaces for what parts words, and no other punctuation: "jay z", "dont", "klo".
std::string Spaced(const std::string& folded) {
  return WithoutPunctuation(absl::StrReplaceAll(folded, {{"-", " "}, {"/", " "}, {"_", " "}}));
}

// The dash of "Artist - Title" is not a word, but a name such as "!!!" is.
std::vector<std::string> WordsOf(const std::string& text) {
  const std::string folded = FoldForSearch(text);
  std::vector<std::string> words = absl::StrSplit(Spaced(folded), ' ', absl::SkipEmpty());
  if (words.empty()) words = absl::StrSplit(folded, ' ', absl::SkipEmpty());
  std::ranges::sort(words);
  return words;
}

// Every spelling in which a text may be sought, between spaces: "Jay-Z" is "jay z", "jayz" and
// itself.
std::string Spellings(const std::string& folded) {
  const std::string joined = WithoutPunctuation(folded);
  if (joined == folded) return absl::StrCat(" ", folded, " ");
  return absl::StrCat(" ", Spaced(folded), " ", joined, " ", folded, " ");
}

// 3 for a whole word, 2 for the start of one, 1 for another part, and 0 if it is not there.
int Closeness(const std::string& spellings, const std::string& word) {
  int best = 0;
  for (size_t at = spellings.find(word); at != std::string::npos;
       at = spellings.find(word, at + 1)) {
    const bool starts = spellings[at - 1] == ' ';
    best = std::max(best, !starts ? 1 : spellings[at + word.size()] == ' ' ? 3 : 2);
  }
  return best;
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

// The best few different songs, each with its score.
using Songs = std::vector<std::pair<int, Track>>;

void Keep(int score, const Track& track, Songs& songs) {
  if ((songs.size() > kListedCandidates && score <= songs.back().first) ||
      std::ranges::any_of(songs,
                          [&](const auto& song) { return AreOneSong(song.second, track); })) {
    return;
  }
  songs.emplace(std::ranges::upper_bound(songs, score, std::greater(), &Songs::value_type::first),
                score, track);
  songs.resize(std::min(songs.size(), kListedCandidates + 1));
}

}  // namespace

absl::StatusOr<TextQuery> TextQuery::Create(const std::string& text) {
  AKIN_RETURN_IF_ERROR(CheckLength("search text", text, kMaxTagBytes));
  TextQuery query;
  query.words_ = WordsOf(text);
  return query;
}

int TextQuery::Score(const Track& track) const {
  if (empty()) return 1;
  struct Field {
    std::string folded;
    int weight;
    std::string spellings = Spellings(folded);
    size_t matched_bytes = 0;
  };
  std::array fields = {Field{FoldForSearch(TitleOf(track)), 5},
                       Field{FoldForSearch(track[kArtist].text), 5},
                       Field{FoldForSearch(track[kAlbum].text), 4},
                       Field{FoldForSearch(track[kAlbumArtist].text), 4}};
  int score = 0;
  for (const std::string& word : words_) {
    const auto worth = [&](const Field& field) {
      return field.weight * Closeness(field.spellings, word);
    };
    Field& best = *std::ranges::max_element(fields, {}, worth);
    if (worth(best) == 0) return 0;
    score += 100 * worth(best);
    best.matched_bytes += word.size() + 1;
  }
  for (const Field& field : fields) {
    score += static_cast<int>(
        std::min<size_t>(100 * field.matched_bytes / (field.folded.size() + 1), 100));
  }
  return score;
}

bool TextQuery::Names(const Track& track) const {
  return words_ == WordsOf(track[kTitle].text) ||
         words_ == WordsOf(track[kTitle].text + " " + track[kArtist].text) ||
         words_ == WordsOf(track[kTitle].text + " " + FoldArtist(track[kArtist].text));
}

absl::StatusOr<Track> FindByText(const CatalogueReader& catalogue, const std::string& text) {
  AKIN_ASSIGN_OR_RETURN(const TextQuery query, TextQuery::Create(text));
  if (query.empty()) return InvalidArgument("the search text is empty");
  Songs fitting;
  Songs named;
  AKIN_RETURN_IF_ERROR(catalogue.ScanTracks(0, [&](const Track& track) {
    const int score = track.is_missing ? 0 : query.Score(track);
    if (score > 0) Keep(score, track, fitting);
    if (score > 0 && query.Names(track)) Keep(score, track, named);
    return true;
  }));
  const Songs& songs = named.empty() ? fitting : named;
  if (songs.empty()) return NotFound("no track's tags fit \"", text, "\"");
  if (songs.size() == 1) return songs.front().second;
  std::string message = "several tracks fit; add words, or use an id:";
  for (size_t i = 0; i < std::min(songs.size(), kListedCandidates); ++i) {
    const Track& song = songs[i].second;
    absl::StrAppend(&message, i == 0 ? " " : "; ", song.id, " (", CleanText(song[kArtist].text, 60),
                    " - ", CleanText(TitleOf(song), 60), ")");
  }
  return InvalidArgument(message, songs.size() > kListedCandidates ? "; and more" : "");
}

}  // namespace akin
