#pragma once

#include <map>
#include <string>
#include <string_view>

namespace akin {

// The table of calls in OpenAPI 3.0, with the comments of akin.proto.
const std::string& OpenApiDocument();

// Has "akin.desc": that file as protoc describes it, which alone keeps its comments. It is built in
// by cmake/embed.cmake.
const std::map<std::string, std::string_view>& ApiFiles();

}  // namespace akin
