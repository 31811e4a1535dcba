#include "models/mcrbm/mcrbm.h"

#include <algorithm>
#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kFactorsPerUnit = 4;

size_t WindowSize(Topography topography) { return topography == Topography::kTorus ? 9 : 7; }
size_t SideOf(size_t unit_count) { return std::llround(std::sqrt(unit_count)); }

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

// Triangular windows that sum to 1, and give every factor the same total weight.
Matrix InitialPooling(Topography topography, size_t unit_count) {
  std::vector<float> window = topography == Topography::kTorus
                                  ? std::vector<float>{1, 2, 1, 2, 4, 2, 1, 2, 1}
                                  : std::vector<float>{1, 2, 3, 4, 3, 2, 1};
  Scale(1.0F / 16, window);
  Matrix pooling(unit_count, window.size());
  AddToRows(window, 1, pooling);
  return pooling;
}

void FillRows(std::span<const float> values, size_t cols, Matrix& matrix) {
  matrix.Resize(values.size(), cols);
  for (size_t r = 0; r < values.size(); ++r) std::ranges::fill(matrix.row(r), values[r]);
}

void AddRowSums(const Matrix& matrix, float scale, std::span<float> sums) {
  for (size_t r = 0; r < matrix.rows(); ++r) sums[r] += scale * Sum(matrix.row(r));
}

}  // namespace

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

