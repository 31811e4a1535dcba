#pragma once

#include "common/cancellation.h"
#include "models/audio/file_tags.h"

namespace akin {

// Of a Matroska file that tags its song and its album at their own target levels, which FFmpeg
// mixes up and TagLib does not read. Empty for any other, and so for those that FFmpeg wrote.
FileTags ReadMatroskaLevels(int fd, const IsCancelled& is_cancelled);

}  // namespace akin
