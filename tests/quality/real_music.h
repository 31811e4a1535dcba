#pragma once

#include <cstdlib>
#include <filesystem>

#include "tests/support/programs.h"

namespace akin {

// Tests on the labelled music in the folder that AKIN_DATA names; skipped without it.
class RealMusicTest : public testing::Test {
 protected:
  void SetUp() override {
    const char* data = std::getenv("AKIN_DATA");
    if (data == nullptr) GTEST_SKIP() << "no data folder: run `./run test DATA`";
    data_ = data;
  }

  std::string LabelsOf(const std::string& set) const { return data_ / set / "labels.csv"; }

  std::filesystem::path data_;
  TempFolder folder_;
};

}  // namespace akin
