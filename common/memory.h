#pragma once

#include <malloc.h>

namespace akin {

// For a program that works on one file or batch after another: it keeps freed megabytes for the
// next, where glibc would hand them back and pay a page fault for every 4 KiB.
inline void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 48 << 20);
}

}  // namespace akin
