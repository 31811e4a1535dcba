#include "akin/v1/model.pb.h"
#include "models/analysis/sound_steps.h"
#include "models/format/model_file.h"
#include "tests/support/frozen.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

class ExcerptsTest : public testing::Test {
 protected:
  ExcerptsTest() {
    fs::create_directory(music_);
    for (int seed = 1; seed <= 3; ++seed) AddSong(seed);
    fs::copy(standard_models_, mixed_models_);
    v1::Model model;
    Must(Unseal(FrozenModels().at(Role::kMcRbm), model));
    StateExcerpting({.excerpt_count = 2, .excerpt_seconds = 2, .whole_seconds = 5}, model);
    fs::remove(mixed_models_ + "/mcrbm.akin");
    folder_.Write("mixed/mcrbm.akin", Seal(model));
  }

  std::string AddSong(int seed) {
    return folder_.Write(absl::StrCat("music/", seed, ".wav"),
                         Wav({Music(static_cast<Style>(seed % 3), seed, 12)}));
  }

  static std::string Neighbours(const TestServer& server, const std::string& kind) {
    const Outcome outcome = server.Cli({"--json", "similar", "1", "--descriptor", kind});
    EXPECT_EQ(outcome.exit_status, 0) << outcome.err;
    return outcome.out;
  }

  TempFolder folder_;
  const std::string music_ = folder_ / "music";
  const std::string standard_models_ = FrozenPath("models-1");
  const std::string mixed_models_ = folder_ / "mixed";
};

TEST_F(ExcerptsTest, ThePresentModelsAndTheNextEachHearTheirOwnDuringAReindex) {
  const TestServer server(folder_ / "library.db", {"--models", standard_models_});
  server.Cli({"add", "-j", "1", music_});
  // A song that is away keeps the reindex open while another is added.
  fs::rename(music_ + "/3.wav", folder_ / "3.wav");
  ASSERT_EQ(server.Cli({"reindex", "--models", mixed_models_}).exit_status, 1);
  ASSERT_EQ(server.Cli({"add", AddSong(4)}).exit_status, 0);
  fs::rename(folder_ / "3.wav", music_ + "/3.wav");

  const TestServer standard(folder_ / "standard.db", {"--models", standard_models_});
  const TestServer mixed(folder_ / "mixed.db", {"--models", mixed_models_});
  for (const TestServer* fresh : {&standard, &mixed}) fresh->Cli({"add", "-j", "1", music_});
  ASSERT_NE(Neighbours(mixed, "mcrbm"), Neighbours(standard, "mcrbm"));
  EXPECT_EQ(Neighbours(mixed, "default"), Neighbours(standard, "default"));

  EXPECT_EQ(Neighbours(server, "mcrbm"), Neighbours(standard, "mcrbm"));
  ASSERT_EQ(server.Cli({"reindex"}).exit_status, 0);
  EXPECT_EQ(Neighbours(server, "mcrbm"), Neighbours(mixed, "mcrbm"));
}

}  // namespace
}  // namespace akin
