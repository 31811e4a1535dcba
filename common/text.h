#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace akin {

// `bytes` read as UTF-8, with U+FFFD for each invalid sequence.
std::string ToValidUtf8(absl::string_view bytes);

// Valid UTF-8 without outer white space, cut to at most `max_bytes` between characters.
std::string CleanText(absl::string_view bytes, size_t max_bytes);

// The contents of a text file with "\n" for every kind of line end. One with a byte order mark is
// turned from that form of Unicode into UTF-8, and loses the mark.
std::string PlainLines(absl::string_view bytes);

// From an encoding such as "windows-1251" to UTF-8. Nothing if ICU does not know it.
std::optional<std::string> FromEncoding(absl::string_view bytes, const std::string& encoding);

// One line of valid UTF-8 that a terminal shows as text: control characters, line separators and
// direction overrides become U+FFFD.
std::string Printable(absl::string_view bytes);

// The form in which names are compared: case, Unicode composition and runs of white space do not
// matter.
std::string FoldName(absl::string_view name);

// FoldName without the article of "The Beatles" or "Beatles, The". Empty means unknown.
std::string FoldArtist(absl::string_view artist);

// FoldName as people type it: no accents, and ASCII for other Latin letters and for punctuation.
std::string FoldForSearch(absl::string_view text);

// Of the data by which names are folded here.
std::string FoldingVersion();

// Of valid UTF-8.
std::string WithoutPunctuation(absl::string_view text);

// With accents joined to their letters, as Linux and Windows write names, or apart, as macOS does.
std::string Composed(absl::string_view text);
std::string Decomposed(absl::string_view text);

// Terminal cells that printable text takes.
size_t DisplayWidth(absl::string_view text);

// "3:07" or "1:02:03".
std::string FormatDuration(double seconds);

// "1 track", "2 tracks".
std::string Counted(int64_t count, absl::string_view noun);

// On standard output.
void Print(absl::string_view text);

// Prints one printable line on standard error.
void Remark(absl::string_view line);

// The first four digits in a row: dates come as "1969", "1969-09-26" or "26/09/1969". 0 if none.
int YearOf(const std::string& date);

}  // namespace akin
