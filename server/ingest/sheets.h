#pragma once

#include "common/cue_sheet.h"
#include "models/sound/sound.h"

// Whether a cue sheet that was only found beside a file, or in it, is about that file.

namespace akin {

// `was_cut`: the library has had cuts of this file, so audio that ends early may be half written.
// Fails with the reason why the cuts are of other audio.
absl::Status CheckDescribes(const std::vector<Cut>& cuts, const SourceInfo& info, bool was_cut);

// None unless the file has a sheet of two tracks or more. Fails as that does, and with its fault.
absl::StatusOr<std::vector<Cut>> EmbeddedCuts(const SourceInfo& info, bool was_cut);

}  // namespace akin
