#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "client/rpc/connection.h"
#include "common/uri.h"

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

// Calls `send` with runs of items that are well within the server's limits, even with long names.
template <typename Items, typename Send>
absl::Status InBatches(const Items& items, const Send& send) {
  constexpr size_t kBatchSize = 200;
  for (size_t first = 0; first < items.size(); first += kBatchSize) {
    AKIN_RETURN_IF_ERROR(
        send(std::span(items).subspan(first, std::min(kBatchSize, items.size() - first))));
  }
  return absl::OkStatus();
}

}  // namespace akin
