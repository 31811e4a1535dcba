#pragma once

#include <vector>

#include "common/status.h"
#include "models/math/matrix.h"

namespace akin {
namespace v1 {
class Tensor;
}

enum class Precision { kHalf, kSingle };

void WriteTensor(MatrixView matrix, Precision precision, v1::Tensor& tensor);

inline constexpr size_t kAnySize = 0;

// DATA_LOSS unless the tensor is finite, not empty, and of the given shape.
absl::StatusOr<Matrix> ReadTensor(const v1::Tensor& tensor, size_t rows, size_t cols);
absl::StatusOr<std::vector<float>> ReadRow(const v1::Tensor& tensor, size_t size);

}  // namespace akin
