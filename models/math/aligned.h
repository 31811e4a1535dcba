#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace akin {

template <typename T>
struct AlignedAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  AlignedAllocator() = default;
  template <typename U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}
  T* allocate(size_t count) { return static_cast<T*>(operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* values, size_t /*count*/) { operator delete(values, kAlignment); }
  bool operator==(const AlignedAllocator&) const = default;
};

// Starts on a cache line, as FFmpeg's transforms require and the widest vector loads prefer.
template <typename T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace akin
