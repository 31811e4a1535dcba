#include "models/audio/demuxer.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "common/files.h"
#include "common/text.h"
#include "models/audio/codec.h"
#include "models/audio/flac_cue_block.h"
#include "models/audio/matroska_tags.h"
#include "models/audio/taglib_tags.h"

namespace akin {
namespace {

constexpr int kIoBufferBytes = 64 * 1024;
constexpr int kFramesBetweenPolls = 256;
constexpr int kMaxDamagedPacketsInARow = 1000;

// Formats that name other files or addresses instead of holding the audio.
bool RefersElsewhere(const AVInputFormat& container) {
  static const std::set<std::string> kNames = {
      "avisynth", "concat", "dash", "hls", "imf",         "lavfi",  "mlv",
      "rtp",      "rtsp",   "sap",  "sdp", "vapoursynth", "vobsub", "webm_dash_manifest"};
  return (container.flags & AVFMT_NOFILE) != 0 || kNames.contains(container.name);
}

// Keeps stream probing from running picture and video decoders on covers.
const std::string& AudioDecoderNames() {
  static const std::string names = [] {
    std::string list;
    void* iterator = nullptr;
    while (const AVCodec* codec = av_codec_iterate(&iterator)) {
      if (codec->type == AVMEDIA_TYPE_AUDIO && av_codec_is_decoder(codec) != 0) {
        absl::StrAppend(&list, list.empty() ? "" : ",", codec->name);
      }
    }
    return list;
  }();
  return names;
}

// The bytes taken by ID3v2 tags at the start of the file.
int64_t LeadingId3Bytes(int fd) {
  int64_t offset = 0;
  uint8_t header[10];
  for (int tags = 0; tags < 16; ++tags) {
    if (pread(fd, header, 10, offset) != 10 || std::memcmp(header, "ID3", 3) != 0) break;
    int64_t size = 0;
    for (int i = 6; i < 10; ++i) size = size << 7 | (header[i] & 0x7F);
    const bool has_footer = (header[5] & 0x10) != 0;
    offset += size + (has_footer ? 20 : 10);
  }
  return offset;
}

// Whether a WAV file's samples go on past the end that its header gives, as they do when a recorder
// died before correcting it. Anything else that follows begins with a readable name.
bool SamplesOutlastHeader(int fd, int64_t data_offset) {
  struct {
    std::array<char, 4> name;
    uint32_t size;
  } chunk{};
  if (pread(fd, &chunk, 8, data_offset - 8) != 8 ||
      std::memcmp(chunk.name.data(), "data", 4) != 0) {
    return false;
  }
  const int64_t stated_end = data_offset + chunk.size + chunk.size % 2;
  return pread(fd, &chunk, 8, stated_end) == 8 &&
         !std::all_of(chunk.name.begin(), chunk.name.begin() + 3, absl::ascii_isalnum);
}

// By which TagLib knows a container; empty for one that it lacks. The file's own name may lie.
std::string TagLibExtension(absl::string_view container, AVCodecID codec) {
  if (container == "ogg") {
    return codec == AV_CODEC_ID_OPUS ? "opus" : codec == AV_CODEC_ID_SPEEX ? "spx" : "oga";
  }
  static const std::map<std::string, std::string> kExtensions = {
      {"aac", "mp3"},   {"aiff", "aiff"}, {"ape", "ape"}, {"asf", "wma"},
      {"flac", "flac"}, {"mov", "m4a"},   {"mp3", "mp3"}, {"mpc", "mpc"},
      {"mpc8", "mpc"},  {"tta", "tta"},   {"wav", "wav"}, {"wv", "wv"}};
  const auto found = kExtensions.find(std::string(container.substr(0, container.find(','))));
  return found == kExtensions.end() ? "" : found->second;
}

void AddDictionary(const AVDictionary* dictionary, bool only_misencoded, FileTags& tags) {
  const AVDictionaryEntry* entry = nullptr;
  while ((entry = av_dict_get(dictionary, "", entry, AV_DICT_IGNORE_SUFFIX)) != nullptr) {
    if (!only_misencoded || ToValidUtf8(entry->value) != entry->value)
      tags.Add(entry->key, {entry->value});
  }
}

}  // namespace

FfmpegPtr<AVIOContext> Demuxer::Window::MakeIo() {
  const auto read = [](void* opaque, uint8_t* buffer, int capacity) -> int {
    auto& self = *static_cast<Window*>(opaque);
    if (self.is_cancelled()) return AVERROR_EXIT;
    const ssize_t count = pread(self.fd, buffer, capacity, self.base + self.position);
    if (count <= 0) return count == 0 ? AVERROR_EOF : AVERROR(self.error = errno);
    self.position += count;
    return static_cast<int>(count);
  };
  const auto seek = [](void* opaque, int64_t offset, int whence) -> int64_t {
    auto& self = *static_cast<Window*>(opaque);
    whence &= ~AVSEEK_FORCE;
    if (whence == AVSEEK_SIZE) return self.size;
    const int64_t from = whence == SEEK_CUR ? self.position : whence == SEEK_END ? self.size : 0;
    if (offset < -from || offset > self.size - from) return AVERROR(EINVAL);
    return self.position = from + offset;
  };
  auto* buffer = static_cast<uint8_t*>(av_malloc(kIoBufferBytes));
  return FfmpegPtr<AVIOContext>(
      avio_alloc_context(buffer, kIoBufferBytes, 0, this, read, nullptr, seek));
}

absl::StatusOr<std::unique_ptr<Demuxer>> Demuxer::Open(int fd, const IsCancelled& is_cancelled) {
  // Failures are reported as statuses; FFmpeg's own log would echo bytes of the upload.
  [[maybe_unused]] static const bool quiet = (av_log_set_level(AV_LOG_QUIET), true);
  // Not fstat, whose system call can also look up paths and so is denied to a decoder.
  const off_t size = lseek(fd, 0, SEEK_END);
  if (size < 0) return ErrnoStatus("cannot read the audio");
  if (size == 0) return InvalidArgument("the file is empty");

  std::unique_ptr<Demuxer> demuxer(new Demuxer({fd, 0, size, 0, is_cancelled}));
  const absl::StatusOr<const AVInputFormat*> container = demuxer->Probe();
  absl::Status status = container.ok() ? demuxer->OpenFormat(*container) : container.status();
  if (status.ok()) status = demuxer->ChooseStream();
  AKIN_RETURN_IF_ERROR(demuxer->CheckReads());
  AKIN_RETURN_IF_ERROR(status);
  return demuxer;
}

absl::StatusOr<const AVInputFormat*> Demuxer::Probe() {
  // FFmpeg takes whatever follows a tag of over a megabyte for MP3, so probe behind the tag.
  Window behind_tags = window_;
  behind_tags.base = std::min(LeadingId3Bytes(window_.fd), window_.size);
  behind_tags.size -= behind_tags.base;
  const FfmpegPtr<AVIOContext> io = behind_tags.MakeIo();
  const AVInputFormat* container = nullptr;
  if (av_probe_input_buffer2(io.get(), &container, "", nullptr, 0, 0) < 0) {
    window_.error = behind_tags.error;
    return InvalidArgument("not audio: the contents match no known format");
  }
  if (RefersElsewhere(*container)) {
    return InvalidArgument("not audio: a playlist (", container->name, ") that names other files");
  }
  return container;
}

absl::Status Demuxer::OpenFormat(const AVInputFormat* container) {
  io_ = window_.MakeIo();
  AVFormatContext* format = avformat_alloc_context();
  format->pb = io_.get();
  // Custom I/O alone does not confine a demuxer: some open files without asking `io_open`, and
  // only the protocol list stops those.
  format->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) {
    return AVERROR(EPERM);
  };
  av_opt_set(format, "protocol_whitelist", "none", 0);
  av_opt_set(format, "format_whitelist", container->name, 0);
  av_opt_set(format, "codec_whitelist", AudioDecoderNames().c_str(), 0);
  // Frees `format` when it fails.
  if (const int error = avformat_open_input(&format, "", container, nullptr); error < 0) {
    return InvalidArgument("not audio, or damaged: cannot read it as ", container->name, " (",
                           FfmpegMessage(error), ")");
  }
  format_.reset(format);
  if (std::strcmp(container->name, "wav") == 0 &&
      SamplesOutlastHeader(window_.fd, avio_tell(io_.get()))) {
    av_opt_set_int(format->priv_data, "ignore_length", 1, 0);
  }
  return absl::OkStatus();
}

