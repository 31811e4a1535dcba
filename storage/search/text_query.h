#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "storage/records.h"

namespace akin {

// A table shows the file's name in place of a missing title.
std::string TitleOf(const Track& track);

// A track's title, artist and album, folded and in every spelling in which they may be sought.
std::string SearchTextOf(const Track& track);
// Of such a text, some more than once.
std::vector<absl::string_view> WordsOfSearchText(absl::string_view text);

// Words to look for in search texts. Without any, it fits every track alike.
class TextQuery {
 public:
  explicit TextQuery(const std::string& text);

  // Folded and sorted.
  const std::vector<std::string>& words() const { return words_; }
  bool empty() const { return words_.empty(); }

  // Positive if each of its words is part of one of the text's. It is higher for whole words than
  // for parts, for the title and the artist than for the album, and for names that hold little
  // else.
  int Score(absl::string_view search_text) const;
  // Whether the words are just the title, or just the title and the artist.
  bool Names(const Track& track) const;
  // False if the search text already shows that it does not.
  bool MayName(absl::string_view search_text) const;

 private:
  std::vector<std::string> words_;
};

}  // namespace akin
