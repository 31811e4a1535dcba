#pragma once

#include <string>

#include "models/embedding/encoder.h"
#include "models/math/random.h"

namespace akin {

// Convolutions as CHANNELS:KERNEL/STRIDE, each size as FRAMESxBANDS, with "p" after one that is
// pooled; and then the sizes of the dense layers, of which the last is the linear bottleneck.
inline constexpr char kDefaultLayers[] =
    "16:5x5/2x2,48:3x3/2x2,64:3x3/2x2,96:3x3/1x2p,256:1x6/1x1,256:3x1/1x1,256:3x1/1x1,256:3x1/1x1p,"
    "512,256";

// With random weights, and bands that are not yet scaled. INVALID_ARGUMENT for impossible layers.
absl::StatusOr<Encoder> FreshEncoder(const std::string& layers, Random& random);

}  // namespace akin
