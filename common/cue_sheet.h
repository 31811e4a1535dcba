#pragma once

#include <string>
#include <vector>

#include "common/attributes.h"
#include "common/status.h"
#include "common/time_range.h"

namespace akin {

// One track of a file that holds several.
struct Cut {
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
};

// Case, quoting, indentation, line ends and unknown commands do not matter. Tags are read as UTF-8.
CueSheet ParseCueSheet(absl::string_view bytes);

}  // namespace akin
