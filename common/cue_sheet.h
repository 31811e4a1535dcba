#pragma once

#include <string>
#include <vector>

#include "common/attributes.h"
#include "common/status.h"
#include "common/time_range.h"

namespace akin {

// One track of a file that holds several.
struct Cut {
  // From 1.
  int number = 0;
  TimeRange range;
  // In place of the file's own.
  TagEdits tags;
};

struct CueSheet {
  struct File {
    std::string name;  // The sheet's own bytes.
    // The audio tracks that start in it, each running to the start of the next.
    std::vector<Cut> cuts;
  };
  std::vector<File> files;
  // The first fault, with its line. The names of the files still hold then, but not their cuts.
  absl::Status fault;
  // Some names or tags are in another encoding. Those tags are left out.
  bool has_unreadable_text = false;
};

inline constexpr size_t kMaxCueSheetBytes = 1 << 20;

// Case, quoting, indentation, line ends and unknown commands do not matter. The text is UTF-8, or
// any form of Unicode with a byte order mark.
CueSheet ParseCueSheet(absl::string_view bytes);

}  // namespace akin
