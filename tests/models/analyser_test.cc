#include "models/analysis/analyser.h"

#include "absl/strings/ascii.h"
#include "akin/v1/akin.pb.h"
#include "akin/v1/model.pb.h"
#include "models/analysis/sound_steps.h"
#include "models/audio/take_fingerprint.h"
#include "models/format/model_file.h"
#include "tests/support/frozen.h"
#include "tests/support/hearing.h"

namespace akin {
namespace {

constexpr Excerpting kBrief{.excerpt_count = 2, .excerpt_seconds = 3, .whole_seconds = 8};

ModelFiles Edited(ModelFiles files, Role role, const std::function<void(v1::Model&)>& edit) {
  v1::Model model;
  Must(Unseal(files.at(role), model));
  edit(model);
  files[role] = Seal(model);
  return files;
}

TEST(RoleTest, TheTableAgreesWithTheApi) {
  ASSERT_EQ(kRoles.size(), v1::DescriptorKind_descriptor()->value_count());
  for (const Role role : kRoles) {
    EXPECT_EQ(v1::DescriptorKind_Name(DescriptorKindOf(role)),
              "DESCRIPTOR_" + absl::AsciiStrToUpper(RoleName(role)));
    EXPECT_EQ(Must(RoleNamed(RoleName(role))), role);
    EXPECT_EQ(Must(RoleOfDescriptorKind(DescriptorKindOf(role))), role);
  }
  EXPECT_TRUE(IsRefused(RoleNamed("tempo"), "tempo"));
  EXPECT_TRUE(IsRefused(RoleOfDescriptorKind(99), "99"));
}

TEST(AnalyserTest, AnySubsetOfRolesGivesItsPartOfTheWhole) {
  const ModelFiles all = Must(WithShippedModels({}));
  const Sound sound{{Music(Style::kPiano, 1, 2)}};
  const Analysis whole = Must(Must(Analyser::Create(all))->Analyse(sound));
  const GenrePrediction of_bottleneck =
      Must(Must(Analyser::Create({*all.find(Role::kBottleneck)}))->Analyse(sound)).genre;
  ASSERT_FALSE(of_bottleneck == whole.genre);
  for (size_t subset = 1; subset < 1U << kRoles.size(); ++subset) {
    SCOPED_TRACE(subset);
    ModelFiles files = all;
    Analysis expected = whole;
    for (size_t i = 0; i < kRoles.size(); ++i) {
      if ((subset >> i & 1) != 0) continue;
      files.erase(kRoles[i]);
      expected.descriptors.erase(kRoles[i]);
    }
    if (!files.contains(Role::kGenreHead)) {
      expected.genre = files.contains(Role::kBottleneck) ? of_bottleneck : GenrePrediction();
    }
    const auto analyser = Must(Analyser::Create(files));
    EXPECT_TRUE(Must(analyser->Analyse(sound)) == expected);
    EXPECT_TRUE(analyser->PredictGenre({{kBriefExcerpting, sound}}) == expected.genre);
    EXPECT_TRUE(analyser->IsWhole(expected));
    expected.descriptors.erase(files.begin()->first);
    EXPECT_FALSE(analyser->IsWhole(expected));
  }
}

class ExcerptingTest : public testing::Test {
 protected:
  TempFolder folder_;
};

TEST_F(ExcerptingTest, EachWayIsHeardAsIfItWereAlone) {
  const std::string path = folder_.Write(
      "a.wav", Wav({Joined({Tone(300, 40, 8000), Tone(500, 40, 8000)})}, /*rate_hz=*/8000));
  const Excerpting ample{.excerpt_count = 1, .excerpt_seconds = 90, .whole_seconds = 90};
  const Sounds sounds = Must(HearFile(path, {Excerpting(), kBrief, ample})).sounds;
  EXPECT_NEAR(HeardSeconds(sounds.at(ample)), 80, 0.01);
  EXPECT_NEAR(HeardSeconds(sounds.at(kBrief)), 6, 0.01);
  EXPECT_NEAR(PitchHz(sounds.at(kBrief).excerpts.at(0)), 300, 1);
  EXPECT_NEAR(PitchHz(sounds.at(kBrief).excerpts.at(1)), 500, 1);
  EXPECT_TRUE(sounds.at(Excerpting()).excerpts == Must(DecodeFile(path)).sound.excerpts);
}

TEST_F(ExcerptingTest, ShippedModelsHearHalfAsMuchAndTakeTheSameFingerprint) {
  const auto shipped = Must(Analyser::Create(Must(WithShippedModels({}))));
  ASSERT_EQ(shipped->excerptings(), std::set{kBriefExcerpting});
  const std::string path =
      folder_.Write("a.wav", Wav({Music(Style::kPiano, 1, 70, 8000)}, /*rate_hz=*/8000));
  const Sounds sounds = Must(HearFile(path, {Excerpting(), kBriefExcerpting})).sounds;
  EXPECT_NEAR(HeardSeconds(sounds.at(kBriefExcerpting)), 30, 0.1);
  EXPECT_LT(Must(shipped->Analyse(sounds))
                .fingerprint.Difference(TakeFingerprint(sounds.at(Excerpting()))),
            0.01);
}

TEST_F(ExcerptingTest, ModelsThatDisagreeEachHearTheirOwn) {
  const auto standard = Must(Analyser::Create(FrozenModels()));
  const auto mixed = Must(Analyser::Create(
      Edited(FrozenModels(), Role::kBottleneck, std::bind_front(StateExcerpting, kBrief))));
  EXPECT_EQ(standard->excerptings(), std::set{Excerpting()});
  ASSERT_EQ(mixed->excerptings(), (std::set{Excerpting(), kBrief}));

  const std::string path = folder_.Write("a.wav", Wav({Music(Style::kPiano, 1, 12)}));
  const Sounds sounds = Must(HearFile(path, mixed->excerptings())).sounds;
  const Analysis brief = Must(standard->Analyse(sounds.at(kBrief)));
  Analysis expected = Must(standard->Analyse(sounds));
  ASSERT_NE(expected.descriptors.at(Role::kBottleneck), brief.descriptors.at(Role::kBottleneck));
  expected.descriptors[Role::kBottleneck] = brief.descriptors.at(Role::kBottleneck);
  expected.genre = brief.genre;
  EXPECT_TRUE(Must(mixed->Analyse(sounds)) == expected);
  EXPECT_TRUE(mixed->PredictGenre(sounds) == brief.genre);
  EXPECT_TRUE(Fails(mixed->Analyse(Sounds{*sounds.find(Excerpting())}),
                    absl::StatusCode::kFailedPrecondition, "2 excerpts of 3 s"));
}

TEST_F(ExcerptingTest, StepsThatCannotBeFollowedAreRefused) {
  const auto load_with = [](const Excerpting& excerpting, uint32_t version) {
    return Analyser::Create(Edited(FrozenModels(), Role::kMcRbm, [&](v1::Model& model) {
      StateExcerpting(excerpting, model);
      model.set_sound_version(version);
    }));
  };
  Must(load_with({}, 1));
  EXPECT_TRUE(Fails(load_with({}, 3), absl::StatusCode::kFailedPrecondition, "front end 3"));
  // A release that knows only version 1 would take this one, and hear it wrongly.
  EXPECT_TRUE(Fails(load_with(kBrief, 1), absl::StatusCode::kDataLoss, "excerpts"));
  for (const Excerpting& impossible :
       {Excerpting{0, 10, 63}, {6, 0, 63}, {7, 10, 63}, {1, 2, 601}}) {
    EXPECT_TRUE(Fails(load_with(impossible, 2), absl::StatusCode::kDataLoss, "excerpts"));
  }
}

}  // namespace
}  // namespace akin
