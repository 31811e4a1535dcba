#pragma once

#include "common/status.h"
#include "models/audio/ffmpeg.h"

namespace akin {

// Such as "32-bit flac audio".
std::string NameOfAudio(const AVCodecParameters& codec);
// INVALID_ARGUMENT, which names the audio and this release of FFmpeg.
absl::Status LackOfDecoder(const AVCodecParameters& codec);

// INVALID_ARGUMENT if FFmpeg cannot decode the stream.
absl::StatusOr<FfmpegPtr<AVCodecContext>> OpenDecoder(const AVStream& stream);

// Decodes `packet` only to tell how much sound comes of it. A null packet drains the decoder.
double DecodedSeconds(AVCodecContext& decoder, const AVPacket* packet);

}  // namespace akin
