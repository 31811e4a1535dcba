#pragma once

#include <map>
#include <memory>

#include "common/role.h"
#include "models/analysis/extractor.h"

namespace akin {
namespace v1 {
class DescriptorSpace;
class Model;
}  // namespace v1

// FAILED_PRECONDITION for a kind of model that this release does not know.
absl::StatusOr<Role> RoleOf(const v1::Model& model);

struct Encoder;
// Models that carry the same encoder share it.
struct LoadedEncoders {
  std::map<std::string, std::shared_ptr<const Encoder>> by_digest;
};

struct LoadedExtractor {
  std::unique_ptr<const Extractor> extractor;
  // Within the model.
  const v1::DescriptorSpace* space = nullptr;
};

// DATA_LOSS unless `model` is a sound one of that role; FAILED_PRECONDITION if it needs a front end
// that this release does not have.
absl::StatusOr<LoadedExtractor> LoadExtractor(Role role, const v1::Model& model,
                                              LoadedEncoders& encoders);

}  // namespace akin
