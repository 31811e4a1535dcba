#pragma once

#include <functional>
#include <vector>

#include "models/math/matrix.h"

namespace akin {

// Eigenvalues in falling order, and the unit eigenvector of each as a row.
struct EigenSystem {
  std::vector<float> values;
  Matrix vectors;
};

// Of a symmetric matrix.
EigenSystem Eigenvectors(const Matrix& symmetric);

// A function of a symmetric matrix, such as its inverse or its logarithm.
Matrix MapEigenvalues(const Matrix& symmetric, const std::function<float(float)>& function);

// Sums a covariance over batches of rows. Rows are taken relative to the first batch's mean, which
// keeps the float sums accurate.
class CovarianceSum {
 public:
  void Add(MatrixView rows);

  std::vector<float> Mean() const;
  // Population form. Needs at least one row.
  Matrix Covariance() const;

 private:
  size_t count_ = 0;
  std::vector<float> origin_;
  std::vector<float> sums_;
  Matrix products_;
};

}  // namespace akin
