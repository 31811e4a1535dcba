#pragma once

#include <cstdint>
#include <span>

namespace akin {

// Into rising order, by vector code, which is many times as fast as std::sort.
void SortNumbers(std::span<uint64_t> numbers);

}  // namespace akin
