#pragma once

#include "common/cancellation.h"
#include "models/audio/file_tags.h"

namespace akin {

// The tags that TagLib finds in a file of the kind that `extension` names, such as "mp3". It reads
// nothing but `fd`. Where a file has several kinds, each key comes from the first that has it: the
// format's own, then ID3v2, APE, RIFF INFO and ID3v1. Empty if TagLib cannot read the file.
FileTags ReadWithTagLib(int fd, const std::string& extension, const IsCancelled& is_cancelled);

}  // namespace akin
