#pragma once

#include <filesystem>
#include <string>

#include "client/connection.h"
#include "client/uri.h"

namespace akin {

// What every command works with.
struct Client {
  Connection server;
  // This machine's name in the library.
  std::string origin;
  bool json = false;

  // `file` must be canonical.
  v1::Source SourceOf(const std::filesystem::path& file) const {
    v1::Source source;
    source.set_uri(FileUri(file));
    source.set_origin(origin);
    return source;
  }
};

}  // namespace akin
