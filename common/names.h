#pragma once

#include <string>

#include "absl/strings/string_view.h"

// When two names in tags mean the same.

namespace akin {

// Case, accents, spaces and punctuation do not matter, unless a name is nothing else, like "!!!".
std::string ComparableName(absl::string_view name);
// Nor does the article of "The Beatles".
std::string ComparableArtist(absl::string_view artist);

// "X" of "X feat. Y", as it is spelt.
std::string WithoutGuests(absl::string_view credit);

// ComparableArtist of whom a credit counts for: X in "X feat. Y", and nobody, which is empty, for a
// placeholder such as "Various Artists".
std::string LeadArtist(absl::string_view credit);

// ComparableName of a title without what only tells its versions apart: "(Live)", "[2011 Remaster]"
// or "- Radio Edit". Empty for a placeholder such as "Track 01", which names no song.
std::string SongOfTitle(absl::string_view title);

}  // namespace akin
