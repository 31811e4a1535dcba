#include "server/library.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "models/math/kernels.h"

namespace akin {

absl::StatusOr<std::unique_ptr<Library>> Library::Open(const std::filesystem::path& database,
                                                       const std::filesystem::path& models) {
  ModelFiles chosen;
  if (!models.empty()) {
    AKIN_ASSIGN_OR_RETURN(chosen, ReadModelFiles(models));
    AKIN_RETURN_IF_ERROR(WithContext(Analyser::Create(chosen).status(), models.string()));
  }
  const auto open = [&]() -> absl::StatusOr<std::unique_ptr<Library>> {
    AKIN_ASSIGN_OR_RETURN(std::unique_ptr<Catalogue> catalogue,
                          Catalogue::Open(database, [&] { return WithShippedModels(chosen); }));
    AKIN_ASSIGN_OR_RETURN(auto snapshot, catalogue->Read());
    AKIN_ASSIGN_OR_RETURN(ModelFiles stored, snapshot->Models());
    snapshot.reset();
    for (const auto& [role, bytes] : chosen) {
      if (stored[role] != bytes) {
        return FailedPrecondition("it was filled by another ", RoleName(role),
                                  " model than that in ", models.string(),
                                  ", and their descriptors cannot mix. Leave out --models to keep "
                                  "using it, or name a new --db and add the music again");
      }
    }
    AKIN_ASSIGN_OR_RETURN(auto analyser, Analyser::Create(stored));
    return std::unique_ptr<Library>(new Library(std::move(catalogue), std::move(analyser)));
  };
  absl::StatusOr<std::unique_ptr<Library>> library = open();
  if (!library.ok()) return WithContext(library.status(), database.string());
  return library;
}

bool Library::IsSound(Role role, std::span<const float> descriptor) const {
  return descriptor.size() == analyser_->models().at(role).space.dimensions() &&
         AllFinite(descriptor);
}

const DescriptorIndex* Library::LoadedIndex(Role role) const {
  const absl::ReaderMutexLock lock(&indexes_mutex_);
  const auto index = indexes_.find(role);
  return index == indexes_.end() ? nullptr : index->second.get();
}

absl::StatusOr<const DescriptorIndex*> Library::Index(Role role) {
  if (const DescriptorIndex* index = LoadedIndex(role)) return index;
  const absl::MutexLock no_writes(&write_mutex_);
  if (const DescriptorIndex* index = LoadedIndex(role)) return index;

  auto index = std::make_unique<DescriptorIndex>(analyser_->models().at(role).space);
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, Read());
  AKIN_RETURN_IF_ERROR(index->Load([&](const DescriptorIndex::Add& add) {
    return snapshot->ScanDescriptors(
        role, [&](const Track& track, const std::vector<float>& values) {
          if (IsSound(role, values)) {
            add(Facets::Of(track), values);
          } else {
            spdlog::error("track {} has a damaged {} descriptor; remove it and add it again",
                          track.id, RoleName(role));
          }
          return true;
        });
  }));
  const absl::MutexLock lock(&indexes_mutex_);
  return indexes_.emplace(role, std::move(index)).first->second.get();
}

absl::StatusOr<TrackChanges> Library::Write(
    const std::function<absl::StatusOr<TrackChanges>()>& write,
    std::span<const NewTrack> analysed) {
  const absl::MutexLock one_at_a_time(&write_mutex_);
  AKIN_ASSIGN_OR_RETURN(TrackChanges changes, write());
  const absl::ReaderMutexLock lock(&indexes_mutex_);
  for (const auto& [role, index] : indexes_) {
    for (const TrackId id : changes.removed) index->Remove(id);
    for (const Track& track : changes.written) {
      const auto fresh = std::ranges::find(analysed, track.number, &NewTrack::number);
      if (fresh == analysed.end()) {
        index->Retag(Facets::Of(track));
      } else {
        index->Put(Facets::Of(track), fresh->analysis.descriptors.at(role));
      }
    }
  }
  return changes;
}

absl::StatusOr<TrackChanges> Library::PutSource(const Source& source,
                                                std::span<const NewTrack> tracks,
                                                const Move& move) {
  return Write([&] { return catalogue_->PutSource(source, tracks, move); }, tracks);
}

absl::StatusOr<TrackChanges> Library::RemoveTracks(std::span<const TrackId> ids) {
  return Write([&] { return catalogue_->RemoveTracks(ids); });
}

absl::StatusOr<TrackChanges> Library::RemoveSources(std::span<const SourceName> names) {
  return Write([&] { return catalogue_->RemoveSources(names); });
}

absl::StatusOr<TrackChanges> Library::EditTags(std::span<const TrackEdit> edits) {
  return Write([&] { return catalogue_->EditTags(edits); });
}

}  // namespace akin
