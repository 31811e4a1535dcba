// Lengths and positions are those of a full decode, and finding them takes bounded work.

#include <unistd.h>

#include <cstring>

#include "models/audio/sample_reader.h"
#include "tests/support/hearing.h"
#include "tests/support/programs.h"

namespace akin {
namespace {

constexpr double kToleranceSeconds = 0.05;

// Clicks over a quiet tone. The gaps between them all differ, so a few seconds fit in only one
// place, and each click makes Vorbis change its block size.
Samples UnevenClicks(double seconds) {
  Samples samples = Scaled(Tone(200, seconds), 0.02F);
  for (size_t at = 5000, gap = 9000; at + 20 < samples.size(); at += gap, gap += 23) {
    std::fill_n(samples.begin() + at, 20, 0.9F);
  }
  return samples;
}

// How far from `position` in `whole` the samples fit best, within a second.
double OffsetSeconds(const Samples& whole, int64_t position, const Samples& samples) {
  const auto loudest = std::ranges::max_element(samples) - samples.begin();
  int64_t best_offset = kSampleRateHz;
  float best_fit = 0;
  for (int64_t offset = -kSampleRateHz; offset <= kSampleRateHz; ++offset) {
    const auto there = std::span(whole).subspan(position + offset, samples.size());
    if (there[loudest] < 0.3F) continue;
    if (const float fit = Dot(there, samples); fit > best_fit) {
      best_fit = fit;
      best_offset = offset;
    }
  }
  return static_cast<double>(best_offset) / kSampleRateHz;
}

// The calls of is_cancelled count the work: there is one for each packet that is decoded.
struct Hearing {
  SourceInfo info;
  std::vector<Sound> sounds;
  int64_t work = 0;
};

Hearing Hear(const std::string& path, const std::vector<TimeRange>& stretches) {
  Hearing hearing;
  const auto choose = [&](const SourceInfo& info) {
    hearing.info = info;
    return stretches;
  };
  const auto hear = [&](size_t /*index*/, absl::StatusOr<Sounds> sounds) {
    hearing.sounds.push_back(Must(std::move(sounds)).at(Excerpting()));
    return absl::OkStatus();
  };
  const auto count = [&] {
    ++hearing.work;
    return false;
  };
  Must(DecodeAudio(Must(OpenForReading(path)).get(), {choose, hear}, count));
  return hearing;
}

class TimingTest : public testing::Test {
 protected:
  std::string Encode(const Samples& samples, const std::string& name, Arguments options) {
    options.insert(options.begin(), {"-i", folder_.Write("input.wav", Wav({samples}))});
    options.push_back(folder_ / name);
    return Ffmpeg(options);
  }

  // The reference is the ffmpeg program.
  void ExpectTimesOfAFullDecode(const std::string& path) {
    const std::string bytes =
        Contents(Ffmpeg({"-max_error_rate", "1", "-threads", "1", "-i", path, "-ac", "1", "-ar",
                         "22050", "-f", "f32le", folder_ / "whole.raw"}));
    Samples whole(bytes.size() / sizeof(float));
    std::memcpy(whole.data(), bytes.data(), bytes.size());
    EXPECT_NEAR(Hear(path, {}).info.duration_seconds,
                static_cast<double>(whole.size()) / kSampleRateHz, kToleranceSeconds);

    const UniqueFd file = Must(OpenForReading(path));
    const auto source = Must(PacketSource::Open(file.get(), NeverCancelled));
    SampleReader reader(*source);
    for (const double share : {0.4, 0.93, 0.1, 0.7}) {
      const auto position = static_cast<int64_t>(share * whole.size());
      Samples heard;
      Must(reader.Read({position, position + 2 * kSampleRateHz},
                       [&](int64_t /*position*/, std::span<const float> piece) {
                         heard.insert(heard.end(), piece.begin(), piece.end());
                         return true;
                       }));
      ASSERT_EQ(heard.size(), 2 * kSampleRateHz);
      EXPECT_NEAR(OffsetSeconds(whole, position, heard), 0, kToleranceSeconds) << share;
    }
  }

