#include "models/sound/fingerprint.h"

#include "models/audio/decode.h"
#include "models/audio/take_fingerprint.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

Fingerprint PrintOf(const Samples& samples) {
  const TempFolder folder;
  return TakeFingerprint(Must(DecodeFile(folder.Write("a.wav", Wav({samples})))).sound);
}

Samples Part(const Samples& samples, double start_seconds, double end_seconds) {
  return {samples.begin() + static_cast<ptrdiff_t>(start_seconds * kSampleRateHz),
          samples.begin() + static_cast<ptrdiff_t>(end_seconds * kSampleRateHz)};
}

TEST(FingerprintTest, ACopyMayStartOrEndElsewhereButASharedPartIsNoCopy) {
  const Samples song = Music(Style::kPiano, 1, 120);
  const Samples other = Music(Style::kPiano, 2, 120);
  const Fingerprint own = PrintOf(song);
  for (const auto& [name, copy] :
       std::map<std::string, Samples>{{"ends 8 s sooner", Part(song, 0, 112)},
                                      {"ends 12 s sooner", Part(song, 0, 108)},
                                      {"starts 6 s later", Part(song, 6, 120)},
                                      {"both", Part(song, 3, 113)},
                                      {"lead-in", Joined({Scaled(Noise(1, 7), 0.1F), song})},
                                      {"silences", Joined({Silence(20), song, Silence(60)})}}) {
    EXPECT_TRUE(own.Matches(PrintOf(copy))) << name;
    EXPECT_TRUE(PrintOf(copy).Matches(own)) << name;
  }
  for (const auto& [name, stranger] : std::map<std::string, Samples>{
           {"another song", other},
           {"same intro", Joined({Part(song, 0, 30), Part(other, 30, 108)})},
           {"same first half", Joined({Part(song, 0, 60), Part(other, 60, 120)})},
           {"same middle", Joined({Part(other, 0, 30), Part(song, 30, 70), Part(other, 70, 120)})},
           {"its opening", Part(song, 0, 30)}}) {
    EXPECT_FALSE(own.Matches(PrintOf(stranger))) << name;
  }
  // One is heard whole, and the other in excerpts.
  EXPECT_TRUE(PrintOf(Part(song, 0, 60)).Matches(PrintOf(Part(song, 0, 67))));
}

}  // namespace
}  // namespace akin
