#pragma once

#include "akin/v1/akin.pb.h"
#include "server/library/listening.h"

namespace akin {

// Of an upload that `analyser`, which has this role, has heard. The last two are of its header.
v1::Description DescriptionOf(const Analyser& analyser, const Heard& heard, Role role,
                              const v1::Source& source, const v1::TimeRange& range);

}  // namespace akin
