#pragma once

#include <vector>

#include "models/audio/sample_reader.h"

namespace akin {

// Chooses and decodes what the models hear of a stretch: all of a short one, and six excerpts of
// ten seconds spread over the sounding part of a long one. Stretches asked for in rising order cost
// a few passes over the file in all, however many they are.
class ExcerptReader {
 public:
  explicit ExcerptReader(const PacketSource& source)
      : can_skip_(source.can_skip()), scout_(source), reader_(source) {}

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

  const bool can_skip_;
  // The scout looks ahead for silence, so that the reader seldom has to turn back.
  SampleReader scout_;
  SampleReader reader_;
};

}  // namespace akin
