#pragma once

#include "tests/support/frozen.h"
#include "tests/support/postgres.h"
#include "tests/support/synthetic_audio.h"

namespace akin {

// For servers that share a new library with tiny models.
class ClusterTest : public testing::Test {
 protected:
  std::shared_ptr<TestServer> NewServer(const TestPostgres* standby = nullptr) const {
    return std::make_shared<TestServer>(
        postgres_.Uri(standby),
        Arguments{"--cache", folder_ / "cache", "--models", FrozenPath("models-1")});
  }

  std::string Song(int seed, const std::string& folder = "music") const {
    return folder_.Write(absl::StrCat(folder, "/", seed, ".wav"),
                         Wav({Music(static_cast<Style>(seed % 3), seed, 3)}));
  }

  TestPostgres postgres_;
  TempFolder folder_;
};

}  // namespace akin
