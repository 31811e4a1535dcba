#pragma once

#include <map>
#include <string>
#include <string_view>

namespace akin {

// The files of client/ui/page by name, built in by cmake/embed.cmake.
const std::map<std::string, std::string_view>& PageFiles();

}  // namespace akin
