#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace akin {

// Matrices are row-major floats without padding. Unless a signature says otherwise, a row is one
// example (a frame, a block, a track) and a column is one feature.

// Borrowed, read-only. `stride` is the distance in floats between the starts of rows.
struct MatrixView {
  const float* data;
  size_t rows;
  size_t cols;
  size_t stride;

  std::span<const float> row(size_t r) const { return {data + r * stride, cols}; }
  MatrixView Rows(size_t begin, size_t end) const {
    return {data + begin * stride, end - begin, cols, stride};
  }
  MatrixView Cols(size_t begin, size_t end) const {
    return {data + begin, rows, end - begin, stride};
  }
};

class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t cols, float value = 0)
      : rows_(rows), cols_(cols), values_(rows * cols, value) {}
  explicit Matrix(MatrixView view);

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }
  std::span<float> row(size_t r) { return {values_.data() + r * cols_, cols_}; }
  std::span<const float> row(size_t r) const { return {values_.data() + r * cols_, cols_}; }
  float& operator()(size_t r, size_t c) { return values_[r * cols_ + c]; }
  float operator()(size_t r, size_t c) const { return values_[r * cols_ + c]; }

  // NOLINTNEXTLINE(google-explicit-constructor): converts as std::string does to a view.
  operator MatrixView() const { return view(); }
  MatrixView view() const { return {values_.data(), rows_, cols_, cols_}; }

  // Reuses the storage. Only under the same width do the rows that remain keep their values.
  void Resize(size_t rows, size_t cols);
  // The first row appended sets the width.
  void AppendRow(std::span<const float> row);
  void AppendRows(MatrixView rows);

 private:
  size_t rows_ = 0;
  size_t cols_ = 0;
  std::vector<float> values_;
};

inline MatrixView AsRow(std::span<const float> values) {
  return {values.data(), 1, values.size(), values.size()};
}

// An operand of a product, taken as stored or transposed.
struct Operand {
  MatrixView view;
  bool transposed = false;
};
inline Operand Plain(MatrixView view) { return {view, false}; }
inline Operand Transposed(MatrixView view) { return {view, true}; }

// out = a b, on the calling thread. `out` is resized and must not overlap an operand.
void Multiply(Operand a, Operand b, Matrix& out);
Matrix Multiply(Operand a, Operand b);
// out += scale a b, where `out` holds the product's rows back to back.
void AddProduct(Operand a, Operand b, float scale, std::span<float> out);

Matrix Transpose(MatrixView matrix);
std::vector<float> ColumnMeans(MatrixView matrix);
// Population form.
std::vector<float> ColumnDeviations(MatrixView matrix);
// Adds scale × `row` to every row.
void AddToRows(std::span<const float> row, float scale, Matrix& matrix);

// The rows of all parts, in turn.
Matrix JoinRows(std::span<const Matrix> parts);

}  // namespace akin
