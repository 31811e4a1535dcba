#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

#include "common/files.h"
#include "common/status.h"

namespace akin {

// A failure ends the test, by an exception that GoogleTest reports.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

inline testing::AssertionResult Holds(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << part << "\" is not in: " << text;
}

inline testing::AssertionResult Fails(const absl::Status& status, absl::StatusCode code,
                                      const std::string& cause) {
  if (status.code() != code) return testing::AssertionFailure() << "the status is " << status;
  return Holds(std::string(status.message()), cause);
}

template <typename T>
testing::AssertionResult Fails(const absl::StatusOr<T>& result, absl::StatusCode code,
                               const std::string& cause) {
  return Fails(result.status(), code, cause);
}

template <typename Result>
testing::AssertionResult IsRefused(const Result& result, const std::string& cause) {
  return Fails(result, absl::StatusCode::kInvalidArgument, cause);
}

// A folder that is removed with this object.
class TempFolder {
 public:
  TempFolder() {
    std::string name = std::filesystem::temp_directory_path() / "akin-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) Must(ErrnoStatus(name));
    path_ = std::filesystem::canonical(name);
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

  // Creates the folders on the way too, and returns the file's path.
  std::string Write(const std::string& name, const std::string& bytes) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

inline std::string Contents(const std::string& path) { return Must(ReadFile(path, 1 << 30)); }

}  // namespace akin
