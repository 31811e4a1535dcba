#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "common/files.h"
#include "models/math/matrix.h"

namespace akin {
namespace v1 {
class Tensor;
}

// Matrices in half precision, kept in an unlinked file and mapped, so that a corpus of any size
// takes only the memory that the system can spare.
class FeatureStore {
 public:
  struct Handle {
    size_t offset_bytes = 0;
    size_t rows = 0;
    size_t cols = 0;
  };

  static absl::StatusOr<FeatureStore> Create(const std::filesystem::path& folder);

  // Before Finish, from one thread at a time. A failure to write is reported by Finish.
  Handle Add(const v1::Tensor& halves);
  absl::Status Finish();

  // After Finish, from any thread. The first fills `out` with whole rows from `row` on.
  void Read(const Handle& matrix, size_t row, std::span<float> out) const;
  Matrix Read(const Handle& matrix) const;

 private:
  explicit FeatureStore(UniqueFd file) : file_(std::move(file)) {}

  UniqueFd file_;
  size_t size_bytes_ = 0;
  absl::Status written_;
  std::shared_ptr<const char> mapped_;
};

}  // namespace akin
