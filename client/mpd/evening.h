#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "akin/v1/akin.pb.h"
#include "common/status.h"

namespace akin {

// What `akin mpd` remembers of the listening so far. Tracks are named by their ids, oldest first.
struct Evening {
  // An entry that akin has put into the queue. It removes no other.
  struct Queued {
    int64_t track_id = 0;
    std::string uri;
    unsigned id = 0;
    // Finds it again after MPD has restarted, which changes the ids.
    size_t position = 0;
    bool has_played = false;
    // Chosen before the user changed course, and to be replaced.
    bool is_stale = false;
  };

  // One that cannot be read is as good as a new one.
  static Evening Load(const std::filesystem::path& file);
  std::string ToText() const;

  // As played or queued just now.
  void Note(int64_t track_id);

  // The user's latest own choice, which all that follows stays near.
  v1::Seed anchor;
  // The last of akin's that was heard through; 0 for none.
  int64_t heard_through = 0;
  std::vector<int64_t> skipped;
  // None of these is chosen again.
  std::vector<int64_t> history;
  std::vector<Queued> queued;
  std::string current_uri;
};

}  // namespace akin
