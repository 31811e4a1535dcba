#pragma once

#include <memory>
#include <vector>

#include "models/audio/decoding_pass.h"

namespace akin {

// Decodes stretches of a file, in any order, to mono at kSampleRateHz. To go back it leaves its
// pass over the file where it is, and takes up one that it left further behind. A reader that looks
// back in every track of an album therefore goes through the file twice, and not once a track.
class SampleReader {
 public:
  // `source` must outlive the reader.
  explicit SampleReader(const PacketSource& source) : source_(source) {}

  // Delivers less than `range` when the file ends first.
  absl::Status Read(SampleRange range, const SampleSink& sink);

  // False for a file whose packets are all damaged.
  bool decoded_any() const { return decoded_any_; }

 private:
  absl::Status GoBackTo(int64_t begin);

  const PacketSource& source_;
  std::vector<std::unique_ptr<DecodingPass>> passes_;
  DecodingPass* current_ = nullptr;  // One of them.
  bool decoded_any_ = false;
};

}  // namespace akin
