#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>

#include "absl/synchronization/mutex.h"
#include "storage/catalogue.h"
#include "storage/descriptor_index.h"

namespace akin {

// A catalogue, the models that filled it, and the indexes that mirror it. Every write goes through
// here, so that they stay in step. Thread-safe.
class Library {
 public:
  // A new database takes the models at `models`, which may be empty, and shipped ones for the other
  // roles. An existing one uses its own, and FAILED_PRECONDITION refuses others.
  static absl::StatusOr<std::unique_ptr<Library>> Open(const std::filesystem::path& database,
                                                       const std::filesystem::path& models);

  const Analyser& analyser() const { return *analyser_; }
  absl::StatusOr<std::unique_ptr<Catalogue::Snapshot>> Read() const { return catalogue_->Read(); }

  // Loaded when first asked for. A track whose stored descriptor is damaged is logged and left out.
  absl::StatusOr<const DescriptorIndex*> Index(Role role);
  // Whether a stored descriptor has the model's size and is finite.
  bool IsSound(Role role, std::span<const float> descriptor) const;

  // As in Catalogue.
  absl::StatusOr<TrackChanges> PutSource(const Source& source, std::span<const NewTrack> tracks,
                                         const Move& move);
  absl::Status PutFailure(const Source& source) { return catalogue_->PutFailure(source).status(); }
  absl::StatusOr<TrackChanges> RemoveSources(std::span<const SourceName> names);
  absl::StatusOr<TrackChanges> EditTags(std::span<const TrackEdit> edits);
  absl::StatusOr<TrackChanges> RemoveTracks(std::span<const TrackId> ids);

 private:
  Library(std::unique_ptr<Catalogue> catalogue, std::shared_ptr<const Analyser> analyser)
      : catalogue_(std::move(catalogue)), analyser_(std::move(analyser)) {}

  // Runs a write of the catalogue and mirrors it. `analysed` has the tracks whose audio it stored.
  absl::StatusOr<TrackChanges> Write(const std::function<absl::StatusOr<TrackChanges>()>& write,
                                     std::span<const NewTrack> analysed = {});
  const DescriptorIndex* LoadedIndex(Role role) const;

  const std::unique_ptr<Catalogue> catalogue_;
  const std::shared_ptr<const Analyser> analyser_;

  // Held from a write's start until the indexes have it, and while an index loads.
  absl::Mutex write_mutex_ ABSL_ACQUIRED_BEFORE(indexes_mutex_);
  mutable absl::Mutex indexes_mutex_;
  // Only ever grows.
  std::map<Role, std::unique_ptr<DescriptorIndex>> indexes_ ABSL_GUARDED_BY(indexes_mutex_);
};

}  // namespace akin
