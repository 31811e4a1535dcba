#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/features/wavelets.h"
#include "models/math/fft.h"

namespace akin {

// Of a signal that is mirrored at both ends. It is valid until this thread's next call.
std::span<const float> MirroredPart(std::span<const float> signal, ptrdiff_t begin, size_t length);

// The moduli |x * ψ| of a real signal for a list of wavelets, each at its own reduced rate.
//
// Transforms that fit the cache cost a quarter as much a sample as long ones. So the short wavelets
// are applied block by block, each to its own band of the spectrum, and the longer ones are left to
// a further stage that works on a low-passed, decimated copy. Immutable, so thread-safe.
class FilterCascade {
 public:
  // The input holds every 2^input_level-th sample. `wavelets` go from high to low.
  FilterCascade(int input_level, std::span<const Wavelet> wavelets);

  int output_level(size_t wavelet) const { return output_levels_[wavelet]; }

  // One signal a wavelet. They lie in `storage`, which only ever grows.
  std::vector<std::span<const float>> Apply(std::span<const float> signal,
                                            AlignedVector<float>& storage) const;

 private:
  // Adjacent bins that stay adjacent when the spectrum is folded for decimation.
  struct Run {
    size_t from_bin;
    size_t to_bin;
    bool adds;  // To what an earlier run has set.
    AlignedVector<float> weights;
  };
  struct Filter {
    int decimation;  // From the stage's rate, as a power of two.
    std::vector<Run> runs;
    bool is_low_pass = false;
  };
  struct Stage {
    size_t block;
    size_t margin;  // At each end of a block, spoilt by wrapping around.
    // Wavelets, and in every stage but the last, finally the low-pass that feeds the next.
    std::vector<Filter> filters;
  };

  static Filter Sample(const std::function<double(double)>& response, double lowest, double highest,
                       size_t block, int level, int decimation);
  // There is an output for each filter.
  static void ApplyStage(const Stage& stage, std::span<const float> signal,
                         std::span<const std::span<float>> outputs);

  std::vector<Stage> stages_;
  std::vector<int> output_levels_;
};

}  // namespace akin
