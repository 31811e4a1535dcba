#include "models/mcrbm/mcrbm.h"

#include <algorithm>
#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

size_t WindowSize(Topography topography) { return topography == Topography::kTorus ? 9 : 7; }
size_t SideOf(size_t unit_count) { return std::llround(std::sqrt(unit_count)); }

void FillRows(std::span<const float> values, size_t cols, Matrix& matrix) {
  matrix.Resize(values.size(), cols);
  for (size_t r = 0; r < values.size(); ++r) std::ranges::fill(matrix.row(r), values[r]);
}

AKIN_VECTOR_LOOPS void PoolFactors(const McRbm& machine, const Matrix& factors, Matrix& units) {
  const size_t batch = factors.cols();
  FillRows(machine.covariance_bias, batch, units);
  const size_t window = machine.pooling.cols();
  for (size_t entry = 0; entry < machine.pooled_factors.size(); ++entry) {
    const float weight = 0.5F * machine.pooling.values()[entry];
    const float* factor = factors.row(machine.pooled_factors[entry]).data();
    float* unit = units.row(entry / window).data();
#pragma omp simd
    for (size_t e = 0; e < batch; ++e) unit[e] -= weight * factor[e] * factor[e];
  }
}

}  // namespace

std::vector<uint32_t> PooledFactors(Topography topography, size_t unit_count) {
  const size_t side = SideOf(unit_count);
  std::vector<uint32_t> factors;
  for (size_t unit = 0; unit < unit_count; ++unit) {
    for (size_t i = 0; i < WindowSize(topography); ++i) {
      if (topography == Topography::kRing) {
        factors.push_back((kFactorsPerUnit * unit + i) % (kFactorsPerUnit * unit_count));
      } else {
        const size_t row = (2 * (unit / side) + i / 3) % (2 * side);
        const size_t col = (2 * (unit % side) + i % 3) % (2 * side);
        factors.push_back(row * 2 * side + col);
      }
    }
  }
  return factors;
}

absl::Status McRbmShape::Validate() const {
  if (visible_count == 0 || mean_count == 0 || covariance_count < 4) {
    return InvalidArgument("an mcRBM needs a visible unit, a mean unit and four covariance units");
  }
  const size_t side = SideOf(covariance_count);
  if (topography == Topography::kTorus && side * side != covariance_count) {
    return InvalidArgument("a 2-D topography needs a square number of covariance units, not ",
                           covariance_count);
  }
  return absl::OkStatus();
}

absl::StatusOr<McRbm> McRbm::FromProto(const v1::McRbmWeights& proto, size_t visible_count) {
  McRbm m;
  m.topography =
      proto.topography() == v1::McRbmWeights::RING ? Topography::kRing : Topography::kTorus;
  AKIN_ASSIGN_OR_RETURN(m.pooling, ReadTensor(proto.pooling(), kAnySize, WindowSize(m.topography)));
  const size_t units = m.pooling.rows();
  AKIN_ASSIGN_OR_RETURN(m.factor_filters,
                        ReadTensor(proto.factor_filters(), kFactorsPerUnit * units, visible_count));
  AKIN_ASSIGN_OR_RETURN(m.covariance_bias, ReadRow(proto.covariance_bias(), units));
  AKIN_ASSIGN_OR_RETURN(m.mean_filters, ReadTensor(proto.mean_filters(), kAnySize, visible_count));
  AKIN_ASSIGN_OR_RETURN(m.mean_bias, ReadRow(proto.mean_bias(), m.mean_filters.rows()));
  AKIN_ASSIGN_OR_RETURN(m.visible_bias, ReadRow(proto.visible_bias(), visible_count));
  if (const absl::Status shape =
          McRbmShape{visible_count, units, m.mean_bias.size(), m.topography}.Validate();
      !shape.ok()) {
    return DataLoss("damaged model: ", shape.message());
  }
  m.pooled_factors = PooledFactors(m.topography, units);
  return m;
}

void McRbm::ToProto(Precision precision, v1::McRbmWeights& proto) const {
  proto.set_topography(topography == Topography::kRing ? v1::McRbmWeights::RING
                                                       : v1::McRbmWeights::TORUS);
  WriteTensor(factor_filters, precision, *proto.mutable_factor_filters());
  WriteTensor(pooling, precision, *proto.mutable_pooling());
  WriteTensor(AsRow(covariance_bias), precision, *proto.mutable_covariance_bias());
  WriteTensor(mean_filters, precision, *proto.mutable_mean_filters());
  WriteTensor(AsRow(mean_bias), precision, *proto.mutable_mean_bias());
  WriteTensor(AsRow(visible_bias), precision, *proto.mutable_visible_bias());
}

void McRbmUnits::Begin(const McRbm& machine, const Matrix& visible) {
  const size_t batch = visible.cols();
  squared_lengths.assign(batch, 0);
  for (size_t r = 0; r < visible.rows(); ++r) AddSquares(visible.row(r), 1, squared_lengths);
  inverse_lengths.resize(batch);
  for (size_t e = 0; e < batch; ++e) {
    inverse_lengths[e] = 1 / std::sqrt(squared_lengths[e] / visible.rows() + 0.5F);
  }
  normalised = visible;
  for (size_t r = 0; r < visible.rows(); ++r) MultiplyBy(inverse_lengths, normalised.row(r));
  FillRows(machine.mean_bias, batch, mean);
}

void McRbmUnits::Pool(const McRbm& machine) { PoolFactors(machine, factors, covariance); }

void McRbmUnits::SumInputs(const McRbm& machine, const Matrix& visible) {
  Begin(machine, visible);
  Multiply(Plain(machine.factor_filters), Plain(normalised), factors);
  AddProduct(Plain(machine.mean_filters), Plain(visible), 1, mean.values());
  Pool(machine);
}

void McRbmUnits::Activate() {
  Sigmoid(covariance.values());
  Sigmoid(mean.values());
}

void McRbmUnits::AddActivations(std::span<float> sums) const {
  size_t unit = 0;
  for (const Matrix* units : {&covariance, &mean}) {
    for (size_t r = 0; r < units->rows(); ++r) sums[unit++] += Sum(units->row(r));
  }
}

}  // namespace akin
