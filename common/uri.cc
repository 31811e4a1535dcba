#include "common/uri.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

namespace akin {
namespace {

constexpr absl::string_view kScheme = "file://";

}  // namespace

std::string FileUri(const std::filesystem::path& path) {
  return std::string(kScheme) + PercentEncoded(path);
}

std::string PercentEncoded(const std::string& bytes) {
  std::string uri;
  for (const char byte : bytes) {
    if (absl::ascii_isalnum(byte) || absl::StrContains("/-._~", byte)) {
      uri += byte;
    } else {
      absl::StrAppendFormat(&uri, "%%%02X", static_cast<unsigned char>(byte));
    }
  }
  return uri;
}

std::string PercentDecoded(const std::string& text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) &&
        absl::ascii_isxdigit(text[i + 2])) {
      bytes += static_cast<char>(std::stoi(text.substr(i + 1, 2), nullptr, 16));
      i += 2;
    } else {
      bytes += text[i];
    }
  }
  return bytes;
}

std::optional<std::filesystem::path> PathOfUri(const std::string& uri) {
  if (!uri.starts_with("file:///")) return std::nullopt;
  const std::string path = PercentDecoded(uri.substr(kScheme.size()));
  if (absl::StrContains(path, '\0')) return std::nullopt;
  return path;
}

std::string DisplayName(const std::string& uri) { return PathOfUri(uri).value_or(uri).string(); }

}  // namespace akin
