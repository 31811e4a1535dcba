#include "models/format/tensor.h"

#include <cstring>

#include "akin/v1/model.pb.h"
#include "models/math/half.h"
#include "models/math/kernels.h"

namespace akin {

void WriteTensor(MatrixView matrix, Precision precision, v1::Tensor& tensor) {
  const Matrix packed(matrix);
  tensor.set_rows(packed.rows());
  tensor.set_cols(packed.cols());
  if (precision == Precision::kHalf) {
    tensor.set_float16(EncodeHalves(packed.values()));
  } else {
    tensor.set_float32(packed.values().data(), packed.values().size_bytes());
  }
}

absl::StatusOr<Matrix> ReadTensor(const v1::Tensor& tensor, size_t rows, size_t cols) {
  const size_t count = size_t{tensor.rows()} * tensor.cols();
  const std::string& bytes = tensor.has_float16() ? tensor.float16() : tensor.float32();
  if (count == 0 || count > bytes.size() ||
      bytes.size() != count * (tensor.has_float16() ? 2 : 4) ||
      (rows != kAnySize && tensor.rows() != rows) || (cols != kAnySize && tensor.cols() != cols)) {
    return DataLoss("damaged model: a table of weights has the wrong size");
  }
  Matrix matrix(tensor.rows(), tensor.cols());
  if (tensor.has_float16()) {
    std::ranges::copy(DecodeHalves(bytes), matrix.values().begin());
  } else {
    std::memcpy(matrix.values().data(), bytes.data(), bytes.size());
  }
  if (!AllFinite(matrix.values())) return DataLoss("damaged model: a weight is not finite");
  return matrix;
}

absl::StatusOr<std::vector<float>> ReadRow(const v1::Tensor& tensor, size_t size) {
  AKIN_ASSIGN_OR_RETURN(const Matrix matrix, ReadTensor(tensor, 1, size));
  return std::vector<float>(matrix.values().begin(), matrix.values().end());
}

}  // namespace akin