  TempFolder folder_;
};

struct TimedFormat {
  const char* name;
  const char* file;
  Arguments options;
  // Whether the length is known without decoding the file.
  bool is_counted = true;
};

class FormatTimingTest : public TimingTest, public testing::WithParamInterface<TimedFormat> {};

TEST_P(FormatTimingTest, LengthAndPositionsAreThoseOfAFullDecode) {
  const std::string path = Encode(UnevenClicks(100), GetParam().file, GetParam().options);
  ExpectTimesOfAFullDecode(path);
  if (GetParam().is_counted) {
    EXPECT_LT(Hear(path, {{90, 92}}).work * 4, Hear(path, {{0, 60}}).work);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Formats, FormatTimingTest,
    testing::Values(
        TimedFormat{"Vorbis", "a.ogg", {"-ar", "44100"}},
        TimedFormat{"VorbisInWebm", "a.webm", {"-c:a", "libvorbis"}},
        TimedFormat{"ShortOpusFramesInWebm",
                    "a.webm",
                    {"-c:a", "libopus", "-frame_duration", "2.5", "-compression_level", "0"}},
        TimedFormat{"VariableMp3WithALongDelay", "a.mp3", {"-ar", "8000", "-q:a", "5"}},
        TimedFormat{"Mp3InFlv", "a.flv", {"-c:a", "libmp3lame"}},
        TimedFormat{"AacWithALongDelay", "a.m4a", {"-ar", "8000"}},
        TimedFormat{"AacInMatroska", "a.mka", {"-c:a", "aac", "-aac_coder", "fast"}},
        TimedFormat{"FlacInMatroska", "a.mka", {"-c:a", "flac", "-frame_size", "1000"}},
        TimedFormat{"PcmInAsf", "a.asf", {"-c:a", "pcm_s16le"}},
        TimedFormat{"Ac3InATransportStream", "a.ts", {"-c:a", "ac3", "-ar", "44100"}},
        TimedFormat{"Alac", "a.m4a", {"-c:a", "alac", "-frame_size", "1000"}},
        TimedFormat{"AlacInMatroska", "a.mka", {"-c:a", "alac"}, false},
        TimedFormat{"Wma", "a.wma", {"-ar", "44100", "-b:a", "48k"}, false},
        TimedFormat{"WmaInWav", "a.wav", {"-c:a", "wmav2", "-ar", "44100", "-b:a", "48k"}, false},
        TimedFormat{"AdpcmInAvi", "a.avi", {"-c:a", "adpcm_ms"}, false},
        TimedFormat{"Nellymoser", "a.flv", {"-c:a", "nellymoser"}, false}),
    [](const auto& test) { return test.param.name; });

TEST_F(TimingTest, JoinedFiles) {
  const Samples clicks = UnevenClicks(30);
  for (const char* name : {"a.mp3", "a.aac", "a.flac", "a.opus"}) {
    SCOPED_TRACE(name);
    std::string bytes;
    for (int i = 0; i < 3; ++i) {
      const bool keeps_rate = i == 0 || !std::string(name).ends_with("aac");
      bytes += Contents(Encode(Scaled(clicks, 1 - 0.1F * i), name,
                               {"-ar", keeps_rate ? "16000" : "24000", "-compression_level", "0"}));
    }
    ExpectTimesOfAFullDecode(folder_.Write("joined", bytes));
  }
}

TEST_F(TimingTest, AFileCutOffInALongPacket) {
  const std::string bytes = Contents(Encode(UnevenClicks(70), "a.flac", {"-frame_size", "16000"}));
  ExpectTimesOfAFullDecode(folder_.Write("cut", bytes.substr(0, bytes.size() * 9 / 10)));
}

TEST_F(TimingTest, AnEditListThatHidesTheStart) {
  const std::string whole = Encode(UnevenClicks(70), "whole.m4a", {"-ar", "8000"});
  ExpectTimesOfAFullDecode(
      Ffmpeg({"-itsoffset", "-3.3", "-i", whole, "-c", "copy", folder_ / "edited.m4a"}));
}

class AlbumTest : public TimingTest {
 protected:
  // Each track has a pitch of its own, a long pause inside and silence at its end, so that the
  // reader must look back for the last sound, and again to map the pauses.
  static Samples Album(int tracks) {
    std::vector<Samples> parts;
    for (int track = 0; track < tracks; ++track) {
      const Samples tone = Tone(300 + 40 * track, 25, kRateHz);
      parts.insert(parts.end(), {tone, Silence(20, kRateHz), tone, Silence(12, kRateHz)});
    }
    return Joined(parts);
  }

  static Hearing HearTracks(const std::string& path, int tracks) {
    std::vector<TimeRange> cuts(tracks);
    for (int track = 0; track < tracks; ++track) cuts[track] = {82.0 * track, 82.0 * (track + 1)};
    Hearing hearing = Hear(path, cuts);
    for (int track = 0; track < tracks; ++track) {
      EXPECT_NEAR(HeardSeconds(hearing.sounds.at(track)), 50, 0.1);
      EXPECT_NEAR(PitchHz(hearing.sounds.at(track).excerpts.at(0)), 300 + 40 * track, 1);
    }
    return hearing;
  }

  static constexpr int kRateHz = 8000;
};

// Like APE, FLAC in CAF has no durations on its packets.
TEST_F(AlbumTest, OneThatCannotSkipIsNotDecodedAgainForEachTrack) {
  const std::string path = Ffmpeg({"-i", folder_.Write("album.wav", Wav({Album(12)}, kRateHz)),
                                   "-c:a", "flac", folder_ / "album.caf"});
  const int64_t one_pass = Hear(path, {}).work;
  ASSERT_GT(one_pass, 1000);
  const Hearing album = HearTracks(path, 12);
  EXPECT_LT(album.work, 6 * one_pass);
  EXPECT_TRUE(album.sounds[7].excerpts == Hear(path, {{82 * 7, 82 * 8}}).sounds[0].excerpts);
}

TEST_F(AlbumTest, OneTooLargeToKeepIsNotReadAgainForEachTrack) {
  const auto bytes_read = [] {
    return std::stoll(ReadProc(getpid(), "io").substr(std::strlen("rchar:")));
  };
  const std::string path = folder_.Write("album.wav", Wav({Album(20)}, kRateHz));
  const auto size = static_cast<int64_t>(std::filesystem::file_size(path));
  const int64_t before = bytes_read();
  HearTracks(path, 20);
  const int64_t read = bytes_read() - before;
  EXPECT_GT(read, 2 * size);
  EXPECT_LT(read, 8 * size);
}

}  // namespace
}  // namespace akin
