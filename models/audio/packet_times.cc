#include "models/audio/packet_times.h"

#include <cmath>

namespace akin {
namespace {

// 64 MiB. Vorbis, which changes its block size all the time, needs about two million for a day.
constexpr size_t kMaxRuns = 1 << 22;

bool SwallowsAtEveryStart(AVCodecID codec) {
  return codec == AV_CODEC_ID_VORBIS || codec == AV_CODEC_ID_WMAV1 || codec == AV_CODEC_ID_WMAV2;
}

}  // namespace

void PacketTimes::Add(const AVPacket& packet, const AVStream& stream, double decoded_seconds) {
  if (!runs_.empty() && runs_.back().seconds_each == decoded_seconds) {
    ++runs_.back().packets;
  } else if (runs_.size() < kMaxRuns) {
    runs_.push_back({decoded_seconds, 1});
  } else {
    overflowed_ = true;
  }
  // The sums are compared at the start of a packet, since no reading starts after the last.
  const double error_seconds = stated_seconds_ - decoded_seconds_ - decoder_delay_seconds_;
  const bool has_sounded = decoded_seconds_ > 0;
  if (has_sounded && decoded_seconds > 0 && std::abs(error_seconds) > kMaxClockErrorSeconds) {
    stated_are_close_ = false;
  }
  stated_seconds_ += StatedSeconds(packet, stream);
  decoded_seconds_ += decoded_seconds;
  if (!has_sounded && SwallowsAtEveryStart(stream.codecpar->codec_id)) {
    decoder_delay_seconds_ = stated_seconds_ - decoded_seconds_;
  }
}

double PacketTimes::Next(Place& place, double stated_seconds) const {
  if (stated_are_close_) return stated_seconds;
  if (place.run == runs_.size()) return 0;
  const Run& run = runs_[place.run];
  if (++place.packets == run.packets) place = {place.run + 1, 0};
  return run.seconds_each;
}

double PacketTimes::RestartDelay(double lost_seconds) const {
  if (!stated_are_close_) return lost_seconds;
  const double unforeseen_seconds = lost_seconds - decoder_delay_seconds_;
  return unforeseen_seconds > kMaxClockErrorSeconds ? unforeseen_seconds : 0;
}

}  // namespace akin
