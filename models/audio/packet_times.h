#pragma once

#include <cstdint>
#include <vector>

#include "models/audio/ffmpeg.h"

namespace akin {

// The clock by which packets are skipped. It is within kMaxClockErrorSeconds of a full decode.
//
// Where the durations that the container states are that close, it runs by them, and otherwise by
// the sound that each packet decodes to. The stated ones come first because they decide, to the
// sample, which excerpts are heard: libraries hold descriptors of just those.
class PacketTimes {
 public:
  // Just above the encoder's delay of Apple's AAC at 44.1 kHz.
  static constexpr double kMaxClockErrorSeconds = 0.049;

  // A place in the stream, for Next.
  struct Place {
    size_t run = 0;
    int64_t packets = 0;
  };

  // For every packet in turn, with the sound that it gives in a full decode.
  void Add(const AVPacket& packet, const AVStream& stream, double decoded_seconds);

  // False if the durations vary too often to be held in memory.
  bool is_usable() const { return stated_are_close_ || !overflowed_; }
  bool runs_as_stated() const { return stated_are_close_; }
  double decoded_seconds() const { return decoded_seconds_; }

  // The duration of the packet at `place`, which moves on.
  double Next(Place& place, double stated_seconds) const;

  // How much later than its first packet the sound of a restarted decoder begins, if that sound is
  // `lost_seconds` shorter than its packets.
  double RestartDelay(double lost_seconds) const;

 private:
  // Packets in a row that decode to the same length.
  struct Run {
    double seconds_each;
    int64_t packets;
  };

  std::vector<Run> runs_;
  bool overflowed_ = false;
  bool stated_are_close_ = true;
  double stated_seconds_ = 0;
  double decoded_seconds_ = 0;
  // What the decoder swallows at every start, the first included. Stated times do not suffer by it.
  double decoder_delay_seconds_ = 0;
};

}  // namespace akin
