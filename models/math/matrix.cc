#include "models/math/matrix.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "models/math/kernels.h"
#include "models/math/products.h"

namespace akin {
namespace {

void Gemm(const Operand& a, const Operand& b, float scale, float keep, std::span<float> out) {
  if (ColsOf(a) != RowsOf(b) || out.size() != RowsOf(a) * ColsOf(b)) std::abort();
  if (out.empty() || ColsOf(a) == 0) return;
#ifdef __x86_64__
  ProductByOneDnn(a, b, scale, keep, out);
#else
  ProductByEigen(a, b, scale, keep, out);
#endif
}

}  // namespace

Matrix::Matrix(MatrixView view) : cols_(view.cols) {
  values_.reserve(view.rows * view.cols);
  AppendRows(view);
}

void Matrix::Resize(size_t rows, size_t cols) {
  rows_ = rows;
  cols_ = cols;
  values_.resize(rows * cols);
}

void Matrix::AppendRow(std::span<const float> row) {
  if (rows_++ == 0) cols_ = row.size();
  values_.insert(values_.end(), row.begin(), row.end());
}

void Matrix::AppendRows(MatrixView rows) {
  for (size_t r = 0; r < rows.rows; ++r) AppendRow(rows.row(r));
}

void Multiply(Operand a, Operand b, Matrix& out) {
  out.Resize(RowsOf(a), ColsOf(b));
  Gemm(a, b, 1, 0, out.values());
}

Matrix Multiply(Operand a, Operand b) {
  Matrix out;
  Multiply(a, b, out);
  return out;
}

void AddProduct(Operand a, Operand b, float scale, std::span<float> out) {
  Gemm(a, b, scale, 1, out);
}

Matrix Transpose(MatrixView matrix) {
  Matrix out(matrix.cols, matrix.rows);
  for (size_t r = 0; r < matrix.rows; ++r) {
    for (size_t c = 0; c < matrix.cols; ++c) out(c, r) = matrix.row(r)[c];
  }
  return out;
}

std::vector<float> ColumnMeans(MatrixView matrix) {
  std::vector<float> means(matrix.cols);
  for (size_t r = 0; r < matrix.rows; ++r) AddScaled(matrix.row(r), 1.0F / matrix.rows, means);
  return means;
}

std::vector<float> ColumnDeviations(MatrixView matrix) {
  const std::vector<float> means = ColumnMeans(matrix);
  std::vector<float> squares(matrix.cols);
  std::vector<float> centred(matrix.cols);
  for (size_t r = 0; r < matrix.rows; ++r) {
    std::ranges::copy(matrix.row(r), centred.begin());
    AddScaled(means, -1, centred);
    AddSquares(centred, 1.0F / matrix.rows, squares);
  }
  for (float& square : squares) square = std::sqrt(square);
  return squares;
}

void AddToRows(std::span<const float> row, float scale, Matrix& matrix) {
  for (size_t r = 0; r < matrix.rows(); ++r) AddScaled(row, scale, matrix.row(r));
}

Matrix JoinRows(std::span<const Matrix> parts) {
  Matrix all;
  for (const Matrix& part : parts) all.AppendRows(part);
  return all;
}

}  // namespace akin
