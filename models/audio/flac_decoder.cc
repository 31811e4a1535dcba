#include "models/audio/flac_decoder.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "models/math/kernels.h"

namespace akin {
namespace {

AKIN_VECTOR_LOOPS void ScaleToFloats(const int32_t* samples, float scale, std::span<float> out) {
  for (size_t i = 0; i < out.size(); ++i) out[i] = samples[i] * scale;
}

}  // namespace

std::unique_ptr<FlacDecoder> FlacDecoder::For(const AVCodecParameters& codec) {
  if (codec.codec_id != AV_CODEC_ID_FLAC || codec.ch_layout.nb_channels > 2 ||
      codec.extradata_size != FLAC__STREAM_METADATA_STREAMINFO_LENGTH)
    return nullptr;
  std::unique_ptr<FlacDecoder> decoder(new FlacDecoder);
  return decoder->Start({codec.extradata, FLAC__STREAM_METADATA_STREAMINFO_LENGTH})
             ? std::move(decoder)
             : nullptr;
}

bool FlacDecoder::Start(std::span<const uint8_t> stream_info) {
  const auto read = [](const FLAC__StreamDecoder*, uint8_t* to, size_t* count, void* context) {
    auto& self = *static_cast<FlacDecoder*>(context);
    *count = std::min(*count, self.unread_.size());
    std::copy_n(self.unread_.begin(), *count, to);
    self.unread_ = self.unread_.subspan(*count);
    self.read_bytes_ += *count;
    return *count == 0 ? FLAC__STREAM_DECODER_READ_STATUS_ABORT
                       : FLAC__STREAM_DECODER_READ_STATUS_CONTINUE;
  };
  const auto tell = [](const FLAC__StreamDecoder*, uint64_t* offset, void* context) {
    *offset = static_cast<FlacDecoder*>(context)->read_bytes_;
    return FLAC__STREAM_DECODER_TELL_STATUS_OK;
  };
  const auto write = [](const FLAC__StreamDecoder*, const FLAC__Frame* frame,
                        const int32_t* const* channels, void* context) {
    static_cast<FlacDecoder*>(context)->Take(frame->header, channels);
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
  };
  const auto fail = [](const FLAC__StreamDecoder*, FLAC__StreamDecoderErrorStatus, void* context) {
    static_cast<FlacDecoder*>(context)->has_failed_ = true;
  };
  // A file's start, with one block of metadata.
  std::vector<uint8_t> start = {'f',  'L', 'a', 'C',
                                0x80, 0,   0,   static_cast<uint8_t>(stream_info.size())};
  std::ranges::copy(stream_info, std::back_inserter(start));
  unread_ = start;
  return FLAC__stream_decoder_init_stream(decoder_.get(), read, nullptr, tell, nullptr, nullptr,
                                          write, nullptr, fail,
                                          this) == FLAC__STREAM_DECODER_INIT_STATUS_OK &&
         FLAC__stream_decoder_process_until_end_of_metadata(decoder_.get()) != 0;
}

void FlacDecoder::Take(const FLAC__FrameHeader& header, const int32_t* const* channels) {
  AVFrame* const frame = std::exchange(frame_, nullptr);
  has_failed_ |= frame == nullptr || header.channels > 2;
  if (has_failed_) return;
  av_frame_unref(frame);
  frame->format = AV_SAMPLE_FMT_FLTP;
  frame->sample_rate = static_cast<int>(header.sample_rate);
  frame->nb_samples = static_cast<int>(header.blocksize);
  av_channel_layout_default(&frame->ch_layout, static_cast<int>(header.channels));
  has_failed_ = av_frame_get_buffer(frame, 0) < 0;
  for (size_t channel = 0; !has_failed_ && channel < header.channels; ++channel) {
    ScaleToFloats(channels[channel], std::ldexp(1.0F, 1 - static_cast<int>(header.bits_per_sample)),
                  {reinterpret_cast<float*>(frame->data[channel]), header.blocksize});
  }
}

bool FlacDecoder::Decode(const AVPacket& packet, AVFrame& frame) {
  // It then takes the packet for a fresh start, and makes up no silence for frames in between.
  FLAC__stream_decoder_flush(decoder_.get());
  unread_ = {packet.data, static_cast<size_t>(packet.size)};
  read_bytes_ = 0;
  frame_ = &frame;
  has_failed_ = packet.side_data_elems > 0 || (packet.flags & AV_PKT_FLAG_DISCARD) != 0;
  uint64_t used_bytes = 0;
  return !has_failed_ && FLAC__stream_decoder_process_single(decoder_.get()) != 0 && !has_failed_ &&
         frame_ == nullptr &&
         FLAC__stream_decoder_get_decode_position(decoder_.get(), &used_bytes) != 0 &&
         std::cmp_equal(used_bytes, packet.size);
}

}  // namespace akin
