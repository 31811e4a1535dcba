#include "storage/search/text_query.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/text.h"
#include "common/uri.h"

// A search text has a line for each field, with tabs between its spellings, of which the last is
// the folded name itself. Folding leaves neither character in a name. Every word is between spaces.

namespace akin {
namespace {

// Of the title, the artist, the album and its artist.
constexpr std::array kFieldWeights = {5, 5, 4, 4};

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

// "Jay-Z" is "jay z", "jayz" and itself.
std::string Spellings(const std::string& name) {
  const std::string folded = FoldForSearch(name);
  const std::string joined = WithoutPunctuation(folded);
  if (joined == folded) return absl::StrCat(" ", folded, " \n");
  return absl::StrCat(" ", Spaced(folded), " \t ", joined, " \t ", folded, " \n");
}

// 3 for a whole word, 2 for the start of one, 1 for another part, and 0 if it is not there.
int Closeness(std::string_view spellings, const std::string& word) {
  int best = 0;
  for (size_t at = spellings.find(word); at != std::string::npos;
       at = spellings.find(word, at + 1)) {
    const bool starts = spellings[at - 1] == ' ';
    best = std::max(best, !starts ? 1 : spellings[at + word.size()] == ' ' ? 3 : 2);
  }
  return best;
}

}  // namespace

std::string TitleOf(const Track& track) {
  if (!track[kTitle].text.empty()) return track[kTitle].text;
  return PathOfUri(track.source.uri).value_or(track.source.uri).filename();
}

std::string SearchTextOf(const Track& track) {
  return absl::StrCat(Spellings(TitleOf(track)), Spellings(track[kArtist].text),
                      Spellings(track[kAlbum].text), Spellings(track[kAlbumArtist].text));
}

std::vector<absl::string_view> WordsOfSearchText(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
}

TextQuery::TextQuery(const std::string& text) : words_(WordsOf(text)) {}

int TextQuery::Score(absl::string_view search_text) const {
  if (empty()) return 1;
  struct Field {
    std::string_view spellings;
    size_t matched_bytes = 0;
  };
  std::array<Field, kFieldWeights.size()> fields;
  std::string_view rest(search_text.data(), search_text.size());
  for (Field& field : fields) {
    field.spellings = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(field.spellings.size() + 1);
  }
  int score = 0;
  for (const std::string& word : words_) {
    std::array<int, fields.size()> worths{};
    for (size_t f = 0; f < fields.size(); ++f)
      worths[f] = kFieldWeights[f] * Closeness(fields[f].spellings, word);
    const size_t best = std::ranges::max_element(worths) - worths.begin();
    if (worths[best] == 0) return 0;
    score += 100 * worths[best];
    fields[best].matched_bytes += word.size() + 1;
  }
  for (const auto& [spellings, matched_bytes] : fields) {
    if (matched_bytes == 0) continue;
    const std::string_view name = spellings.substr(spellings.rfind('\t') + 1);
    score += static_cast<int>(std::min<size_t>(100 * matched_bytes / (name.size() - 1), 100));
  }
  return score;
}

bool TextQuery::Names(const Track& track) const {
  return words_ == WordsOf(track[kTitle].text) ||
         words_ == WordsOf(track[kTitle].text + " " + track[kArtist].text) ||
         words_ == WordsOf(track[kTitle].text + " " + FoldArtist(track[kArtist].text));
}

bool TextQuery::MayName(absl::string_view search_text) const {
  const absl::string_view title = search_text.substr(0, search_text.find_first_of("\t\n"));
  const auto words = absl::StrSplit(title, ' ', absl::SkipEmpty());
  return std::all_of(words.begin(), words.end(), [&](absl::string_view word) {
    return std::find(words_.begin(), words_.end(), word) != words_.end();
  });
}

}  // namespace akin
