#include "common/attributes.h"

#include <cmath>
#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/musical_key.h"
#include "common/names.h"
#include "common/text.h"

namespace akin {
namespace {

// ASCII's unit separator. Databases depend on it.
constexpr char kPackingMark[] = "\x1F";

std::string CleanName(const std::string& bytes) {
  return CleanText(absl::StrReplaceAll(bytes, {{kPackingMark, " "}}), kMaxTagBytes);
}

// Many countries' taggers and spreadsheets write a decimal comma.
std::string WithDecimalPoint(const std::string& text) {
  return absl::StrReplaceAll(text, {{",", "."}});
}

}  // namespace

absl::StatusOr<const Attribute*> FindAttribute(const std::string& name) {
  std::vector<std::string> names;
  for (const Attribute& attribute : kAttributes) {
    for (const char* own : {attribute.name, attribute.label}) {
      if (ComparableName(own) == ComparableName(name)) return &attribute;
    }
    names.emplace_back(attribute.name);
  }
  return InvalidArgument("\"", CleanText(name, 100), "\" is none of ", absl::StrJoin(names, ", "));
}

Value Value::OfNumber(const Attribute& attribute, double number) {
  return number >= attribute.least && number <= attribute.most ? Value{"", number} : Value();
}

Value Value::OfTag(const Attribute& attribute, const std::string& bytes) {
  if (bytes.empty()) return {};
  if (attribute.type == Attribute::kKey) {
    const std::optional<MusicalKey> key = MusicalKey::Parse(bytes);
    return key ? OfName(key->Name()) : Value();
  }
  if (!attribute.is_number()) return OfName(CleanName(bytes));
  // A date holds a year, and "3/12" is track 3.
  if (&attribute == &kYear) return OfNumber(attribute, YearOf(bytes));
  const double number = std::strtod(WithDecimalPoint(bytes).c_str(), nullptr);
  return OfNumber(attribute, attribute.type == Attribute::kInteger
                                 ? std::floor(number)
                                 : std::round(100 * number) / 100);
}

absl::StatusOr<Value> Value::Parse(const Attribute& attribute, const std::string& text) {
  if (text.size() > kMaxTagBytes) {
    return InvalidArgument("the ", attribute.name, " has ", text.size(), " bytes; the limit is ",
                           kMaxTagBytes);
  }
  if (CleanName(text).empty()) return Value();
  if (!attribute.is_number()) {
    if (Value value = OfTag(attribute, text); value.is_known()) return value;
    return InvalidArgument("the key \"", text, "\" is not like Am, 8A or Eb major");
  }
  double number = 0;
  if (absl::SimpleAtod(WithDecimalPoint(text), &number) && number >= 0 &&
      number <= attribute.most &&
      (attribute.type != Attribute::kInteger || number == std::floor(number))) {
    return OfNumber(attribute, number);
  }
  return InvalidArgument("the ", attribute.name, " must be from 0 to ", attribute.most, ", not ",
                         text);
}

std::string Value::ToString() const { return number ? absl::StrCat(*number) : text; }

std::vector<std::string> Value::Names() const {
  if (!listed.empty()) return listed;
  std::vector<std::string> names;
  const std::string parted = absl::StrReplaceAll(text, {{" / ", ";"}});
  for (const absl::string_view name : absl::StrSplit(parted, ';', absl::SkipWhitespace()))
    names.emplace_back(absl::StripAsciiWhitespace(name));
  return names;
}

void Value::SetNames(const std::vector<std::string>& names) {
  std::vector<std::string> clean;
  size_t bytes = 0;
  for (const std::string& name : names) {
    if (std::string each = CleanName(name); !each.empty() && (bytes += each.size()) <= kMaxTagBytes)
      clean.push_back(std::move(each));
  }
  listed.clear();
  if (!text.empty() && clean != Names()) listed = std::move(clean);
}

std::string Value::Packed() const {
  std::string packed = ToString();
  for (const std::string& name : listed) absl::StrAppend(&packed, kPackingMark, name);
  return packed;
}

Value Value::OfPacked(absl::string_view packed) {
  const size_t end = packed.find(kPackingMark);
  Value value = OfName(std::string(packed.substr(0, end)));
  if (end != absl::string_view::npos)
    value.listed = absl::StrSplit(packed.substr(end + 1), kPackingMark);
  return value;
}

}  // namespace akin
