#include "common/tokens.h"

#include <unistd.h>

#include <algorithm>
#include "absl/strings/escaping.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/files.h"
#include "common/text.h"

namespace akin {

absl::StatusOr<std::vector<std::string>> ParseTokens(absl::string_view text,
                                                     const std::string& source) {
  std::vector<std::string> tokens;
  for (const absl::string_view line :
       absl::StrSplit(PlainLines(text), '\n', absl::SkipWhitespace())) {
    const absl::string_view token = absl::StripAsciiWhitespace(line);
    if (token.front() == '#') continue;
    if (token.size() > 1024 || !std::ranges::all_of(token, absl::ascii_isgraph)) {
      return InvalidArgument(source, ": a token is one word of up to 1,024 ASCII characters");
    }
    tokens.emplace_back(token);
  }
  if (tokens.empty()) return InvalidArgument(source, " holds no token");
  return tokens;
}

absl::StatusOr<std::vector<std::string>> ReadTokens(const std::filesystem::path& file) {
  AKIN_ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(file));
  return ParseTokens(text, file);
}

std::string RandomHex(size_t byte_count) {
  std::string bytes(byte_count, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) std::abort();
  return absl::BytesToHexString(bytes);
}

}  // namespace akin
