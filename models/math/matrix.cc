#include "models/math/matrix.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <oneapi/dnnl/dnnl.h>

#include "models/math/kernels.h"

// From the OpenMP runtime that oneDNN uses. The setting belongs to the calling thread.
extern "C" void omp_set_num_threads(int);

namespace akin {
namespace {

size_t RowsOf(const Operand& x) { return x.transposed ? x.view.cols : x.view.rows; }
size_t ColsOf(const Operand& x) { return x.transposed ? x.view.rows : x.view.cols; }

void GemmInOnePiece(const Operand& a, const Operand& b, float scale, float keep,
                    std::span<float> out) {
  if (ColsOf(a) != RowsOf(b) || out.size() != RowsOf(a) * ColsOf(b)) std::abort();
  if (out.empty() || ColsOf(a) == 0) return;
  // Callers divide work among their own threads; a nested pool would only fight them.
  omp_set_num_threads(1);
  const dnnl_status_t status = dnnl_sgemm(
      a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', RowsOf(a), ColsOf(b), ColsOf(a), scale,
      a.view.data, a.view.stride, b.view.data, b.view.stride, keep, out.data(), ColsOf(b));
  if (status != dnnl_success) std::abort();
}

// oneDNN reads an untransposed `b` where it lies. Rows that are a multiple of 2 KiB apart then
// evict each other from the cache, which halves its speed, so those go through a padded copy.
void Gemm(const Operand& a, const Operand& b, float scale, float keep, std::span<float> out) {
  constexpr size_t kBandRows = 256;
  if (a.transposed || b.transposed || b.view.stride % 512 != 0 || b.view.rows <= kBandRows ||
      a.view.cols != b.view.rows) {
    return GemmInOnePiece(a, b, scale, keep, out);
  }
  thread_local Matrix band;
  band.Resize(kBandRows, b.view.cols + 16);
  for (size_t first = 0; first < b.view.rows; first += kBandRows) {
    const size_t count = std::min(kBandRows, b.view.rows - first);
    for (size_t r = 0; r < count; ++r)
      std::ranges::copy(b.view.row(first + r), band.row(r).begin());
    GemmInOnePiece(Plain(a.view.Cols(first, first + count)),
                   Plain(band.view().Rows(0, count).Cols(0, b.view.cols)), scale,
                   first == 0 ? keep : 1, out);
  }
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
