#include "models/training/corpus/feature_store.h"

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {

absl::StatusOr<FeatureStore> FeatureStore::Create(const std::filesystem::path& folder) {
  AKIN_ASSIGN_OR_RETURN(UniqueFd file, CreateUnlinkedFile(folder));
  return FeatureStore(std::move(file));
}

FeatureStore::Handle FeatureStore::Add(const v1::Tensor& halves) {
  const Handle handle{size_bytes_, halves.rows(), halves.cols()};
  written_.Update(WriteAll(file_.get(), halves.float16()));
  size_bytes_ += halves.float16().size();
  return handle;
}

absl::Status FeatureStore::Finish() {
  AKIN_RETURN_IF_ERROR(WithContext(written_, "storing features"));
  AKIN_ASSIGN_OR_RETURN(mapped_, MapFile(file_.get(), size_bytes_));
  return absl::OkStatus();
}

void FeatureStore::Read(const Handle& matrix, size_t row, std::span<float> out) const {
  WidenHalves(mapped_.get() + matrix.offset_bytes + 2 * row * matrix.cols, out);
}

Matrix FeatureStore::Read(const Handle& matrix) const {
  Matrix values(matrix.rows, matrix.cols);
  Read(matrix, 0, values.values());
  return values;
}

}  // namespace akin
