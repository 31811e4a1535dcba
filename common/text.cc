#include "common/text.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <unicode/translit.h>
#include <unicode/ucnv.h>
#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace akin {
namespace {

icu::UnicodeString FromUtf8(absl::string_view bytes) {
  return icu::UnicodeString::fromUTF8({bytes.data(), static_cast<int32_t>(bytes.size())});
}

std::string ToUtf8(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

bool SteersTerminal(char16_t unit) {
  return u_charType(unit) == U_CONTROL_CHAR || (unit >= 0x2028 && unit <= 0x202E) ||
         (unit >= 0x2066 && unit <= 0x2069);
}

bool IsAscii(absl::string_view bytes) { return std::ranges::all_of(bytes, absl::ascii_isascii); }

// ICU's transliterator takes microseconds for a character, and a lock.
const std::string& AsTyped(UChar32 character) {
  thread_local std::map<UChar32, std::string> known;
  const auto [entry, is_new] = known.try_emplace(character);
  if (is_new) {
    UErrorCode error = U_ZERO_ERROR;
    static const icu::Transliterator* const kToAscii =
        icu::Transliterator::createInstance("Latin-ASCII", UTRANS_FORWARD, error);
    icu::UnicodeString text(character);
    kToAscii->transliterate(text);
    entry->second = absl::AsciiStrToLower(ToUtf8(text));
  }
  return entry->second;
}

}  // namespace

std::string ToValidUtf8(absl::string_view bytes) {
  return IsAscii(bytes) ? std::string(bytes) : ToUtf8(FromUtf8(bytes));
}

std::string CleanText(absl::string_view bytes, size_t max_bytes) {
  const icu::UnicodeString units = FromUtf8(bytes);
  int32_t first = 0;
  int32_t last = units.length();
  while (first < last && u_isUWhiteSpace(units[first]) != 0) ++first;
  while (first < last && u_isUWhiteSpace(units[last - 1]) != 0) --last;
  std::string text = ToUtf8(units.tempSubStringBetween(first, last));
  size_t end = std::min(text.size(), max_bytes);
  while (end < text.size() && U8_IS_TRAIL(text[end])) --end;
  text.resize(end);
  return text;
}

std::string PlainLines(absl::string_view bytes) {
  UErrorCode error = U_ZERO_ERROR;
  int32_t mark_bytes = 0;
  const char* form = ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(bytes.size()),
                                                 &mark_bytes, &error);
  bytes.remove_prefix(mark_bytes);
  // Invalid UTF-8 stays as it is, for the caller to name.
  const bool is_other_form = form != nullptr && absl::string_view(form) != "UTF-8";
  return absl::StrReplaceAll(is_other_form ? FromEncoding(bytes, form).value_or("") : bytes,
                             {{"\r\n", "\n"}, {"\r", "\n"}});
}

std::optional<std::string> FromEncoding(absl::string_view bytes, const std::string& encoding) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &error));
  if (U_FAILURE(error) != 0) return std::nullopt;
  return ToUtf8(icu::UnicodeString(bytes.data(), static_cast<int32_t>(bytes.size()),
                                   converter.getAlias(), error));
}

std::string Printable(absl::string_view bytes) {
  icu::UnicodeString text = FromUtf8(bytes);
  for (int32_t i = 0; i < text.length(); ++i) {
    if (SteersTerminal(text.charAt(i))) text.setCharAt(i, 0xFFFD);
  }
  return ToUtf8(text);
}

std::string FoldName(absl::string_view name) {
  UErrorCode error = U_ZERO_ERROR;
  const std::string folded =
      IsAscii(name) ? absl::AsciiStrToLower(name)
                    : ToUtf8(icu::Normalizer2::getNFKCCasefoldInstance(error)->normalize(
                          FromUtf8(name), error));
  return absl::StrJoin(absl::StrSplit(folded, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty()), " ");
}

std::string FoldArtist(absl::string_view artist) {
  const std::string folded = FoldName(artist);
  absl::string_view name = folded;
  if (!absl::ConsumeSuffix(&name, ", the")) absl::ConsumePrefix(&name, "the ");
  return std::string(name);
}

std::string FoldForSearch(absl::string_view text) {
  std::string folded = FoldName(text);
  if (IsAscii(folded)) return folded;
  const icu::UnicodeString units = FromUtf8(Decomposed(folded));
  std::string plain;
  for (int32_t i = 0; i < units.length(); i = units.moveIndex32(i, 1)) {
    const UChar32 character = units.char32At(i);
    const bool is_accent = character >= 0x300 && character <= 0x36F;
    if (!is_accent) plain += AsTyped(character);
  }
  // Hangul and voiced kana become whole again, so that no word matches half a character.
  return Composed(plain);
}

std::string FoldingVersion() { return U_ICU_VERSION; }

std::string WithoutPunctuation(absl::string_view text) {
  std::string kept;
  for (size_t next = 0; next < text.size();) {
    const size_t start = next;
    UChar32 character = 0;
    U8_NEXT_UNSAFE(text.data(), next, character);
    // The grave accent stands for an apostrophe.
    if (u_ispunct(character) == 0 && character != '`') kept.append(&text[start], next - start);
  }
  return kept;
}

std::string Composed(absl::string_view text) {
  UErrorCode error = U_ZERO_ERROR;
  return ToUtf8(icu::Normalizer2::getNFCInstance(error)->normalize(FromUtf8(text), error));
}

std::string Decomposed(absl::string_view text) {
  UErrorCode error = U_ZERO_ERROR;
  return ToUtf8(icu::Normalizer2::getNFDInstance(error)->normalize(FromUtf8(text), error));
}

size_t DisplayWidth(absl::string_view text) {
  const icu::UnicodeString units = FromUtf8(text);
  size_t width = 0;
  for (int32_t i = 0; i < units.length(); i = units.moveIndex32(i, 1)) {
    const UChar32 character = units.char32At(i);
    if (u_charType(character) == U_NON_SPACING_MARK) continue;
    const int32_t kind = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    width += kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

std::string FormatDuration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return absl::StrFormat("%d:%02d", whole / 60, whole % 60);
  return absl::StrFormat("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string Counted(int64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

void Print(absl::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void Remark(absl::string_view line) {
  std::fflush(stdout);
  absl::FPrintF(stderr, "%s\n", Printable(line));
}

int YearOf(const std::string& date) {
  for (size_t i = 0; i + 4 <= date.size(); ++i) {
    const std::string digits = date.substr(i, 4);
    int year = 0;
    if (std::ranges::all_of(digits, absl::ascii_isdigit) && absl::SimpleAtoi(digits, &year)) {
      return year;
    }
  }
  return 0;
}

}  // namespace akin
