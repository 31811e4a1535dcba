#pragma once

#include <memory>
#include <mutex>

#include "storage/search/descriptor_index.h"
#include "storage/sqlite/catalogue.h"

namespace akin {

// Whether a stored descriptor has the model's size and is finite.
bool IsSound(const DescriptorSpace& space, std::span<const float> descriptor);

// Where one model's index is kept once it is loaded. Editions that have the same model share it.
class IndexSlot {
 public:
  DescriptorIndex* get() const;
  // Unless it is loaded. No write may run meanwhile. Damaged tracks are logged and left out.
  absl::Status Load(const Catalogue& catalogue, Role role, const DescriptorSpace& space);

 private:
  mutable std::mutex mutex_;
  std::unique_ptr<DescriptorIndex> index_;  // Guarded by mutex_, and set once.
};

// What belongs to a library for as long as its models stay the same and no backup is restored.
struct Edition {
  int64_t number = 0;
  std::shared_ptr<const Analyser> analyser;
  // Of the roles that a reindex is changing; null when none is under way.
  std::shared_ptr<const Analyser> next_analyser;
  std::map<Role, std::shared_ptr<IndexSlot>> indexes;

  // With no index loaded. Its number is left to the caller.
  static absl::StatusOr<Edition> Of(const ModelFiles& models, const ModelFiles& next_models);
  static absl::StatusOr<Edition> Of(const Catalogue& catalogue);
};

}  // namespace akin
