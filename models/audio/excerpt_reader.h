#pragma once

#include <vector>

#include "models/audio/sample_reader.h"

namespace akin {

// Chooses and decodes what a model hears of a stretch. Stretches asked for in rising order cost a
// few passes over the file in all, however many they are.
class ExcerptReader {
 public:
  // `source` must outlive the reader, and `excerpting` must be valid.
  ExcerptReader(const PacketSource& source, const Excerpting& excerpting);

  // `stretch` may reach past the end of the file, which is at `file_end`.
  absl::StatusOr<Sound> Read(SampleRange stretch, int64_t file_end);

 private:
  using Excerpts = std::vector<std::vector<float>>;

  // The stretch without the silence at its ends.
  absl::StatusOr<SampleRange> FindBounds(SampleRange stretch);
  // The parts of the stretch between its silences, found by decoding all of it.
  absl::StatusOr<std::vector<SampleRange>> MapSound(SampleRange stretch);
  absl::StatusOr<Excerpts> ReadSpread(const std::vector<SampleRange>& sounding);
  absl::Status Append(SampleRange range, std::vector<float>& samples);

  const int64_t excerpt_count_;
  const int64_t excerpt_stride_;
  const int64_t excerpt_samples_;
  const int64_t whole_samples_;
  const bool can_skip_;
  const std::string audio_name_;
  // The scout looks ahead for silence, so that the reader seldom has to turn back.
  SampleReader scout_;
  SampleReader reader_;
};

}  // namespace akin
