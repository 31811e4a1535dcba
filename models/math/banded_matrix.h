#pragma once

#include <span>
#include <vector>

#include "models/math/aligned.h"
#include "models/math/matrix.h"

namespace akin {

// A matrix whose columns are zero but for a stretch, which lies close to that of their neighbours:
// the bands of a spectrogram, or the phases of a resampler. Immutable, so thread-safe.
class BandedMatrix {
 public:
  // So many columns are worked out side by side.
  static constexpr size_t kTileCols = 16;

  struct Column {
    size_t first_row;
    std::vector<float> weights;
  };
  struct Tile {
    size_t first_row;
    // Row by row.
    AlignedVector<float> weights;
  };

  explicit BandedMatrix(std::span<const Column> columns);

  // Up to the last that has a weight.
  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }

  // Sets `out` to the rows of the product of `inputs` and this, back to back. The rows of `inputs`
  // may overlap, and their first rows() values must be finite.
  void Apply(MatrixView inputs, std::span<float> out) const;

 private:
  size_t rows_ = 0;
  size_t cols_;
  std::vector<Tile> tiles_;
};

}  // namespace akin
