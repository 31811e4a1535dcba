#pragma once

#include <memory>
#include <set>

#include "storage/catalogue.h"

namespace akin {

// A track's stored descriptor, if that fits the model. Empty if the model has not heard the track.
absl::StatusOr<std::vector<float>> ReadDescriptor(const CatalogueReader& catalogue, TrackId id,
                                                  Role role, const DescriptorSpace& space);

class Indexes;

// What belongs to a library for as long as its models stay the same and no backup is restored.
struct Edition {
  int64_t number = 0;
  std::shared_ptr<const Analyser> analyser;
  // Of the roles that a reindex is changing; null when none is under way.
  std::shared_ptr<const Analyser> next_analyser;
  // Editions with the same tracks and models share them. The library makes new ones for null.
  std::shared_ptr<Indexes> indexes;
  // The analyser lacks these, so that the rest of the library can still be read.
  std::set<Role> damaged_roles;

  // Without indexes. Its number is left to the caller.
  static absl::StatusOr<Edition> Of(ModelFiles models, const ModelFiles& next_models);
  static absl::StatusOr<Edition> Of(const Catalogue& catalogue);
};

}  // namespace akin
