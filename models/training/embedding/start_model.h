#pragma once

#include <filesystem>

#include "akin/v1/model.pb.h"
#include "models/embedding/embedding.h"

namespace akin {

// A default model that a trainer builds on.
struct StartModel {
  // From a model file or folder; empty for the shipped one.
  static absl::StatusOr<StartModel> Read(const std::filesystem::path& path);

  // Adds what this model heard to the provenance of one that builds on it.
  void PassOn(v1::Provenance& next) const;

  Encoder encoder;
  Embedding embedding;
  std::string id;
  v1::Provenance provenance;
};

}  // namespace akin
