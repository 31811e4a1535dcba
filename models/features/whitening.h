#pragma once

#include <vector>

#include "models/format/tensor.h"

namespace akin {
namespace v1 {
class Whitening;
}

// PCA whitening: the strongest principal components, each scaled to unit variance.
struct Whitening {
  std::vector<float> mean;
  Matrix projection;  // components x inputs

  static absl::StatusOr<Whitening> FromProto(const v1::Whitening& proto, size_t input_count);
  void ToProto(Precision precision, v1::Whitening& proto) const;

  // From examples x inputs to components x examples, the layout of the mcRBM.
  Matrix ToColumns(MatrixView examples) const;
};

}  // namespace akin
