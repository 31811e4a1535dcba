#pragma once

#include <memory>
#include <set>

#include "absl/synchronization/mutex.h"
#include "storage/catalogue.h"
#include "storage/search/descriptor_index.h"

namespace akin {

// A track's stored descriptor, if that fits the model. Empty if the model has not heard the track.
absl::StatusOr<std::vector<float>> ReadDescriptor(const CatalogueReader& catalogue, TrackId id,
                                                  Role role, const DescriptorSpace& space);

// Where one model's index is kept once it is loaded. Editions that have the same model share it.
// Load and Mirror must not run during a write, nor during each other.
class IndexSlot {
 public:
  IndexSlot(Role role, DescriptorSpace space) : role_(role), space_(std::move(space)) {}

  const DescriptorIndex* get() const { return Loaded(); }
  // What the index lacks for that reason.
  const Damage& damage() const { return damage_; }

  // Unless it is loaded.
  absl::Status Load(const Catalogue& catalogue);
  // Brings it into step with the write that has just been made, if it is loaded.
  void Mirror(const Catalogue& catalogue, const TrackChanges& changes);

 private:
  DescriptorIndex* Loaded() const;

  const Role role_;
  const DescriptorSpace space_;
  Damage damage_;

  mutable absl::Mutex mutex_;
  std::unique_ptr<DescriptorIndex> index_ ABSL_GUARDED_BY(mutex_);
};

// What belongs to a library for as long as its models stay the same and no backup is restored.
struct Edition {
  int64_t number = 0;
  std::shared_ptr<const Analyser> analyser;
  // Of the roles that a reindex is changing; null when none is under way.
  std::shared_ptr<const Analyser> next_analyser;
  // One for each of the analyser's models.
  std::map<Role, std::shared_ptr<IndexSlot>> indexes;
  // The analyser lacks these, so that the rest of the library can still be read.
  std::set<Role> damaged_roles;

  // With no index loaded. Its number is left to the caller.
  static absl::StatusOr<Edition> Of(ModelFiles models, const ModelFiles& next_models);
  static absl::StatusOr<Edition> Of(const Catalogue& catalogue);
};

}  // namespace akin
