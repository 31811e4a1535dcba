#include "models/neural/convolution.h"

#include <algorithm>
#include <cstring>

#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kRunRows = 240;

// Calls `visit(patch offset, input offset, count)`, in floats, for each stretch that a patch of
// the run shares with the input. The rest of a patch is padding.
template <typename Visit>
[[gnu::always_inline]] inline void ForEachStretch(const Convolution& convolution, Grid grid,
                                                  size_t channels, size_t first, size_t count,
                                                  const Visit& visit) {
  const Grid kernel = convolution.kernel;
  const Grid output = convolution.OutputGrid(grid);
  const size_t frames_before = (kernel.frames - 1) / 2;
  const size_t bands_before = kernel.bands == grid.bands ? 0 : (kernel.bands - 1) / 2;
  size_t window = first / output.places();
  size_t frame = first / output.bands % output.frames;
  size_t band = first % output.bands;
  for (size_t row = 0; row < count; ++row) {
    // In the padded input.
    const size_t top = frame * convolution.stride.frames;
    const size_t left = band * convolution.stride.bands;
    const size_t begin = std::max(left, bands_before);
    const size_t end = std::min(left + kernel.bands, bands_before + grid.bands);
    const size_t bottom = std::min(top + kernel.frames, frames_before + grid.frames);
    for (size_t t = std::max(top, frames_before); t < bottom; ++t) {
      visit(((row * kernel.frames + t - top) * kernel.bands + begin - left) * channels,
            ((window * grid.frames + t - frames_before) * grid.bands + begin - bands_before) *
                channels,
            (end - begin) * channels);
    }
    if (++band < output.bands) continue;
    band = 0;
    if (++frame < output.frames) continue;
    frame = 0;
    ++window;
  }
}

AKIN_VECTOR_LOOPS void GatherPatches(const Convolution& convolution, MatrixView inputs, Grid grid,
                                     size_t first, Matrix& patches) {
  std::ranges::fill(patches.values(), 0);
  float* const to = patches.values().data();
  ForEachStretch(convolution, grid, inputs.cols, first, patches.rows(),
                 [&](size_t patch, size_t input, size_t count) {
                   // The first layer's stretches are too short to pay for a call.
                   if (count >= 4 && count <= 8) {
                     std::memcpy(to + patch, inputs.data + input, 4 * sizeof(float));
                     std::memcpy(to + patch + count - 4, inputs.data + input + count - 4,
                                 4 * sizeof(float));
                   } else {
                     std::memcpy(to + patch, inputs.data + input, count * sizeof(float));
                   }
                 });
}

}  // namespace

Grid Convolution::OutputGrid(Grid input) const {
  return {(input.frames + stride.frames - 1) / stride.frames,
          kernel.bands == input.bands ? 1 : (input.bands + stride.bands - 1) / stride.bands};
}

void Convolution::Apply(MatrixView inputs, Grid grid, Matrix& outputs) const {
  outputs.Resize(inputs.rows / grid.places() * OutputGrid(grid).places(), channel_count());
  ForEachRun(inputs, grid, [&](size_t first, const Matrix& patches) {
    layer.Apply(patches, {outputs.row(first).data(), patches.rows() * outputs.cols()});
  });
}

void Convolution::ForEachRun(MatrixView inputs, Grid grid,
                             const std::function<void(size_t, Matrix&)>& visit) const {
  const size_t rows = inputs.rows / grid.places() * OutputGrid(grid).places();
  Matrix patches;
  for (size_t first = 0; first < rows; first += kRunRows) {
    patches.Resize(std::min(kRunRows, rows - first), layer.weights.cols());
    GatherPatches(*this, inputs, grid, first, patches);
    visit(first, patches);
  }
}

void Convolution::AddPatches(const Matrix& patches, size_t first, Grid grid, Matrix& inputs) const {
  ForEachStretch(*this, grid, inputs.cols(), first, patches.rows(),
                 [&](size_t patch, size_t input, size_t count) {
                   AddScaled(patches.values().subspan(patch, count), 1,
                             inputs.values().subspan(input, count));
                 });
}

}  // namespace akin
