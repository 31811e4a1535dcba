// Files that have broken other programs. Each must give the music that is in it.

#include "models/audio/take_fingerprint.h"
#include "tests/support/hearing.h"
#include "tests/support/programs.h"

namespace akin {
namespace {

// An ID3v2.3 tag of the given frames.
std::string Id3(const std::vector<std::pair<std::string, std::string>>& frames) {
  std::string body;
  for (const auto& [name, data] : frames) {
    body += name;
    for (const int shift : {24, 16, 8, 0}) body += static_cast<char>(data.size() >> shift);
    body += std::string(2, '\0') + data;
  }
  std::string tag("ID3\x03\x00\x00", 6);
  for (const int shift : {21, 14, 7, 0}) tag += static_cast<char>(body.size() >> shift & 0x7F);
  return tag + body;
}

std::string Cover(size_t bytes) {
  return Id3({{"APIC", std::string("\0image/jpeg\0\x03\0", 14) + std::string(bytes, '\xFF')}});
}

class AwkwardFileTest : public testing::Test {
 protected:
  std::string EncodeWav(const std::string& wav, const std::string& name, Arguments options = {}) {
    options.insert(options.begin(), {"-i", folder_.Write("input.wav", wav)});
    options.push_back(folder_ / name);
    return Contents(Ffmpeg(options));
  }
  std::string Encode(const std::string& name, const Arguments& options = {}) {
    return EncodeWav(Wav({music_}), name, options);
  }
  std::string BareMp3(const Samples& samples, const std::string& rate_hz = "22050") {
    return EncodeWav(Wav({samples}), "a.mp3",
                     {"-ar", rate_hz, "-id3v2_version", "0", "-write_xing", "0", "-q:a", "4"});
  }

  Recording Decode(const std::string& bytes) {
    return Must(DecodeFile(folder_.Write("any.mp3", bytes)));
  }

  Recording ExpectMusic(const std::string& bytes, double seconds = 6) {
    Recording recording = Decode(bytes);
    EXPECT_NEAR(recording.info.duration_seconds, seconds, 0.2);
    EXPECT_NEAR(HeardSeconds(recording.sound), seconds, 0.2);
    EXPECT_GT(
        Likeness(recording.sound.excerpts.front(), Must(DecodeFile(wav_)).sound.excerpts.front()),
        0.9);
    return recording;
  }

  // Of a long file: the pitch of the first excerpt, and of the last.
  void ExpectTwoTones(const std::string& bytes, double seconds) {
    const Recording recording = Decode(bytes);
    EXPECT_NEAR(recording.info.duration_seconds, seconds, 0.5);
    EXPECT_NEAR(HeardSeconds(recording.sound), 60, 0.5);
    EXPECT_NEAR(PitchHz(recording.sound.excerpts.front()), 400, 3);
    EXPECT_NEAR(PitchHz(recording.sound.excerpts.back()), 700, 3);
  }

