#include "models/mcrbm/extractor.h"

#include <utility>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {

absl::StatusOr<McRbmExtractor> McRbmExtractor::FromProto(const v1::McRbmModel& proto) {
  AKIN_ASSIGN_OR_RETURN(const MelSettings mel, MelSettings::FromProto(proto.mel()));
  const size_t frames = proto.block_frames();
  if (frames == 0 || proto.block_hop_frames() == 0 ||
      ((frames - 1) * mel.hop_samples + mel.frame_samples) * kSampleRateHz >
          kMinSoundSamples * mel.sample_rate_hz) {
    return DataLoss("damaged model: impossible block settings");
  }
  AKIN_ASSIGN_OR_RETURN(const Whitening whitening,
                        Whitening::FromProto(proto.whitening(), frames * mel.band_count));
  AKIN_ASSIGN_OR_RETURN(McRbm machine,
                        McRbm::FromProto(proto.weights(), whitening.projection.rows()));
  return McRbmExtractor(mel, frames, proto.block_hop_frames(), whitening, std::move(machine));
}

McRbmExtractor::McRbmExtractor(const MelSettings& mel, size_t block_frames, size_t hop_frames,
                               const Whitening& whitening, McRbm machine)
    : mel_(mel),
      block_frames_(block_frames),
      hop_frames_(hop_frames),
      mean_block_(whitening.mean),
      projection_(whitening.projection),
      factor_filters_(std::exchange(machine.factor_filters, {})),
      mean_filters_(std::exchange(machine.mean_filters, {})),
      machine_(std::move(machine)) {}

std::vector<float> McRbmExtractor::Describe(std::span<const Matrix> spectrograms) const {
  Matrix blocks;
  for (const Matrix& spectrogram : spectrograms) {
    blocks.AppendRows(Blocks(spectrogram, block_frames_, hop_frames_));
  }
  AddToRows(mean_block_, -1, blocks);
  Matrix visible(projection_.units.size(), blocks.rows());
  AddProduct(projection_, FixedColumns(blocks), visible.values());
  McRbmUnits units;
  units.Begin(machine_, visible);
  units.factors = Matrix(factor_filters_.units.size(), blocks.rows());
  AddProduct(factor_filters_, FixedColumns(Transpose(units.normalised)), units.factors.values());
  AddProduct(mean_filters_, FixedColumns(Transpose(visible)), units.mean.values());
  units.Pool(machine_);
  units.Activate();
  std::vector<float> descriptor(dimensions());
  units.AddActivations(descriptor);
  Scale(1 / Sum(descriptor), descriptor);
  return descriptor;
}

}  // namespace akin
