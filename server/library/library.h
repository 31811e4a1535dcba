#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "server/library/edition.h"

namespace akin {

// A catalogue, the models that filled it, and the indexes that mirror it. Every write goes through
// here, so that they stay in step.
//
// An object is a thread-safe view of one edition. Once another has begun, its reads and writes fail
// as outdated, so no request ever mixes the descriptors of two models. Run goes on from there.
class Library {
 public:
  // A new database takes the models at `models`, which may be empty, and shipped ones for the other
  // roles. An existing one uses its own, and FAILED_PRECONDITION refuses others. The result has no
  // edition, so as to keep none in memory: it serves only for Run and scratch_folder.
  static absl::StatusOr<Library> Open(const std::filesystem::path& database,
                                      const std::filesystem::path& models);

  // Calls `work` with a view of the latest edition, and again if that becomes outdated.
  absl::Status Run(const IsCancelled& is_cancelled,
                   const std::function<absl::Status(Library&)>& work) const;
  static bool IsOutdated(const absl::Status& status);

  const IsCancelled& is_cancelled() const { return is_cancelled_; }
  const Analyser& analyser() const { return *edition_->analyser; }
  const Analyser* next_analyser() const { return edition_->next_analyser.get(); }
  // Why answers from this view are not whole; empty if they are.
  std::string damage() const { return ""; }
  // For large temporary files. It is beside the database, and emptied at every start.
  const std::filesystem::path& scratch_folder() const;

  absl::StatusOr<std::unique_ptr<Catalogue::Snapshot>> Read() const;
  // Loaded when first asked for. It lives as long as this view.
  absl::StatusOr<const DescriptorIndex*> Index(Role role);
  bool IsSound(Role role, std::span<const float> descriptor) const;

  // As in Catalogue.
  absl::StatusOr<TrackChanges> PutSource(const Source& source, std::span<const NewTrack> tracks,
                                         const Move& move);
  absl::Status PutFailure(const Source& source);
  absl::StatusOr<TrackChanges> RemoveSources(std::span<const SourceName> names);
  absl::StatusOr<TrackChanges> EditTags(std::span<const TrackEdit> edits);
  absl::StatusOr<TrackChanges> RemoveTracks(std::span<const TrackId> ids);
  absl::Status CopyTo(const std::filesystem::path& file) const;

  // Begins a new edition, which this view moves to. `change` runs while no other write does, alters
  // the catalogue last of all, and only if it succeeds; it then returns the edition.
  absl::Status Revise(
      const std::function<absl::StatusOr<Edition>(Catalogue&, const Edition&)>& change);

 private:
  struct Shared;

  Library() = default;
  absl::Status CheckIsLatest() const;
  // Runs a write of the catalogue and mirrors it. `analysed` has the tracks whose audio it stored.
  absl::StatusOr<TrackChanges> Write(
      const std::function<absl::StatusOr<TrackChanges>(Catalogue&)>& write,
      std::span<const NewTrack> analysed = {});

  std::shared_ptr<Shared> shared_;
  std::shared_ptr<const Edition> edition_;
  IsCancelled is_cancelled_ = NeverCancelled;
};

// What to tell of a track whose stored analysis cannot be used.
absl::Status NeedsAnalysis(TrackId id);

}  // namespace akin
