#include "models/audio/packet_source.h"

#include <xxhash.h>

#include <cstring>

namespace akin {
namespace {

constexpr size_t kMaxKeptBytes = 48 << 20;
constexpr size_t kOverheadBytesPerPacket = 320;
constexpr double kMaxPacketSeconds = 60;

// A chained Ogg repeats its codec's headers at each link, and may change its rate there.
bool RestartsCodec(const AVPacket& packet, AVCodecID codec) {
  return av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr ||
         (codec == AV_CODEC_ID_VORBIS && (packet.data[0] & 1) != 0);
}

}  // namespace

absl::StatusOr<std::unique_ptr<PacketSource>> PacketSource::Open(int fd,
                                                                 const IsCancelled& is_cancelled) {
  AKIN_ASSIGN_OR_RETURN(std::unique_ptr<Demuxer> demuxer, Demuxer::Open(fd, is_cancelled));
  std::unique_ptr<PacketSource> source(new PacketSource(fd, is_cancelled, std::move(demuxer)));
  AKIN_RETURN_IF_ERROR(source->Survey());
  return source;
}

absl::Status PacketSource::Survey() {
  info_.tags = survey_->ReadTags();
  const AVCodecParameters& codec = *stream().codecpar;
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash(XXH3_createState(),
                                                                      XXH3_freeState);
  const auto start_hash = [&] {
    XXH3_128bits_reset(hash.get());
    // The same PCM bytes at another rate are other music.
    const int32_t layout[] = {codec.sample_rate, codec.ch_layout.nb_channels};
    XXH3_128bits_update(hash.get(), layout, sizeof layout);
  };
  FfmpegPtr<AVPacket> packet = survey_->Next();
  start_hash();
  if (packet != nullptr) {
    flac_ = FlacFrames::Find(fd_, *survey_, *packet, [&](absl::string_view piece) {
      XXH3_128bits_update(hash.get(), piece.data(), piece.size());
      return !is_cancelled_();
    });
  }
  if (!flac_) start_hash();

  double ticks = flac_ ? flac_->total_samples() : 0;
  size_t packets = flac_ ? flac_->count() : 0;
  size_t bytes = 0;
  size_t untimed_packets = 0;
  for (; !flac_ && packet != nullptr; packet = survey_->Next()) {
    XXH3_128bits_update(hash.get(), packet->data, packet->size);
    const double seconds = Seconds(*packet);
    ticks += static_cast<double>(packet->duration);
    ++packets;
    if (seconds <= 0) ++untimed_packets;
    if (seconds < 0 || seconds > kMaxPacketSeconds || RestartsCodec(*packet, codec.codec_id)) {
      can_skip_ = false;
    }
    bytes += packet->size + kOverheadBytesPerPacket;
    kept_.push_back(std::move(packet));
    if (bytes > kMaxKeptBytes) kept_.clear();
  }
  if (is_cancelled_()) return absl::CancelledError("cancelled");
  if (packets == 0) return InvalidArgument("the file holds no audio data");
  info_.duration_seconds = ticks * stream().time_base.num / stream().time_base.den;
  // A damaged frame here and there has no duration either, and does no harm.
  if (untimed_packets * 100 > packets) can_skip_ = false;

  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(hash.get()));
  info_.audio_hash.assign(std::begin(digest.digest), std::end(digest.digest));
  return absl::OkStatus();
}

PacketSource::Cursor PacketSource::FlacCursor() const {
  return [this, next = size_t{0}, end_seconds = 0.0,
          packet = std::shared_ptr<AVPacket>(av_packet_alloc(), FfmpegDeleter())](
             double needed_from_seconds) mutable -> const AVPacket* {
    if (next == flac_->count()) return nullptr;
    const size_t frame = next++;
    packet->duration = flac_->SamplesOf(frame);
    end_seconds += Seconds(*packet);
    if (end_seconds < needed_from_seconds - 1) return packet.get();
    FfmpegPtr<AVPacket> whole = flac_->Read(frame);
    if (whole == nullptr) return nullptr;
    packet = std::move(whole);
    return packet.get();
  };
}

absl::StatusOr<PacketSource::Cursor> PacketSource::FromStart() const {
  if (flac_) return FlacCursor();
  if (!kept_.empty()) {
    return Cursor(
        [this, next = size_t{0}](double /*needed_from_seconds*/) mutable -> const AVPacket* {
          return next < kept_.size() ? kept_[next++].get() : nullptr;
        });
  }
  struct Pass {
    std::unique_ptr<Demuxer> demuxer;
    FfmpegPtr<AVPacket> packet;
  };
  auto pass = std::make_shared<Pass>();
  AKIN_ASSIGN_OR_RETURN(pass->demuxer, Demuxer::Open(fd_, is_cancelled_));
  return Cursor([pass](double /*needed_from_seconds*/) -> const AVPacket* {
    pass->packet = pass->demuxer->Next();
    return pass->packet.get();
  });
}

}  // namespace akin