absl::Status Demuxer::ChooseStream() {
  AKIN_RETURN_IF_ERROR(CheckIsNotEncrypted(nullptr));
  // A failure here may concern another stream, so the search below decides.
  avformat_find_stream_info(format_.get(), nullptr);
  const AVCodec* codec = nullptr;
  stream_index_ = av_find_best_stream(format_.get(), AVMEDIA_TYPE_AUDIO, -1, -1, &codec, 0);
  for (unsigned i = 0; stream_index_ < 0 && i < format_->nb_streams; ++i) {
    const AVCodecParameters& other = *format_->streams[i]->codecpar;
    if (other.codec_type == AVMEDIA_TYPE_AUDIO && avcodec_find_decoder(other.codec_id) == nullptr)
      return LackOfDecoder(other);
  }
  if (stream_index_ < 0) {
    return InvalidArgument("not audio: no audio stream found (read as ", format_->iformat->name,
                           ")");
  }
  for (unsigned i = 0; i < format_->nb_streams; ++i) {
    if (static_cast<int>(i) != stream_index_) format_->streams[i]->discard = AVDISCARD_ALL;
  }
  return absl::OkStatus();
}

absl::Status Demuxer::CheckIsNotEncrypted(const AVPacket* first) const {
  // Common Encryption, and Windows Media's two kinds.
  bool is_encrypted =
      (first != nullptr &&
       av_packet_get_side_data(first, AV_PKT_DATA_ENCRYPTION_INFO, nullptr) != nullptr) ||
      (container() == "asf" &&
       (av_dict_get(format_->metadata, "ASF_Protection_Type", nullptr, 0) != nullptr ||
        av_dict_get(format_->metadata, "encryption", nullptr, 0) != nullptr));
  // FairPlay, Audible, and any other scheme in MP4.
  for (unsigned i = 0; i < format_->nb_streams; ++i) {
    const uint32_t tag = format_->streams[i]->codecpar->codec_tag;
    is_encrypted |= tag == MKTAG('d', 'r', 'm', 's') || tag == MKTAG('a', 'a', 'v', 'd') ||
                    tag == MKTAG('e', 'n', 'c', 'a');
  }
  return is_encrypted ? InvalidArgument("encrypted: it is copy-protected (DRM)") : absl::OkStatus();
}

