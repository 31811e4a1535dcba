#include "models/audio/packet_source.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "models/audio/codec.h"
#include "models/audio/sample_counter.h"

namespace akin {
namespace {

constexpr size_t kMaxEmbeddedSheetBytes = 256 << 10;
constexpr double kMaxPacketSeconds = 60;
// A last packet that is shorter cannot put the length out by much.
constexpr double kLongLastPacketSeconds = 0.03;

// A chained Ogg repeats its codec's headers at each link, and may change its rate there.
bool RestartsCodec(const AVPacket& packet, AVCodecID codec) {
  return av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr ||
         (codec == AV_CODEC_ID_VORBIS && (packet.data[0] & 1) != 0);
}

double ToSeconds(double ticks, const AVStream& stream) {
  return ticks * stream.time_base.num / stream.time_base.den;
}

// What the last of `packets` gives, which is little or nothing in a file that was cut off.
absl::StatusOr<double> DecodeLast(const AVStream& stream,
                                  std::span<const FfmpegPtr<AVPacket>> packets) {
  AKIN_ASSIGN_OR_RETURN(const FfmpegPtr<AVCodecContext> decoder, OpenDecoder(stream));
  double seconds = 0;
  for (const FfmpegPtr<AVPacket>& packet : packets)
    seconds = DecodedSeconds(*decoder, packet.get());
  return seconds;
}

}  // namespace

absl::StatusOr<std::unique_ptr<PacketSource>> PacketSource::Open(int fd,
                                                                 const IsCancelled& is_cancelled) {
  AKIN_ASSIGN_OR_RETURN(std::unique_ptr<Demuxer> demuxer, Demuxer::Open(fd, is_cancelled));
  std::unique_ptr<PacketSource> source(new PacketSource(fd, is_cancelled, std::move(demuxer)));
  const absl::Status surveyed = source->Survey();
  AKIN_RETURN_IF_ERROR(source->survey_->CheckReads());
  AKIN_RETURN_IF_ERROR(surveyed);
  return source;
}

absl::Status PacketSource::Survey() {
  const FileTags tags = survey_->ReadTags();
  info_.tags = tags.ToAttributes();
  if (const std::vector<std::string> sheets = tags.Find("CUESHEET");
      !sheets.empty() && sheets.front().size() <= kMaxEmbeddedSheetBytes) {
    info_.cue_sheet = sheets.front();
  }
  const AVCodecParameters& codec = *stream().codecpar;
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash(XXH3_createState(),
                                                                      XXH3_freeState);
  const auto start_hash = [&] {
    XXH3_128bits_reset(hash.get());
    // The same PCM bytes at another rate are other music.
    const int32_t layout[] = {codec.sample_rate, codec.ch_layout.nb_channels};
    XXH3_128bits_update(hash.get(), layout, sizeof layout);
  };
  const auto add_to_hash = [&](absl::string_view bytes) {
    XXH3_128bits_update(hash.get(), bytes.data(), bytes.size());
  };
  FfmpegPtr<AVPacket> first = survey_->Next();
  AKIN_RETURN_IF_ERROR(survey_->CheckIsNotEncrypted(first.get()));
  if (first == nullptr) {
    AKIN_RETURN_IF_ERROR(OpenDecoder(stream()).status());
    return InvalidArgument("the file holds no audio data");
  }
  start_hash();
  flac_ = FlacFrames::Find(fd_, *survey_, *first, [&](absl::string_view piece) {
    add_to_hash(piece);
    return !is_cancelled_();
  });
  if (flac_) {
    info_.duration_seconds = end_seconds_ = ToSeconds(flac_->total_samples(), stream());
  } else {
    start_hash();
    AKIN_RETURN_IF_ERROR(SurveyPackets(std::move(first), add_to_hash));
  }

  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(hash.get()));
  info_.audio_hash.assign(std::begin(digest.digest), std::end(digest.digest));
  return absl::OkStatus();
}

