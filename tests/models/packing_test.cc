#include "models/analysis/packing.h"

#include "models/math/half.h"
#include "models/math/random.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

TEST(PackingTest, ALongDescriptorTakesAByteAValueAndComesBackAsItWasRounded) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<float> values(513 + random.Below(700));
    const auto range = static_cast<float>(std::pow(10, random.Between(-3, 2)));
    const auto least = static_cast<float>(range * random.Between(-2, 2));
    for (float& value : values) value = least + range * static_cast<float>(random.Uniform());
    const std::vector<float> rounded = RoundDescriptor(values);
    for (size_t d = 0; d < values.size(); ++d) ASSERT_NEAR(rounded.at(d), values[d], range / 170);
    EXPECT_LE(PackDescriptor(rounded).size(), values.size() + 6);
    EXPECT_EQ(UnpackDescriptor(PackDescriptor(rounded)), rounded);
    // As an earlier release stored it.
    const std::vector<float> halves = DecodeHalves(EncodeHalves(values));
    EXPECT_EQ(UnpackDescriptor(EncodeHalves(values)), halves);
    EXPECT_EQ(UnpackDescriptor(PackDescriptor(halves)), halves);
  }
}

TEST(PackingTest, TheStoredFormStaysAsItIs) {
  EXPECT_EQ(UnpackDescriptor(std::string("\x00\xBC\x00\x38\x01\x01\x00\x03\xFF", 9)),
            (std::vector{-1.0F, 0.5F, 126.5F}));
  EXPECT_EQ(UnpackDescriptor(std::string("\x00\xBC\x00\x38\x00\x02\x04", 7)),
            (std::vector{0.0F, 1.0F}));
  EXPECT_EQ(PackDescriptor(std::vector{1.0F, -2.5F}), EncodeHalves(std::vector{1.0F, -2.5F}));
}

}  // namespace
}  // namespace akin
