#include "models/math/eigenvectors.h"

#include <Eigen/Eigenvalues>

#include "models/math/kernels.h"

namespace akin {

EigenSystem Eigenvectors(const Matrix& symmetric) {
  const size_t size = symmetric.rows();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXf::Map(symmetric.values().data(), size, size).cast<double>().eval());
  EigenSystem system{std::vector<float>(size), Matrix(size, size)};
  for (size_t rank = 0; rank < size; ++rank) {
    const size_t rising = size - 1 - rank;
    system.values[rank] = solver.eigenvalues()(rising);
    for (size_t i = 0; i < size; ++i) system.vectors(rank, i) = solver.eigenvectors()(i, rising);
  }
  return system;
}

Matrix MapEigenvalues(const Matrix& symmetric, const std::function<float(float)>& function) {
  const EigenSystem system = Eigenvectors(symmetric);
  Matrix scaled = system.vectors;
  for (size_t r = 0; r < scaled.rows(); ++r) Scale(function(system.values[r]), scaled.row(r));
  return Multiply(Transposed(system.vectors), Plain(scaled));
}

void CovarianceSum::Add(MatrixView rows) {
  if (rows.rows == 0) return;
  if (count_ == 0) {
    origin_ = ColumnMeans(rows);
    sums_.assign(rows.cols, 0);
    products_ = Matrix(rows.cols, rows.cols);
  }
  Matrix centred(rows);
  AddToRows(origin_, -1, centred);
  AddScaled(ColumnMeans(centred), rows.rows, sums_);
  AddProduct(Transposed(centred), Plain(centred), 1, products_.values());
  count_ += rows.rows;
}

std::vector<float> CovarianceSum::Mean() const {
  std::vector<float> mean = origin_;
  AddScaled(sums_, 1.0F / count_, mean);
  return mean;
}

Matrix CovarianceSum::Covariance() const {
  Matrix covariance = products_;
  AddProduct(Transposed(AsRow(sums_)), Plain(AsRow(sums_)), -1.0F / count_, covariance.values());
  Scale(1.0F / count_, covariance.values());
  return covariance;
}

}  // namespace akin
