#include "common/names.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/text.h"

namespace akin {
namespace {

// Where the guests of a credit in small letters begin.
size_t StartOfGuests(absl::string_view credit) {
  size_t start = credit.size();
  for (const absl::string_view word : {"feat.", "ft.", "featuring ", "feat ", "ft "}) {
    for (size_t at = credit.find(word, 2); at < start; at = credit.find(word, at + 1)) {
      const absl::string_view rest = credit.substr(at + word.size());
      // As in "Little Feat and Friends".
      const auto goes_on = [&](absl::string_view next) { return absl::StartsWith(rest, next); };
      if (absl::StrContains(" ([", credit[at - 1]) && !rest.empty() &&
          std::ranges::none_of(std::array{"& ", "and ", "with ", "feat", "ft."}, goes_on)) {
        start = at - 1;
      }
    }
  }
  return start;
}

bool NamesAVersion(absl::string_view remark) {
  static const std::set<std::string, std::less<>> kWords = {
      "acoustic", "alternate", "bonus",    "clean",     "deluxe",     "demo",      "edit",
      "edition",  "explicit",  "extended", "feat",      "ft",         "featuring", "live",
      "mix",      "mono",      "radio",    "remaster",  "remastered", "remix",     "rerecorded",
      "session",  "single",    "stereo",   "unplugged", "version"};
  const std::vector<std::string> words = absl::StrSplit(WithoutPunctuation(remark), ' ');
  return std::ranges::any_of(words, [](const std::string& word) { return kWords.contains(word); });
}

// Of a folded title: its last brackets, or else what follows its last dash.
size_t StartOfLastRemark(absl::string_view title) {
  return absl::EndsWith(title, ")")   ? title.rfind('(')
         : absl::EndsWith(title, "]") ? title.rfind('[')
                                      : title.rfind(" - ");
}

}  // namespace

std::string ComparableName(absl::string_view name) {
  const std::string folded = FoldForSearch(name);
  std::string bare = WithoutPunctuation(folded);
  std::erase(bare, ' ');
  return bare.empty() ? folded : bare;
}

std::string ComparableArtist(absl::string_view artist) {
  return ComparableName(FoldArtist(artist));
}

std::string WithoutGuests(absl::string_view credit) {
  return std::string(absl::StripTrailingAsciiWhitespace(
      credit.substr(0, StartOfGuests(absl::AsciiStrToLower(credit)))));
}

std::string LeadArtist(absl::string_view credit) {
  // What rippers, shops and MusicBrainz write.
  static const std::set<std::string> kPlaceholders = [] {
    std::set<std::string> names;
    for (const char* name : {"Artist",
                             "Artista desconocido",
                             "Artiste inconnu",
                             "Artistes divers",
                             "Artisti vari",
                             "Compilation",
                             "Diverse Interpreten",
                             "Multi-interprètes",
                             "No Artist",
                             "Unbekannter Interpret",
                             "Unbekannter Künstler",
                             "Unknown",
                             "<Unknown>",
                             "Unknown Artist",
                             "V.A.",
                             "Varios Artistas",
                             "Various",
                             "Various Artist",
                             "Various Artists",
                             "Verschiedene Interpreten",
                             "Неизвестный исполнитель",
                             "Разные исполнители",
                             "ヴァリアス・アーティスト",
                             "不明なアーティスト",
                             "未知艺术家",
                             "群星"}) {
      names.insert(ComparableArtist(name));
    }
    return names;
  }();
  std::string lead = ComparableArtist(WithoutGuests(credit));
  return kPlaceholders.contains(lead) ? "" : lead;
}

std::string SongOfTitle(absl::string_view title) {
  const std::string folded = FoldForSearch(title);
  absl::string_view song = folded;
  for (size_t start = StartOfLastRemark(song);
       start > 0 && start < song.size() && NamesAVersion(song.substr(start));
       start = StartOfLastRemark(song)) {
    song = absl::StripTrailingAsciiWhitespace(song.substr(0, start));
  }
  std::string name = ComparableName(song.substr(0, StartOfGuests(song)));
  static const std::set<std::string> kPlaceholders = {"audiotrack", "interlude", "intro",   "outro",
                                                      "track",      "unknown",   "untitled"};
  return kPlaceholders.contains(name.substr(0, name.find_last_not_of("0123456789") + 1)) ? ""
                                                                                         : name;
}

}  // namespace akin
