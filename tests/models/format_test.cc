#include <cmath>

#include "akin/v1/model.pb.h"
#include "models/analysis/analyser.h"
#include "models/format/model_file.h"
#include "models/format/tensor.h"
#include "models/math/kernels.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

constexpr auto kDataLoss = absl::StatusCode::kDataLoss;

TEST(ModelFileTest, EveryCutAndEveryChangedByteIsNoticed) {
  v1::Model model;
  model.mutable_provenance()->set_settings("some settings");
  const std::string bytes = Seal(model);
  v1::Model read;
  Must(Unseal(bytes, read));
  EXPECT_EQ(read.provenance().settings(), "some settings");
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 0x10;
    EXPECT_FALSE(Unseal(changed, read).ok()) << i;
    EXPECT_EQ(Unseal(bytes.substr(0, i), read).code(), kDataLoss) << i;
  }
}

TEST(ModelFileTest, ANewerFormatIsToldFromDamage) {
  v1::Model model;
  std::string bytes = Seal(model);
  ++bytes[8];
  EXPECT_TRUE(Fails(Unseal(bytes, model), absl::StatusCode::kFailedPrecondition, "newer release"));
}

TEST(ModelFileTest, NonsenseBehindAGoodChecksumIsRefused) {
  v1::Model shipped;
  Must(Unseal(Must(WithShippedModels({})).at(Role::kMcRbm), shipped));
  const auto load_with = [&](const std::function<void(v1::McRbmModel&)>& spoil) {
    v1::Model model = shipped;
    spoil(*model.mutable_mcrbm());
    return Analyser::Create({{Role::kMcRbm, Seal(model)}}).status();
  };
  Must(load_with([](auto& /*model*/) {}));
  EXPECT_TRUE(Fails(load_with([](auto& m) { m.mutable_weights()->mutable_pooling()->set_rows(9); }),
                    kDataLoss, "wrong size"));
  EXPECT_TRUE(Fails(load_with([](auto& m) {
                      WriteTensor(Matrix(1, 512, NAN), Precision::kHalf,
                                  *m.mutable_weights()->mutable_mean_bias());
                    }),
                    kDataLoss, "not finite"));
  EXPECT_TRUE(
      Fails(load_with([](auto& m) { m.mutable_mel()->set_hop_samples(0); }), kDataLoss, "mel"));
  EXPECT_TRUE(Fails(load_with([](auto& m) { m.set_block_frames(400); }), kDataLoss, "block"));
  EXPECT_TRUE(
      Fails(load_with([](auto& m) { m.mutable_space()->set_step(0); }), kDataLoss, "space"));
}

TEST(AnalyserTest, ExtremeSoundsGiveFiniteDescriptorsThatSumToOne) {
  const auto analyser = Must(Analyser::Create(Must(WithShippedModels({}))));
  Samples click(kMinSoundSamples);
  click[100] = 16;
  for (const Samples& samples : {click, Tone(50, 2), Tone(11000, 2), Noise(1, 2)}) {
    const std::vector<float> descriptor =
        Must(analyser->Analyse(Sound{{samples}})).descriptors.at(Role::kMcRbm);
    EXPECT_EQ(descriptor.size(), 625 + 512);
    EXPECT_NEAR(Sum(descriptor), 1, 1e-3);
  }
}

}  // namespace
}  // namespace akin
