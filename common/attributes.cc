#include "common/attributes.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "common/text.h"

namespace akin {

Value Value::OfNumber(const Attribute& attribute, double number) {
  return number >= attribute.least && number <= attribute.most ? Value{"", number} : Value();
}

Value Value::OfTag(const Attribute& attribute, const std::string& bytes) {
  if (!attribute.is_number()) return OfName(CleanText(bytes, kMaxTagBytes));
  if (bytes.empty()) return {};
  // A date holds a year, and "3/12" is track 3.
  return OfNumber(attribute, &attribute == &kYear ? YearOf(bytes) : std::atoi(bytes.c_str()));
}

std::string Value::ToString() const { return number ? absl::StrCat(*number) : text; }

}  // namespace akin
