#include "models/mcrbm/extractor.h"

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
  AKIN_ASSIGN_OR_RETURN(Whitening whitening,
                        Whitening::FromProto(proto.whitening(), frames * mel.band_count));
  AKIN_ASSIGN_OR_RETURN(McRbm machine,
                        McRbm::FromProto(proto.weights(), whitening.projection.rows()));
  return McRbmExtractor(mel, frames, proto.block_hop_frames(), std::move(whitening),
                        std::move(machine));
}

std::vector<float> McRbmExtractor::Describe(std::span<const Matrix> spectrograms) const {
  Matrix blocks;
  for (const Matrix& spectrogram : spectrograms) {
    blocks.AppendRows(Blocks(spectrogram, block_frames_, hop_frames_));
  }
  McRbmUnits units;
  units.SumInputs(machine_, whitening_.ToColumns(blocks));
  units.Activate();
  std::vector<float> descriptor(dimensions());
  units.AddActivations(descriptor);
  Scale(1 / Sum(descriptor), descriptor);
  return descriptor;
}

}  // namespace akin