// The starting values are those of Ranzato's example configuration.
McRbm McRbm::Initial(const McRbmShape& shape, Random& random) {
  McRbm machine{
      .topography = shape.topography,
      .factor_filters = Matrix(kFactorsPerUnit * shape.covariance_count, shape.visible_count),
      .pooling = InitialPooling(shape.topography, shape.covariance_count),
      .pooled_factors = PooledFactors(shape.topography, shape.covariance_count),
      .covariance_bias = std::vector<float>(shape.covariance_count, 2),
      .mean_filters = Matrix(shape.mean_count, shape.visible_count),
      .mean_bias = std::vector<float>(shape.mean_count, -2),
      .visible_bias = std::vector<float>(shape.visible_count, 0)};
  random.FillNormal(0.02F, machine.factor_filters.values());
  random.FillNormal(0.05F, machine.mean_filters.values());
  return machine;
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

std::vector<std::span<float>> McRbm::Tables() {
  return {factor_filters.values(), pooling.values(), covariance_bias,
          mean_filters.values(),   mean_bias,        visible_bias};
}

AKIN_VECTOR_LOOPS void McRbmPass::Pool() {
  const size_t batch = factors_.cols();
  FillRows(machine_.covariance_bias, batch, covariance_units_);
  const size_t window = machine_.pooling.cols();
  for (size_t entry = 0; entry < machine_.pooled_factors.size(); ++entry) {
    const float weight = 0.5F * machine_.pooling.values()[entry];
    const float* factor = factors_.row(machine_.pooled_factors[entry]).data();
    float* unit = covariance_units_.row(entry / window).data();
#pragma omp simd
    for (size_t e = 0; e < batch; ++e) unit[e] -= weight * factor[e] * factor[e];
  }
}

AKIN_VECTOR_LOOPS void McRbmPass::GateFactors() {
  const size_t batch = factors_.cols();
  gated_factors_.Resize(factors_.rows(), batch);
  std::ranges::fill(gated_factors_.values(), 0);
  const size_t window = machine_.pooling.cols();
  for (size_t entry = 0; entry < machine_.pooled_factors.size(); ++entry) {
    const float weight = machine_.pooling.values()[entry];
    const float* unit = covariance_units_.row(entry / window).data();
    const float* factor = factors_.row(machine_.pooled_factors[entry]).data();
    float* gated = gated_factors_.row(machine_.pooled_factors[entry]).data();
#pragma omp simd
    for (size_t e = 0; e < batch; ++e) gated[e] += weight * unit[e] * factor[e];
  }
}

void McRbmPass::Run(const Matrix& visible, std::vector<float>* energies) {
  const size_t batch = visible.cols();
  visible_ = visible;
  std::vector<float> squares(batch);
  for (size_t r = 0; r < visible.rows(); ++r) AddSquares(visible.row(r), 1, squares);
  inverse_lengths_.resize(batch);
  for (size_t e = 0; e < batch; ++e) {
    inverse_lengths_[e] = 1 / std::sqrt(squares[e] / visible.rows() + 0.5F);
  }
  normalised_ = visible;
  for (size_t r = 0; r < visible.rows(); ++r) MultiplyBy(inverse_lengths_, normalised_.row(r));

  Multiply(Plain(machine_.factor_filters), Plain(normalised_), factors_);
  Pool();
  FillRows(machine_.mean_bias, batch, mean_units_);
  AddProduct(Plain(machine_.mean_filters), Plain(visible), 1, mean_units_.values());

  if (energies != nullptr) {
    energies->assign(batch, 0);
    for (const Matrix* units : {&covariance_units_, &mean_units_}) {
      for (size_t r = 0; r < units->rows(); ++r) AddSoftplus(units->row(r), *energies);
    }
    AddProduct(Plain(AsRow(machine_.visible_bias)), Plain(visible), 1, *energies);
    for (size_t e = 0; e < batch; ++e) (*energies)[e] = 0.5F * squares[e] - (*energies)[e];
  }
  Sigmoid(covariance_units_.values());
  Sigmoid(mean_units_.values());
}

void McRbmPass::AddActivations(std::span<float> sums) const {
  AddRowSums(covariance_units_, 1, sums);
  AddRowSums(mean_units_, 1, sums.subspan(covariance_units_.rows()));
}

// With u = v/l and g = Rᵀ t:  dF/dv = (g - u (u·g)/D)/l + v - b - Wᵀ h_m
void McRbmPass::VisibleGradient(Matrix& gradient) {
  GateFactors();
  Multiply(Transposed(machine_.factor_filters), Plain(gated_factors_), gradient);
  const size_t batch = gradient.cols();
  std::vector<float> along(batch);
  for (size_t r = 0; r < gradient.rows(); ++r) {
    for (size_t e = 0; e < batch; ++e) along[e] += normalised_(r, e) * gradient(r, e);
  }
  Scale(1.0F / gradient.rows(), along);
  for (size_t r = 0; r < gradient.rows(); ++r) {
    const float bias = machine_.visible_bias[r];
#pragma omp simd
    for (size_t e = 0; e < batch; ++e) {
      gradient(r, e) = (gradient(r, e) - normalised_(r, e) * along[e]) * inverse_lengths_[e] +
                       visible_(r, e) - bias;
    }
  }
  AddProduct(Transposed(machine_.mean_filters), Plain(mean_units_), -1, gradient.values());
}

void McRbmPass::AddWeightGradient(float sign, McRbm& gradient) {
  GateFactors();
  AddProduct(Plain(gated_factors_), Transposed(normalised_), sign,
             gradient.factor_filters.values());
  std::vector<float> squares(factors_.cols());
  for (size_t entry = 0; entry < machine_.pooled_factors.size(); ++entry) {
    std::ranges::fill(squares, 0);
    AddSquares(factors_.row(machine_.pooled_factors[entry]), 0.5F * sign, squares);
    gradient.pooling.values()[entry] +=
        Dot(squares, covariance_units_.row(entry / machine_.pooling.cols()));
  }
  AddRowSums(covariance_units_, -sign, gradient.covariance_bias);
  AddProduct(Plain(mean_units_), Transposed(visible_), -sign, gradient.mean_filters.values());
  AddRowSums(mean_units_, -sign, gradient.mean_bias);
  AddRowSums(visible_, -sign, gradient.visible_bias);
}

}  // namespace akin
