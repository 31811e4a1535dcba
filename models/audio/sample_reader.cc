#include "models/audio/sample_reader.h"

#include <algorithm>

namespace akin {
namespace {

// Each holds a decoder, and perhaps the index of a container. This many suffice to look back over
// ten minutes of silence at the end of every track.
constexpr size_t kMaxPasses = 6;

}  // namespace

absl::Status SampleReader::Read(SampleRange range, const SampleSink& sink) {
  if (current_ == nullptr || range.begin < current_->position()) {
    AKIN_RETURN_IF_ERROR(GoBackTo(range.begin));
  }
  absl::Status status = current_->Read(range, sink);
  decoded_any_ |= current_->decoded_any();
  return status;
}

absl::Status SampleReader::GoBackTo(int64_t begin) {
  // Taking the nearest leaves those behind it for a further step back.
  std::ranges::sort(passes_, std::greater(), &DecodingPass::position);
  for (const std::unique_ptr<DecodingPass>& pass : passes_) {
    if (!pass->CanStandInAt(begin)) continue;
    current_ = pass.get();
    return current_->Refresh();
  }
  AKIN_ASSIGN_OR_RETURN(std::unique_ptr<DecodingPass> pass, DecodingPass::Start(source_));
  if (passes_.size() == kMaxPasses) passes_.pop_back();
  current_ = passes_.emplace_back(std::move(pass)).get();
  return absl::OkStatus();
}

}  // namespace akin
