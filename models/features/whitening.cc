#include "models/features/whitening.h"

#include "akin/v1/model.pb.h"

namespace akin {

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
