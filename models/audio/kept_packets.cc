#include "models/audio/kept_packets.h"

namespace akin {
namespace {

constexpr size_t kMaxKeptBytes = 48 << 20;
constexpr size_t kOverheadBytesPerPacket = 320;
// Most songs fit, and what is not used is never touched.
constexpr size_t kReservedBytes = 15 << 20;

}  // namespace

void KeptPackets::Add(const AVPacket& packet) {
  weight_bytes_ += packet.size + kOverheadBytesPerPacket;
  if (weight_bytes_ > kMaxKeptBytes) {
    bytes_ = std::vector<uint8_t>();
    packets_ = std::vector<Kept>();
    return;
  }
  bytes_.reserve(weight_bytes_ < kReservedBytes ? kReservedBytes : kMaxKeptBytes);
  packets_.push_back(
      {bytes_.size(), packet.size, packet.flags, packet.pts, packet.dts, packet.duration, nullptr});
  bytes_.insert(bytes_.end(), packet.data, packet.data + packet.size);
  if (packet.side_data_elems == 0) return;
  packets_.back().properties.reset(av_packet_alloc());
  av_packet_copy_props(packets_.back().properties.get(), &packet);
}

AVPacket KeptPackets::At(size_t number) const {
  const Kept& kept = packets_[number];
  AVPacket packet = kept.properties == nullptr ? AVPacket() : *kept.properties;
  // Without a buffer of its own, a decoder takes a padded copy.
  packet.data = const_cast<uint8_t*>(&bytes_[kept.offset]);
  packet.size = kept.size;
  packet.flags = kept.flags;
  packet.pts = kept.pts;
  packet.dts = kept.dts;
  packet.duration = kept.duration;
  return packet;
}

}  // namespace akin