FileTags Demuxer::ReadTags() const {
  const std::string extension = TagLibExtension(container(), stream().codecpar->codec_id);
  FileTags tags;
  if (!extension.empty()) tags = ReadWithTagLib(window_.fd, extension, window_.is_cancelled);
  if (container() == "matroska,webm") tags = ReadMatroskaLevels(window_.fd, window_.is_cancelled);
  // TagLib knows only some of what these containers may hold: not RF64, Theora or QuickTime's tags.
  // It also drops a whole value for one byte that is not UTF-8.
  const bool has_tags = !tags.empty();
  for (const AVDictionary* dictionary : {format_->metadata, stream().metadata})
    AddDictionary(dictionary, /*only_misencoded=*/has_tags, tags);
  if (container() == "flac") {
    tags.Add("CUESHEET", {ReadFlacCueBlock(window_.fd, LeadingId3Bytes(window_.fd),
                                           stream().codecpar->sample_rate)});
  }
  return tags;
}

absl::Status Demuxer::CheckReads() const {
  if (window_.error == 0) return absl::OkStatus();
  return absl::InternalError(absl::ErrnoToStatus(window_.error, "cannot read the audio").message());
}

FfmpegPtr<AVPacket> Demuxer::Next(FfmpegPtr<AVPacket> spent) {
  ++packet_count_;
  if (!mp3_) {
    FfmpegPtr<AVPacket> packet = NextOfFfmpeg();
    if (packet_count_ == 1 && packet != nullptr)
      mp3_ = Mp3Frames::After(window_.fd, *format_, *packet);
    return packet;
  }
  if (packet_count_ % kFramesBetweenPolls == 0 && window_.is_cancelled()) return nullptr;
  FfmpegPtr<AVPacket> packet(spent != nullptr ? spent.release() : av_packet_alloc());
  if (mp3_->Next(*packet)) return packet;
  mp3_->Skip(*format_);
  do packet = NextOfFfmpeg();
  while (packet != nullptr && packet->pos < mp3_->offset());
  mp3_.reset();
  return packet;
}

FfmpegPtr<AVPacket> Demuxer::NextOfFfmpeg() {
  FfmpegPtr<AVPacket> packet(av_packet_alloc());
  for (int damaged = 0; damaged < kMaxDamagedPacketsInARow;) {
    const int result = av_read_frame(format_.get(), packet.get());
    if (result == AVERROR_EOF || result == AVERROR_EXIT) break;
    if (result < 0) {
      ++damaged;
    } else if (packet->stream_index == stream_index_ && packet->size > 0) {
      return packet;
    }
    av_packet_unref(packet.get());
  }
  return nullptr;
}

}  // namespace akin
