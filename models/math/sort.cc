#include "models/math/sort.h"

#include <hwy/contrib/sort/vqsort.h>

namespace akin {

void SortNumbers(std::span<uint64_t> numbers) {
  hwy::Sorter()(numbers.data(), numbers.size(), hwy::SortAscending());
}

}  // namespace akin
