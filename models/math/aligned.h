#pragma once

#include <cstddef>
#include <new>
#include <span>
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

// Starts on a cache line, as the widest vector loads prefer.
template <typename T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

// Starts to fetch values that are soon needed.
template <typename T, size_t kExtent>
void Prefetch(std::span<T, kExtent> values) {
  const std::span<const std::byte> bytes = std::as_bytes(values);
  for (size_t at = 0; at < bytes.size(); at += 64) __builtin_prefetch(&bytes[at]);
}

}  // namespace akin