absl::Status PacketSource::SurveyPackets(FfmpegPtr<AVPacket> first,
                                         const std::function<void(absl::string_view)>& hash) {
  SampleCounter counter(stream());
  double ticks = 0;
  double last_seconds = 0;
  size_t packets = 0;
  size_t untimed_packets = 0;
  std::array<FfmpegPtr<AVPacket>, 2> last_two;
  for (FfmpegPtr<AVPacket> packet = std::move(first); packet != nullptr;
       packet = survey_->Next(std::move(packet))) {
    hash({reinterpret_cast<const char*>(packet->data), static_cast<size_t>(packet->size)});
    const double seconds = StatedSeconds(*packet, stream());
    ticks += static_cast<double>(packet->duration);
    ++packets;
    if (seconds <= 0) ++untimed_packets;
    if (seconds < 0 || seconds > kMaxPacketSeconds ||
        RestartsCodec(*packet, stream().codecpar->codec_id)) {
      can_skip_ = false;
    }
    last_seconds = counter.CountSeconds(*packet);
    times_.Add(*packet, stream(), last_seconds);
    kept_.Add(*packet);
    std::swap(last_two[0], last_two[1]);
    std::swap(last_two[1], packet);
  }
  if (is_cancelled_()) return absl::CancelledError("cancelled");
  // A damaged frame here and there has no duration either, and does no harm.
  if (untimed_packets * 100 > packets) can_skip_ = false;

  info_.duration_seconds = times_.decoded_seconds();
  if (can_skip_ && counter.is_sure() && last_seconds > kLongLastPacketSeconds) {
    info_.duration_seconds +=
        DecodeLast(stream(), std::span(last_two).last(std::min<size_t>(packets, 2)))
            .value_or(last_seconds) -
        last_seconds;
  }
  if (can_skip_ && !counter.is_sure()) AKIN_RETURN_IF_ERROR(TimeByDecoding());
  // Rids the sum of its rounding errors.
  const double rate_hz = std::max(stream().codecpar->sample_rate, 1);
  info_.duration_seconds = std::round(info_.duration_seconds * rate_hz) / rate_hz;
  if (!times_.is_usable()) can_skip_ = false;
  end_seconds_ = times_.runs_as_stated() ? ToSeconds(ticks, stream()) : info_.duration_seconds;
  return absl::OkStatus();
}

absl::Status PacketSource::TimeByDecoding() {
  AKIN_ASSIGN_OR_RETURN(const Packets next, PacketsFromStart());
  AKIN_ASSIGN_OR_RETURN(const FfmpegPtr<AVCodecContext> decoder, OpenDecoder(stream()));
  times_ = PacketTimes();
  for (const AVPacket* packet = next(0);
       packet != nullptr && times_.decoded_seconds() <= kMaxDurationSeconds; packet = next(0)) {
    if (is_cancelled_()) return absl::CancelledError("cancelled");
    times_.Add(*packet, stream(), DecodedSeconds(*decoder, packet));
  }
  info_.duration_seconds = times_.decoded_seconds() + DecodedSeconds(*decoder, nullptr);
  return absl::OkStatus();
}

PacketSource::Packets PacketSource::FlacPackets() const {
  return [this, next = size_t{0}, end_seconds = 0.0,
          packet = std::shared_ptr<AVPacket>(av_packet_alloc(), FfmpegDeleter())](
             double needed_from_seconds) mutable -> const AVPacket* {
    if (next == flac_->count()) return nullptr;
    const size_t frame = next++;
    packet->duration = flac_->SamplesOf(frame);
    end_seconds += StatedSeconds(*packet, stream());
    if (end_seconds < needed_from_seconds - 1) return packet.get();
    FfmpegPtr<AVPacket> whole = flac_->Read(frame);
    if (whole == nullptr) return nullptr;
    packet = std::move(whole);
    return packet.get();
  };
}

absl::StatusOr<PacketSource::Packets> PacketSource::PacketsFromStart() const {
  if (flac_) return FlacPackets();
  if (kept_.size() > 0) {
    return Packets([this, next = size_t{0}, packet = AVPacket()](
                       double /*needed_from_seconds*/) mutable -> const AVPacket* {
      return next < kept_.size() ? &(packet = kept_.At(next++)) : nullptr;
    });
  }
  struct Pass {
    std::unique_ptr<Demuxer> demuxer;
    FfmpegPtr<AVPacket> packet;
  };
  auto pass = std::make_shared<Pass>();
  AKIN_ASSIGN_OR_RETURN(pass->demuxer, Demuxer::Open(fd_, is_cancelled_));
  return Packets([pass](double /*needed_from_seconds*/) -> const AVPacket* {
    pass->packet = pass->demuxer->Next(std::move(pass->packet));
    return pass->packet.get();
  });
}

absl::StatusOr<PacketSource::Cursor> PacketSource::FromStart() const {
  AKIN_ASSIGN_OR_RETURN(Packets next, PacketsFromStart());
  return Cursor([this, next = std::move(next),
                 place = PacketTimes::Place()](double needed_from_seconds) mutable -> TimedPacket {
    const AVPacket* packet = next(needed_from_seconds);
    if (packet == nullptr) return {};
    return {packet, times_.Next(place, StatedSeconds(*packet, stream()))};
  });
}

}  // namespace akin
