#include "models/audio/mp3_frames.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "models/audio/big_endian.h"

namespace akin {
namespace {

// Of a header, as ISO 11172-3 and 13818-3 give it.
constexpr size_t kMp3HeaderBytes = 4;
constexpr uint32_t kSyncAndLayerMask = 0xFFE6'0000;
constexpr uint32_t kLayerThree = 0xFFE2'0000;
// Those, the version and the sample rate.
constexpr uint32_t kKindMask = 0xFFFE'0C00;
constexpr uint32_t kMpegOneBit = 0x0008'0000;
constexpr std::array<size_t, 16> kMpegOneKilobits = {0,   32,  40,  48,  56,  64,  80,  96,
                                                     112, 128, 160, 192, 224, 256, 320, 0};
constexpr std::array<size_t, 16> kMpegTwoKilobits = {0,  8,  16, 24,  32,  40,  48,  56,
                                                     64, 80, 96, 112, 128, 144, 160, 0};
constexpr size_t kMaxMp3FrameBytes = 1441;

constexpr size_t kMp3PieceBytes = 64 << 10;

uint32_t HeaderOf(std::span<const uint8_t> bytes) {
  if (bytes.size() < kMp3HeaderBytes) return 0;
  return BigEndian({reinterpret_cast<const char*>(bytes.data()), kMp3HeaderBytes});
}

}  // namespace

std::optional<Mp3Frames> Mp3Frames::After(int fd, const AVFormatContext& format,
                                          const AVPacket& first) {
  const AVStream& stream = *format.streams[first.stream_index];
  const std::span<const uint8_t> bytes(first.data, first.size);
  if (absl::string_view(format.iformat->name) != "mp3" || first.pos < 0 || first.pts < 0 ||
      first.duration <= 0 || stream.duration <= 0 || stream.codecpar->sample_rate <= 0 ||
      (HeaderOf(bytes) & kSyncAndLayerMask) != kLayerThree)
    return std::nullopt;
  Mp3Frames frames;
  frames.fd_ = fd;
  frames.stream_index_ = first.stream_index;
  frames.first_header_ = HeaderOf(bytes);
  frames.rate_hz_ = stream.codecpar->sample_rate;
  frames.frame_duration_ = first.duration;
  frames.time_ = first.pts + first.duration;
  // The encoder's padding lies there.
  frames.end_time_ = stream.duration - av_rescale_q(1, {1, 1}, stream.time_base);
  frames.offset_ = first.pos;
  frames.Refill();
  if (frames.FrameBytes(bytes) != bytes.size() || frames.unread_.size() < bytes.size() ||
      !std::ranges::equal(frames.unread_.first(bytes.size()), bytes))
    return std::nullopt;
  frames.offset_ += first.size;
  frames.unread_ = frames.unread_.subspan(bytes.size());
  return frames;
}

size_t Mp3Frames::FrameBytes(std::span<const uint8_t> bytes) const {
  const uint32_t header = HeaderOf(bytes);
  const size_t index = header >> 12 & 0xF;
  const size_t rate =
      (header & kMpegOneBit) != 0 ? 2 * kMpegOneKilobits[index] : kMpegTwoKilobits[index];
  if (((header ^ first_header_) & kKindMask) != 0 || rate == 0) return 0;
  return 72'000 * rate / rate_hz_ + (header >> 9 & 1);
}

void Mp3Frames::Refill() {
  piece_.reset(av_buffer_alloc(kMp3PieceBytes + AV_INPUT_BUFFER_PADDING_SIZE));
  const ssize_t count = std::max<ssize_t>(pread(fd_, piece_->data, kMp3PieceBytes, offset_), 0);
  std::fill_n(piece_->data + count, AV_INPUT_BUFFER_PADDING_SIZE, 0);
  unread_ = {piece_->data, static_cast<size_t>(count)};
}

bool Mp3Frames::Next(AVPacket& packet) {
  if (unread_.size() < kMaxMp3FrameBytes + kMp3HeaderBytes) Refill();
  const size_t size = FrameBytes(unread_);
  // FFmpeg's parser judges an odd frame by the one before, so it must see that too.
  if (time_ >= end_time_ || size == 0 || size > unread_.size() ||
      FrameBytes(unread_.subspan(size)) == 0)
    return false;
  if (packet.buf == nullptr || packet.buf->buffer != piece_->buffer) {
    av_packet_unref(&packet);
    packet.buf = av_buffer_ref(piece_.get());
  }
  packet.data = unread_.data();
  packet.size = static_cast<int>(size);
  packet.stream_index = stream_index_;
  packet.flags = AV_PKT_FLAG_KEY;
  packet.pos = offset_;
  packet.pts = packet.dts = time_;
  packet.duration = frame_duration_;
  offset_ += packet.size;
  time_ += frame_duration_;
  unread_ = unread_.subspan(size);
  return true;
}

void Mp3Frames::Skip(AVFormatContext& format) const {
  av_add_index_entry(format.streams[stream_index_], offset_, time_, 0, 0, AVINDEX_KEYFRAME);
  av_seek_frame(&format, stream_index_, time_, AVSEEK_FLAG_BACKWARD);
}

}  // namespace akin
