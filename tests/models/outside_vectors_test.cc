#include "models/training/files/outside_vectors.h"

#include "tests/support/expect.h"
#include "tests/support/npy.h"

namespace akin {
namespace {

class OutsideVectorsTest : public testing::Test {
 protected:
  absl::StatusOr<OutsideVectors> Read(const std::string& array,
                                      const std::string& rows = "path\na.wav\nb.wav\na.wav\n") {
    folder_.Write("v.rows.csv", rows);
    return ReadOutsideVectors({folder_.Write("v.npy", array)});
  }

  TempFolder folder_;
  const std::string first_ = folder_.Write("a.wav", "");
  const std::string second_ = folder_.Write("b.wav", "");
  const std::string singles_ = Npy<float>({1, 2, 3, 4, -1, 0.5}, "<f4", "(3, 2)");
};

TEST_F(OutsideVectorsTest, EveryPrecisionAndOrderGivesTheSameRows) {
  for (const std::string& array :
       {singles_, Npy<double>({1, 3, -1, 2, 4, 0.5}, "<f8", "(3, 2)", "True"),
        Npy<uint16_t>({0x3C00, 0x4000, 0x4200, 0x4400, 0xBC00, 0x3800}, "<f2", "(3, 2)")}) {
    const OutsideVectors files = Must(Read(array));
    const std::span<const float> values = files.at(first_).vectors.values();
    EXPECT_EQ(std::vector(values.begin(), values.end()), (std::vector<float>{1, 2, -1, 0.5}));
    EXPECT_EQ(files.at(second_).stretches.at(0).end_seconds, INFINITY);
  }
}

TEST_F(OutsideVectorsTest, TakesATableAsASpreadsheetSavesIt) {
  const OutsideVectors files = Must(
      Read(singles_,
           "Rows\r\n\r\nEnd_Seconds;PATH;start_seconds\r\n3;a.wav;0\r\n;b.wav;\r\n6,5;a.wav;3"));
  EXPECT_EQ(files.at(first_).stretches.at(1).start_seconds, 3);
  EXPECT_EQ(files.at(first_).stretches.at(1).end_seconds, 6.5);
}

TEST_F(OutsideVectorsTest, NamesWhatIsWrong) {
  EXPECT_TRUE(IsRefused(Read("PK\3\4 an archive of arrays"), "numpy.save"));
  EXPECT_TRUE(IsRefused(Read(singles_.substr(0, 140)), "3 rows of 2"));
  EXPECT_TRUE(IsRefused(Read(Npy<int>({1, 2, 3}, "<i4", "(3, 1)")), "float32"));
  EXPECT_TRUE(IsRefused(Read(Npy<float>({1, 2, 3}, "<f4", "(3,)")), "two dimensions"));
  EXPECT_TRUE(IsRefused(Read(Npy<float>({1, NAN, 3}, "<f4", "(3, 1)")), "NaN"));
  EXPECT_TRUE(IsRefused(Read(singles_, "path\na.wav\n"), "has 1 rows"));
  EXPECT_TRUE(IsRefused(Read(singles_, "path,end_seconds\na.wav,1:30\n"), "row 2: end_seconds"));
  EXPECT_TRUE(IsRefused(Read(singles_, "path,start_seconds,end_seconds\na.wav,3,3"), "its start"));
}

}  // namespace
}  // namespace akin
