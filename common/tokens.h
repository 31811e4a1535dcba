#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/status.h"

namespace akin {

// One token a line, and at least one. Blank lines, outer spaces and lines that start with '#' do
// not count. A failure names `source`, and never quotes the text.
absl::StatusOr<std::vector<std::string>> ParseTokens(absl::string_view text,
                                                     const std::string& source);
absl::StatusOr<std::vector<std::string>> ReadTokens(const std::filesystem::path& file);

// Of so many bytes that nobody can guess.
std::string RandomHex(size_t byte_count);

}  // namespace akin
