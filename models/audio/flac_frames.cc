#include "models/audio/flac_frames.h"

#include <unistd.h>

#include <bit>
#include <cstring>

extern "C" {
#include <libavutil/crc.h>
}

#include "models/audio/big_endian.h"

namespace akin {
namespace {

// Of the format, as RFC 9639 gives it.
constexpr int kStreamInfoBytes = 34;
constexpr size_t kMaxHeaderBytes = 16;

constexpr size_t kPieceBytes = 128 << 10;
constexpr int64_t kMaxFrames = 1 << 22;

// Whether kMaxHeaderBytes at `bytes` begin frame `number` of the stream whose first frame is
// `first`.
bool IsHeader(const uint8_t* bytes, const uint8_t* first, size_t number) {
  const int size_code = bytes[2] >> 4;
  const int rate_code = bytes[2] & 0x0F;
  if (bytes[0] != 0xFF || bytes[1] != 0xF8 || rate_code != (first[2] & 0x0F) ||
      (bytes[3] & 0x0F) != (first[3] & 0x0F))
    return false;
  // The number is coded as UTF-8 codes a character.
  const int ones = std::countl_one(bytes[4]);
  if (ones == 1 || ones > 6) return false;
  size_t stated = bytes[4] & (0x7F >> ones);
  size_t length = 5;
  for (int i = 1; i < ones; ++i) stated = stated << 6 | (bytes[length++] & 0x3F);
  length += size_code == 6 ? 1 : size_code == 7 ? 2 : 0;
  length += rate_code == 12 ? 1 : rate_code > 12 ? 2 : 0;
  return stated == number && av_crc(av_crc_get_table(AV_CRC_8_ATM), 0, bytes, length + 1) == 0;
}

}  // namespace

std::optional<FlacFrames> FlacFrames::Find(int fd, const Demuxer& demuxer, const AVPacket& first,
                                           const std::function<bool(absl::string_view)>& consume) {
  const AVCodecParameters& codec = *demuxer.stream().codecpar;
  if (demuxer.container() != "flac" || codec.extradata_size != kStreamInfoBytes || first.pos < 0 ||
      first.size < 4)
    return std::nullopt;
  FlacFrames frames;
  frames.fd_ = fd;
  const absl::string_view info(reinterpret_cast<const char*>(codec.extradata), kStreamInfoBytes);
  frames.block_samples_ = BigEndian(info.substr(0, 2));
  frames.total_samples_ = BigEndian(info.substr(13, 5)) & 0xFFFFFFFFF;
  const int64_t max_frame_bytes = BigEndian(info.substr(7, 3));
  if (frames.block_samples_ == 0 || frames.block_samples_ != first.duration ||
      max_frame_bytes == 0 || frames.total_samples_ > kMaxFrames * frames.block_samples_) {
    return std::nullopt;
  }

  std::vector<int64_t>& offsets = frames.offsets_;
  std::vector<uint8_t> piece(kPieceBytes + kMaxHeaderBytes);
  int64_t offset = first.pos;
  const auto is_overlong = [&](int64_t end) {
    return end - (offsets.empty() ? first.pos : offsets.back()) > max_frame_bytes;
  };
  while (true) {
    const ssize_t count = pread(fd, piece.data(), piece.size(), offset);
    if (count < 0 || is_overlong(offset)) return std::nullopt;
    if (count == 0) break;
    std::fill(piece.begin() + count, piece.end(), 0);
    const uint8_t* end = piece.data() + std::min<size_t>(count, kPieceBytes);
    for (const uint8_t* at = piece.data();
         (at = static_cast<const uint8_t*>(std::memchr(at, 0xFF, end - at))) != nullptr; ++at) {
      if (at[1] != 0xF8 || !IsHeader(at, first.data, offsets.size())) continue;
      if (is_overlong(offset + (at - piece.data()))) return std::nullopt;
      offsets.push_back(offset + (at - piece.data()));
    }
    if (std::ssize(offsets) > kMaxFrames || !consume({reinterpret_cast<const char*>(piece.data()),
                                                      static_cast<size_t>(end - piece.data())}))
      return std::nullopt;
    offset += end - piece.data();
  }
  offsets.push_back(offset);
  const int64_t promised =
      (frames.total_samples_ + frames.block_samples_ - 1) / frames.block_samples_;
  if (promised < 2 || std::ssize(offsets) != promised + 1 || offsets[0] != first.pos ||
      offsets[1] != first.pos + first.size)
    return std::nullopt;
  // The checksum of the last frame shows that it is whole, and that nothing follows it.
  const FfmpegPtr<AVPacket> last = frames.Read(frames.count() - 1);
  if (last == nullptr || av_crc(av_crc_get_table(AV_CRC_16_ANSI), 0, last->data, last->size) != 0)
    return std::nullopt;
  return frames;
}

int64_t FlacFrames::SamplesOf(size_t frame) const {
  return std::min<int64_t>(block_samples_, total_samples_ - frame * block_samples_);
}

FfmpegPtr<AVPacket> FlacFrames::Read(size_t frame) const {
  FfmpegPtr<AVPacket> packet(av_packet_alloc());
  const auto size = static_cast<int>(offsets_[frame + 1] - offsets_[frame]);
  if (av_new_packet(packet.get(), size) < 0 ||
      pread(fd_, packet->data, size, offsets_[frame]) != size)
    return nullptr;
  packet->duration = SamplesOf(frame);
  return packet;
}

}  // namespace akin
