#pragma once

#include <cstdint>
#include <string>

namespace akin {

// The CUESHEET block of the FLAC stream at `offset` in `fd`, as the text of a cue sheet. Empty if
// there is none. FFmpeg's chapters would start each track at its pregap.
std::string ReadFlacCueBlock(int fd, int64_t offset, int rate_hz);

}  // namespace akin
