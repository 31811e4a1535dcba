#pragma once

// Include before Highway's own headers. It leaves out the instruction sets that gain nothing over
// their neighbours, and Arm's scalable vectors, which have no size and so cannot be kept in arrays.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