  TempFolder folder_;
  const Samples music_ = Music(Style::kPiano, 1, 6);
  const std::string wav_ = folder_.Write("music.wav", Wav({music_}));
};

TEST_F(AwkwardFileTest, CoverArtSoundLargeOrCorrupt) {
  const std::string picture =
      Ffmpeg({"-f", "lavfi", "-i", "testsrc=s=1600x1600", "-frames", "1", folder_ / "cover.png"});
  for (const char* name : {"a.mp3", "a.flac", "a.m4a"}) {
    ExpectMusic(Encode(name, {"-i", picture, "-map", "0", "-map", "1", "-c:v", "copy",
                              "-disposition:v", "attached_pic"}));
  }
  EXPECT_EQ(ExpectMusic(Cover(12 << 20) + BareMp3(music_)).info.tags, Attributes());
}

TEST_F(AwkwardFileTest, AnId3TagBeforeAFlacUnderTheWrongExtension) {
  ExpectMusic(Cover(100) + Encode("a.flac"));
  ExpectMusic(Cover(3 << 20) + Encode("a.flac"));
}

TEST_F(AwkwardFileTest, TagsThatAreNotUtf8OrAreHuge) {
  const Attributes id3 =
      ExpectMusic(Id3({{"TIT2", std::string("\0Caf\xE9", 5)}}) + BareMp3(music_)).info.tags;
  EXPECT_EQ(id3[kTitle].text, "Café");
  const Attributes comments =
      ExpectMusic(Encode("a.flac", {"-metadata", "title=Caf\xE9", "-metadata",
                                    "album=" + std::string(9000, 'x')}))
          .info.tags;
  EXPECT_EQ(comments[kTitle].text, "Caf�");
  EXPECT_EQ(comments[kAlbum].text.size(), kMaxTagBytes);
}

TEST_F(AwkwardFileTest, SurroundSoundInAnyChannel) {
  for (const char* pan :
       {"5.1|FC=c0", "5.1|LFE=c0", "7.1|SR=c0", "7.1|FL=c0|FR=c0|BL=-1*c0|BR=-1*c0"}) {
    SCOPED_TRACE(pan);
    ExpectMusic(Encode("a.flac", {"-af", std::string("pan=") + pan}));
  }
}

TEST_F(AwkwardFileTest, EverySampleFormatAndRate) {
  for (const char* codec :
       {"pcm_u8", "pcm_s24le", "pcm_s32le", "pcm_f64le", "pcm_mulaw", "adpcm_ms"}) {
    SCOPED_TRACE(codec);
    ExpectMusic(Encode("a.wav", {"-c:a", codec, "-ac", "2"}));
  }
  for (const char* rate_hz : {"8000", "11025", "44101", "96000", "384000"}) {
    SCOPED_TRACE(rate_hz);
    ExpectMusic(Encode("a.wav", {"-ar", rate_hz}));
  }
}

TEST_F(AwkwardFileTest, LessUsualContainers) {
  for (const char* name :
       {"a.caf", "a.w64", "a.tta", "a.ac3", "a.aac", "a.mp2", "a.ts", "a.webm", "a.spx", "a.voc"}) {
    SCOPED_TRACE(name);
    ExpectMusic(Encode(name));
  }
}

TEST_F(AwkwardFileTest, AnM4aWithItsIndexAtTheEndWholeOrCutOff) {
  const std::string bytes = Encode("a.m4a", {"-b:a", "128k"});
  ASSERT_GT(bytes.find("moov"), bytes.find("mdat"));
  ExpectMusic(bytes);
  EXPECT_TRUE(IsRefused(DecodeFile(folder_.Write("cut.m4a", bytes.substr(0, bytes.size() / 2))),
                        "damaged"));
}

TEST_F(AwkwardFileTest, OfSeveralStreamsTheDefaultOne) {
  ExpectMusic(EncodeWav(
      Wav({Noise(1, 6)}), "a.mka",
      {"-i", wav_, "-map", "0", "-map", "1", "-disposition:0", "0", "-disposition:1", "default"}));
}

TEST_F(AwkwardFileTest, DamageInTheMiddleOrATruncatedDownload) {
  for (const char* name : {"a.mp3", "a.flac", "a.ogg"}) {
    SCOPED_TRACE(name);
    std::string bytes = EncodeWav(Wav({Music(Style::kOrgan, 1, 12)}), name);
    EXPECT_NEAR(Decode(bytes.substr(0, bytes.size() / 2)).info.duration_seconds, 5.5, 1.5);
    bytes.replace(bytes.size() / 2, 300, 300, 'x');
    EXPECT_GT(HeardSeconds(Decode(bytes).sound), 10);
  }
}

TEST_F(AwkwardFileTest, TwoMp3sOfDifferentRatesJoined) {
  ExpectTwoTones(BareMp3(Tone(400, 50), "44100") + BareMp3(Tone(700, 70), "16000"), 120);
}

TEST_F(AwkwardFileTest, ChainedOgg) {
  for (const char* name : {"a.ogg", "a.opus"}) {
    for (const char* second_rate_hz : {"48000", "16000"}) {
      SCOPED_TRACE(absl::StrCat(name, " ", second_rate_hz));
      const std::string first =
          EncodeWav(Wav({Tone(400, 40)}), name, {"-ar", "48000", "-compression_level", "0"});
      ExpectTwoTones(first + EncodeWav(Wav({Tone(700, 50)}), name,
                                       {"-ar", second_rate_hz, "-compression_level", "0"}),
                     90);
    }
  }
}

TEST_F(AwkwardFileTest, VariableBitrateWithoutALengthHeader) {
  // The start costs few bits, so a guess from it would be several times too long.
  EXPECT_NEAR(Decode(BareMp3(Joined({Silence(20), Noise(1, 60)}))).info.duration_seconds, 80, 0.2);
}

TEST_F(AwkwardFileTest, AWavWithAFalseLength) {
  for (const uint32_t stated : {0U, 4000U, 0x7000'0000U, 0xFFFF'FFFFU}) {
    SCOPED_TRACE(stated);
    std::string bytes = Wav({music_});
    bytes.replace(40, 4, reinterpret_cast<const char*>(&stated), 4);
    ExpectMusic(bytes);
  }
  const std::string trailing_chunk =
      "junk" + std::string("\0\0\1\0", 4) + std::string(1 << 16, '\x3E');
  ExpectMusic(Wav({music_}) + trailing_chunk);
}

TEST_F(AwkwardFileTest, MinutesOfSilenceAroundAndBetweenSongs) {
  ExpectTwoTones(Wav({Joined({Silence(70, 8000), Tone(400, 50, 8000), Silence(400, 8000),
                              Tone(700, 30, 8000), Silence(50, 8000)})},
                     8000),
                 600);
}

TEST_F(AwkwardFileTest, ATwoSecondJingle) {
  ExpectMusic(BareMp3({music_.begin(), music_.begin() + 2 * kSampleRateHz}), 2);
}

TEST_F(AwkwardFileTest, AFingerprintKnowsItsRecordingFromOthersOfTheSameSound) {
  for (const double seconds : {15, 100}) {
    const Samples song = Music(Style::kPiano, 1, seconds);
    const auto of = [&](const std::string& bytes) { return TakeFingerprint(Decode(bytes).sound); };
    const Fingerprint original = of(Wav({song}));
    EXPECT_TRUE(original.Matches(
        of(BareMp3(Joined({Silence(5), Scaled(song, 0.25F), Silence(1)}), "16000"))));
    EXPECT_FALSE(original.Matches(of(Wav({Music(Style::kPiano, 2, seconds)}))));
    EXPECT_FALSE(original.Matches(Fingerprint(original.bytes().substr(1))));
    EXPECT_FALSE(of(Wav({Tone(220, seconds)})).Matches(of(Wav({Tone(440, seconds)}))));
  }
}

}  // namespace
}  // namespace akin
