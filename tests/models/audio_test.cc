#include <sys/inotify.h>
#include <unistd.h>

#include "models/sound/resampler.h"
#include "tests/support/hearing.h"
#include "tests/support/programs.h"

namespace akin {
namespace {

class AudioTest : public testing::Test {
 protected:
  absl::StatusOr<Recording> Decode(const std::string& bytes) {
    return DecodeFile(folder_.Write("upload", bytes));
  }
  Samples Hear(const std::vector<Samples>& channels) {
    return Joined(Must(Decode(Wav(channels))).sound.excerpts);
  }

  TempFolder folder_;
  const Samples music_ = Music(Style::kPiano, 1, 4);
};

struct Format {
  const char* name;
  const char* file;
  Arguments options;
};

class FormatTest : public AudioTest, public testing::WithParamInterface<Format> {};

// Each ten seconds has its own pitch, so every excerpt tells where it came from.
TEST_P(FormatTest, ALongPieceIsHeardInSpreadExcerptsWithItsTags) {
  std::vector<Samples> steps;
  for (int step = 0; step < 18; ++step) steps.push_back(Tone(300 + 50 * step, 10, 8000));
  Arguments command = {"-i", folder_.Write("in.wav", Wav({Joined(steps)}, 8000))};
  command.insert(command.end(), GetParam().options.begin(), GetParam().options.end());
  command.insert(command.end(), {"-metadata", "title=Étude", folder_ / GetParam().file});
  const Recording recording = Must(DecodeFile(Ffmpeg(command)));

  EXPECT_NEAR(recording.info.duration_seconds, 180, 0.5);
  EXPECT_EQ(recording.info.tags[kTitle].text, "Étude");
  ASSERT_EQ(recording.sound.excerpts.size(), 6);
  EXPECT_NEAR(HeardSeconds(recording.sound), 60, 0.1);
  for (int i = 0; i < 6; ++i) EXPECT_NEAR(PitchHz(recording.sound.excerpts[i]), 350 + 150 * i, 3);
}

INSTANTIATE_TEST_SUITE_P(
    Formats, FormatTest,
    testing::Values(Format{"Wav", "a.wav", {}}, Format{"Aiff", "a.aiff", {}},
                    Format{"Au", "a.au", {}}, Format{"Flac", "a.flac", {}},
                    Format{"Mp3", "a.mp3", {"-ar", "16000"}}, Format{"Aac", "a.m4a", {}},
                    Format{"Alac", "a.m4a", {"-c:a", "alac"}}, Format{"Vorbis", "a.ogg", {}},
                    Format{"Opus", "a.opus", {"-compression_level", "0"}},
                    Format{"Wma", "a.wma", {"-b:a", "32k"}}, Format{"WavPack", "a.wv", {}},
                    Format{"Video",
                           "a.mkv",
                           {"-f", "lavfi", "-i", "color=s=32x32:r=1:d=180", "-c:v", "mpeg4"}}),
    [](const auto& test) { return test.param.name; });

TEST_F(AudioTest, LevelOffsetAndSurroundingSilenceChangeNothing) {
  const Samples original = Hear({music_});
  Samples copy = Joined({Silence(5.003), Scaled(music_, 0.25F), Silence(3)});
  for (float& sample : copy) sample += 0.01F;
  const Samples heard = Hear({copy});
  EXPECT_NEAR(std::sqrt(Dot(original, original) / original.size()), 0.1, 1e-4);
  ASSERT_NEAR(heard.size(), original.size(), 256);
  for (size_t i = 0; i + 256 < original.size(); ++i) ASSERT_NEAR(heard[i], original[i], 1e-3) << i;
}

TEST_F(AudioTest, ChannelsThatCancelAreStillHeard) {
  EXPECT_EQ(Hear({music_, Scaled(music_, -1)}), Hear({music_}));
}

TEST_F(AudioTest, BothSidesOfOrdinaryStereoAreHeard) {
  const Samples right = Music(Style::kDrums, 2, 4);
  Samples mix = music_;
  AddScaled(right, 1, mix);
  EXPECT_GT(Likeness(Hear({music_, right}), Hear({mix})), 0.99);
  EXPECT_LT(Likeness(Hear({music_}), Hear({mix})), 0.8);
}

TEST_F(AudioTest, TheHashIgnoresTagsButNotAudio) {
  const std::string plain =
      Ffmpeg({"-i", folder_.Write("in.wav", Wav({music_})), folder_ / "a.mp3"});
  const SourceInfo tagged =
      Must(DecodeFile(Ffmpeg({"-i", plain, "-c", "copy", "-write_id3v1", "1", "-metadata",
                              "artist= Nina ", "-metadata", "album=Live", "-metadata", "genre=Jazz",
                              "-metadata", "date=1965-10-01", folder_ / "b.mp3"})))
          .info;
  Arguments values;
  for (const Attribute* tag : {&kTitle, &kArtist, &kAlbum, &kGenre, &kYear})
    values.push_back(tagged.tags[*tag].ToString());
  EXPECT_EQ(values, (Arguments{"", "Nina", "Live", "Jazz", "1965"}));
  EXPECT_EQ(tagged.audio_hash, Must(DecodeFile(plain)).info.audio_hash);
  EXPECT_NE(Must(Decode(Wav({music_}))).info.audio_hash,
            Must(Decode(Wav({music_}, 16000))).info.audio_hash);
}

TEST_F(AudioTest, TheShortestSoundIsAcceptedAmidSilence) {
  EXPECT_NEAR(Hear({Joined({Silence(2), Tone(440, 1.3), Silence(2)})}).size(), 1.3 * 22050, 300);
}

TEST_F(AudioTest, BadInputIsRefusedWithItsCause) {
  EXPECT_TRUE(IsRefused(Decode(""), "empty"));
  EXPECT_TRUE(IsRefused(Decode("These are the liner notes.\n"), "not audio"));
  EXPECT_TRUE(IsRefused(
      DecodeFile(Ffmpeg({"-f", "lavfi", "-i", "color", "-frames", "1", folder_ / "cover.png"})),
      "not audio"));
  EXPECT_TRUE(IsRefused(Decode(Wav({Samples()})), "no audio"));
  EXPECT_TRUE(IsRefused(Decode(Wav({Silence(5)})), "silent"));
  EXPECT_TRUE(IsRefused(Decode(Wav({Silence(100, 8000)}, 8000)), "silent"));
  EXPECT_TRUE(IsRefused(Decode(Wav({Samples(50'000, 0.5F)})), "silent"));
  EXPECT_TRUE(IsRefused(Decode(Wav({Tone(440, 1)})), "too short: 1.00 s"));
  for (const float poison : {NAN, INFINITY, 3e38F}) {
    Samples samples = music_;
    samples[30'000] = poison;
    EXPECT_TRUE(IsRefused(Decode(Wav({samples})), "NaN"));
  }
}

TEST_F(AudioTest, AnUploadCannotMakeItOpenAnotherFile) {
  const std::string other = folder_.Write("other.wav", Wav({music_}));
  std::filesystem::current_path(folder_.path());
  const UniqueFd watch(inotify_init1(IN_NONBLOCK));
  ASSERT_GE(inotify_add_watch(watch.get(), other.c_str(), IN_OPEN), 0);
  EXPECT_TRUE(IsRefused(Decode("ffconcat version 1.0\nfile other.wav\n"), "playlist"));
  EXPECT_TRUE(IsRefused(Decode("#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nfile://" + other +
                               "\n#EXT-X-ENDLIST\n"),
                        "not audio"));
  std::array<char, 256> events{};
  EXPECT_LT(read(watch.get(), events.data(), events.size()), 0);
  Must(DecodeFile(other));
  EXPECT_GT(read(watch.get(), events.data(), events.size()), 0);
  std::filesystem::current_path("/");
}

TEST_F(AudioTest, ResamplingGivesFfmpegsSamples) {
  for (const auto& [from_hz, to_hz] : std::vector<std::pair<int, int>>{
           {44100, 22050}, {48000, 22050}, {88200, 22050}, {96000, 22050}, {22050, 16000}}) {
    for (const size_t size : {20'000, 20'001, 20'002}) {
      SCOPED_TRACE(absl::StrCat(size, " samples at ", from_hz, " Hz"));
      Samples noise = Noise(1, 1, from_hz);
      noise.resize(size);
      const std::string bytes =
          Contents(Ffmpeg({"-i", folder_.Write("in.wav", Wav({noise}, from_hz)), "-ar",
                           absl::StrCat(to_hz), "-f", "f32le", folder_ / "out.raw"}));
      const Samples ours = Resample(noise, from_hz, to_hz);
      ASSERT_EQ(ours.size(), bytes.size() / sizeof(float));
      for (size_t i = 0; i < ours.size(); ++i)
        ASSERT_NEAR(ours[i], reinterpret_cast<const float*>(bytes.data())[i], 1e-6) << i;

      Resampler resampler = Must(Resampler::Create(from_hz, to_hz));
      Samples piece_by_piece;
      for (size_t at = 0, length = 1; at < size; at += length++)
        resampler.Push(std::span(noise).subspan(at, std::min(length, size - at)), piece_by_piece);
      resampler.Finish(piece_by_piece);
      EXPECT_TRUE(piece_by_piece == ours);
    }
  }
}

TEST_F(AudioTest, ARateThatCannotBeResampledIsRefused) {
  EXPECT_TRUE(IsRefused(DecodeFile(folder_.Write("odd.wav", Wav({Noise(1, 1)}, 2'819'048))),
                        "cannot be resampled"));
}

TEST_F(AudioTest, AResamplerRemembersNothingOfTheOneBefore) {
  const Samples first = Resample(music_, 22050, 12000);
  Samples unfinished;
  Must(Resampler::Create(22050, 12000)).Push(Noise(1, 0.77), unfinished);
  EXPECT_EQ(Resample(music_, 22050, 12000), first);
}

TEST_F(AudioTest, CancellingStopsTheWork) {
  const UniqueFd file = Must(OpenForReading(folder_.Write("a.wav", Wav({music_}))));
  bool cancelled = false;
  const Listener listener{[&](const SourceInfo&) {
                            cancelled = true;
                            return std::vector<TimeRange>(1);
                          },
                          [](size_t, const absl::StatusOr<Sounds>&) { return absl::OkStatus(); }};
  EXPECT_TRUE(absl::IsCancelled(DecodeAudio(file.get(), listener, [&] { return cancelled; })));
}

}  // namespace
}  // namespace akin
