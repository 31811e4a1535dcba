#pragma once

#include <span>
#include <vector>

#include "models/features/mel.h"
#include "models/features/whitening.h"
#include "models/math/fixed_point.h"
#include "models/mcrbm/mcrbm.h"
#include "models/sound/sound.h"

namespace akin {
namespace v1 {
class McRbmModel;
}

// The paper's block, section 3.2.
inline constexpr size_t kBlockFrames = 39;
// Our choice: precision is the same from 1 to 16.
inline constexpr size_t kBlockHopFrames = 8;

// From sound to the paper's descriptor, section 3.4. Immutable, so thread-safe.
class McRbmExtractor {
 public:
  static absl::StatusOr<McRbmExtractor> FromProto(const v1::McRbmModel& proto);

  size_t dimensions() const { return machine_.hidden_count(); }

  const MelSpectrogram& mel() const { return mel_; }

  // The probabilities of all hidden units, summed over the blocks and scaled to sum 1. At least one
  // spectrogram must hold a block, as those of a Sound do.
  std::vector<float> Describe(std::span<const Matrix> spectrograms) const;

 private:
  McRbmExtractor(const MelSettings& mel, size_t block_frames, size_t hop_frames,
                 const Whitening& whitening, McRbm machine);

  MelSpectrogram mel_;
  size_t block_frames_;
  size_t hop_frames_;
  std::vector<float> mean_block_;
  FixedRows projection_;
  FixedRows factor_filters_;
  FixedRows mean_filters_;
  // Without those filters.
  McRbm machine_;
};

}  // namespace akin
