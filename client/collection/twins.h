#pragma once

#include <map>
#include <string>

#include "akin/v1/akin.pb.h"

namespace akin {

// Notices when a scan adds a collection that the library has elsewhere, which may be a true copy,
// or the same music on a new drive or a renamed machine. Only the user can tell.
class TwinCollections {
 public:
  // `twin` has the audio of `added`. True only once, when there are first enough of one collection
  // to tell of it.
  bool Note(const v1::Source& added, const v1::Source& twin);
  // A line that names the command to run if it has moved; empty if there is nothing to tell.
  std::string Advice() const;

 private:
  struct Move {
    // Empty for this machine.
    std::string from_origin;
    std::string from;
    std::string to;

    auto operator<=>(const Move&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  std::map<Move, int64_t> counts_;
  bool has_seen_collection_ = false;
};

}  // namespace akin
