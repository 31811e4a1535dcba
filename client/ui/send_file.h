#pragma once

#include "common/http/http_call.h"

namespace akin {

// Its media type, by its name.
std::string TypeOfFile(const std::filesystem::path& name);

// All of it, or the one range of bytes that the request asks for. It has answered unless it fails.
absl::Status SendFile(HttpCall& call, const UniqueFd& file, const std::string& type);

}  // namespace akin
