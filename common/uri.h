#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace akin {

// Every byte but letters, digits and "/-._~" as %XX.
std::string PercentEncoded(const std::string& bytes);
std::string PercentDecoded(const std::string& text);

// "file://" and the percent-encoded bytes of an absolute path, so that any name survives.
std::string FileUri(const std::filesystem::path& path);

// Nothing for a URI that is not of a local file.
std::optional<std::filesystem::path> PathOfUri(const std::string& uri);

// The path of a local file, otherwise the URI.
std::string DisplayName(const std::string& uri);

}  // namespace akin
