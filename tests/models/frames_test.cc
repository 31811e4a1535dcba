// Where akin finds or decodes frames without FFmpeg, the result must be FFmpeg's.

#include <fcntl.h>

#include "models/audio/demuxer.h"
#include "models/audio/flac_decoder.h"
#include "models/audio/flac_frames.h"
#include "models/math/random.h"
#include "tests/support/hearing.h"
#include "tests/support/programs.h"

namespace akin {
namespace {

class FramesTest : public testing::Test {
 protected:
  std::string Encode(const Arguments& options, const std::string& name) {
    Arguments command = {"-i", wav_, folder_ / name};
    command.insert(command.end() - 1, options.begin(), options.end());
    return Ffmpeg(command);
  }

  TempFolder folder_;
  const std::string wav_ =
      folder_.Write("in.wav", Wav({Music(Style::kPiano, 1, 20), Noise(2, 20)}));
};

// All that matters of a packet.
std::string PacketFacts(const AVPacket& packet) {
  std::string facts = absl::StrCat(packet.pts, " ", packet.duration, " ", packet.flags, " ");
  for (const AVPacketSideData& side : std::span(packet.side_data, packet.side_data_elems))
    facts.append(side.data, side.data + side.size);
  return facts.append(packet.data, packet.data + packet.size);
}

std::vector<std::string> PacketsByFfmpeg(const std::string& path) {
  AVFormatContext* opened = nullptr;
  EXPECT_EQ(avformat_open_input(&opened, path.c_str(), nullptr, nullptr), 0);
  const FfmpegPtr<AVFormatContext> format(opened);
  avformat_find_stream_info(opened, nullptr);
  std::vector<std::string> packets;
  for (const FfmpegPtr<AVPacket> packet(av_packet_alloc());
       av_read_frame(opened, packet.get()) >= 0; av_packet_unref(packet.get()))
    packets.push_back(PacketFacts(*packet));
  return packets;
}

TEST_F(FramesTest, ThePacketsOfAnMp3AreFfmpegsHoweverItIsDamaged) {
  Random random(1);
  for (const Arguments& options :
       {Arguments{"-ar", "44100", "-q:a", "2"},
        Arguments{"-ar", "48000", "-b:a", "320k", "-write_xing", "0"},
        Arguments{"-ar", "22050", "-ac", "1"}, Arguments{"-ar", "8000"}}) {
    const std::string bytes = Contents(Encode(options, "plain.mp3"));
    const auto anywhere = [&] { return bytes.size() / 2 + random.Below(bytes.size() / 3); };
    for (const std::string& variant :
         {bytes, bytes + bytes, bytes + "TAG" + std::string(125, ' '), bytes.substr(0, anywhere()),
          std::string(bytes).erase(anywhere(), 777), std::string(bytes).insert(anywhere(), "junk"),
          std::string(bytes).replace(anywhere(), 3000, 3000, '\0')}) {
      const std::string path = folder_.Write("variant.mp3", variant);
      const UniqueFd file = Must(OpenForReading(path));
      const auto demuxer = Must(Demuxer::Open(file.get(), NeverCancelled));
      std::vector<std::string> packets;
      // Only those that Mp3Frames gives share a large buffer.
      size_t found_here = 0;
      while (const FfmpegPtr<AVPacket> packet = demuxer->Next()) {
        packets.push_back(PacketFacts(*packet));
        found_here += packet->buf->size > 60'000 ? 1 : 0;
      }
      EXPECT_TRUE(packets == PacketsByFfmpeg(path)) << options[1] << " " << variant.size();
      EXPECT_GT(found_here, packets.size() / 4);
    }
  }
}

TEST_F(FramesTest, FlacFramesAreThoseThatFfmpegFinds) {
  const std::string wav = folder_.Write("long.wav", Wav({Music(Style::kPiano, 1, 70.3)}));
  const auto finds_frames = [](const std::string& path) {
    const UniqueFd file = Must(OpenForReading(path));
    const auto demuxer = Must(Demuxer::Open(file.get(), NeverCancelled));
    return FlacFrames::Find(file.get(), *demuxer, *demuxer->Next(), [](auto) { return true; })
        .has_value();
  };
  for (const Arguments& options : {Arguments{"-sample_fmt", "s16", "-ar", "44100", "-ac", "2"},
                                   Arguments{"-frame_size", "500", "-ar", "11025"}}) {
    Arguments command = {"-i", wav, folder_ / "plain.flac"};
    command.insert(command.end() - 1, options.begin(), options.end());
    const std::string plain = Ffmpeg(command);
    const std::string bytes = Contents(plain);
    // Without the size of the largest frame, the file goes to FFmpeg's parser.
    const std::string vague =
        folder_.Write("vague.flac", std::string(bytes).replace(15, 3, 3, '\0'));
    ASSERT_TRUE(finds_frames(plain));
    ASSERT_FALSE(finds_frames(vague));
    const Recording ours = Must(DecodeFile(plain));
    const Recording theirs = Must(DecodeFile(vague));
    EXPECT_EQ(ours.info.audio_hash, theirs.info.audio_hash);
    EXPECT_EQ(ours.info.duration_seconds, theirs.info.duration_seconds);
    EXPECT_TRUE(ours.sound.excerpts == theirs.sound.excerpts);
    for (const std::string& irregular :
         {bytes.substr(0, bytes.size() - 9), bytes + "TAG" + std::string(125, ' '), bytes + bytes,
          std::string(bytes).erase(bytes.size() / 2, 50'000)}) {
      EXPECT_FALSE(finds_frames(folder_.Write("irregular.flac", irregular)));
      EXPECT_TRUE(DecodeFile(folder_ / "irregular.flac").ok());
    }
  }
}

TEST_F(FramesTest, FlacIsDecodedToFfmpegsSamplesAndDamageIsLeftToIt) {
  for (const Arguments& options :
       {Arguments{"-sample_fmt", "s16"}, Arguments{"-sample_fmt", "s32", "-ac", "1"}}) {
    const std::string path = Encode(options, "plain.flac");
    const std::string expected = Contents(Ffmpeg({"-i", path, "-f", "f32le", folder_ / "out.raw"}));
    const UniqueFd file = Must(OpenForReading(path));
    const auto demuxer = Must(Demuxer::Open(file.get(), NeverCancelled));
    const auto decoder = FlacDecoder::For(*demuxer->stream().codecpar);
    const FfmpegPtr<AVFrame> frame(av_frame_alloc());
    std::string decoded;
    while (const FfmpegPtr<AVPacket> packet = demuxer->Next()) {
      std::vector<uint8_t> bytes(packet->data, packet->data + packet->size);
      bytes.insert(bytes.end(), packet->data, packet->data + packet->size);
      AVPacket odd{};
      odd.data = bytes.data();
      for (const int size : {packet->size - 1, 2 * packet->size}) {
        odd.size = size;
        EXPECT_FALSE(decoder->Decode(odd, *frame));
      }
      odd.size = packet->size;
      bytes[odd.size / 2] ^= 1;
      EXPECT_FALSE(decoder->Decode(odd, *frame));

      ASSERT_TRUE(decoder->Decode(*packet, *frame));
      for (int i = 0; i < frame->nb_samples; ++i) {
        for (const uint8_t* channel : std::span(frame->data, frame->ch_layout.nb_channels))
          decoded.append(reinterpret_cast<const char*>(channel) + i * sizeof(float), sizeof(float));
      }
    }
    EXPECT_TRUE(decoded == expected);
  }
}

TEST_F(FramesTest, AFailureToReadIsNoVerdictOnTheAudio) {
  const UniqueFd unreadable(open(wav_.c_str(), O_WRONLY | O_CLOEXEC));
  const absl::Status status = Demuxer::Open(unreadable.get(), NeverCancelled).status();
  EXPECT_TRUE(absl::IsInternal(status)) << status;
  EXPECT_TRUE(Holds(std::string(status.message()), "cannot read"));
}

}  // namespace
}  // namespace akin
