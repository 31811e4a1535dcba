#include "models/features/whitening.h"

#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {

absl::StatusOr<Whitening> Whitening::Fit(const CovarianceSum& data, size_t component_count) {
  const EigenSystem system = Eigenvectors(data.Covariance());
  if (component_count > system.values.size() ||
      !(system.values[component_count - 1] > 1e-6F * system.values.front())) {
    return FailedPrecondition("the audio is too little or too uniform to give ", component_count,
                              " principal components; add more music");
  }
  Whitening whitening{data.Mean(), Matrix(system.vectors.view().Rows(0, component_count))};
  for (size_t c = 0; c < component_count; ++c) {
    Scale(1 / std::sqrt(system.values[c]), whitening.projection.row(c));
  }
  return whitening;
}

absl::StatusOr<Whitening> Whitening::FromProto(const v1::Whitening& proto, size_t input_count) {
  Whitening whitening;
  AKIN_ASSIGN_OR_RETURN(whitening.mean, ReadRow(proto.mean(), input_count));
  AKIN_ASSIGN_OR_RETURN(whitening.projection,
                        ReadTensor(proto.projection(), kAnySize, input_count));
  return whitening;
}

void Whitening::ToProto(Precision precision, v1::Whitening& proto) const {
  WriteTensor(AsRow(mean), precision, *proto.mutable_mean());
  WriteTensor(projection, precision, *proto.mutable_projection());
}

Matrix Whitening::ToColumns(MatrixView examples) const {
  Matrix centred(examples);
  AddToRows(mean, -1, centred);
  return Multiply(Plain(projection), Transposed(centred));
}

}  // namespace akin
