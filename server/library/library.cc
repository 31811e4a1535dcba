#include "server/library/library.h"

#include <algorithm>

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr char kOutdatedMessage[] = "the library changed its models meanwhile; try again";
constexpr int kMaxEditionsPerRequest = 5;

absl::Status CheckAreItsModels(const Catalogue& catalogue, const ModelFiles& chosen,
                               const std::string& where) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, catalogue.Read());
  AKIN_ASSIGN_OR_RETURN(ModelFiles stored, snapshot->Models());
  AKIN_ASSIGN_OR_RETURN(ModelFiles next, snapshot->Models(Stage::kNext));
  for (const auto& [role, bytes] : chosen) {
    if (stored[role] == bytes || next[role] == bytes) continue;
    return FailedPrecondition(
        "it was filled by another ", RoleName(role), " model than that in ", where,
        ", and their descriptors cannot mix. Start without --models, and then "
        "move the library with `akin reindex --models ",
        where, "`");
  }
  return absl::OkStatus();
}

absl::Status EmptyScratchFolder(const fs::path& folder) {
  AKIN_RETURN_IF_ERROR(CreateFolders(folder));
  std::error_code error;
  fs::permissions(folder, fs::perms::owner_all, error);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().filename().native().starts_with(".akin-")) fs::remove(entry, error);
  }
  return absl::OkStatus();
}

}  // namespace

struct Library::Shared {
  std::unique_ptr<Catalogue> catalogue;
  fs::path scratch_folder;
  // Held from a write's start until the indexes have it, and while an index loads.
  std::mutex write_mutex;

  std::mutex latest_mutex;
  std::shared_ptr<const Edition> latest;  // Changed under both mutexes.
};

absl::StatusOr<Library> Library::Open(const fs::path& database, const fs::path& models) {
  ModelFiles chosen;
  if (!models.empty()) {
    AKIN_ASSIGN_OR_RETURN(chosen, ReadModelFiles(models));
    AKIN_RETURN_IF_ERROR(WithContext(Analyser::Create(chosen).status(), models.string()));
  }
  Library library;
  library.shared_ = std::make_shared<Shared>();
  Shared& shared = *library.shared_;
  const auto open = [&]() -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(shared.catalogue,
                          Catalogue::Open(database, [&] { return WithShippedModels(chosen); }));
    if (!chosen.empty()) AKIN_RETURN_IF_ERROR(CheckAreItsModels(*shared.catalogue, chosen, models));
    AKIN_ASSIGN_OR_RETURN(Edition edition, Edition::Of(*shared.catalogue));
    shared.latest = std::make_shared<Edition>(std::move(edition));
    shared.scratch_folder = RealPath(database) += "-scratch";
    return EmptyScratchFolder(shared.scratch_folder);
  };
  AKIN_RETURN_IF_ERROR(WithContext(open(), database.string()));
  return library;
}

absl::Status Library::Run(const IsCancelled& is_cancelled,
                          const std::function<absl::Status(Library&)>& work) const {
  Library view;
  view.shared_ = shared_;
  view.is_cancelled_ = is_cancelled;
  for (int attempt = 1;; ++attempt) {
    {
      const std::lock_guard lock(shared_->latest_mutex);
      view.edition_ = shared_->latest;
    }
    absl::Status status = work(view);
    if (!IsOutdated(status) || attempt == kMaxEditionsPerRequest) return status;
    // Whoever committed the next edition holds this until it is the latest.
    const std::lock_guard wait(shared_->write_mutex);
  }
}

bool Library::IsOutdated(const absl::Status& status) {
  return absl::IsAborted(status) && status.message() == kOutdatedMessage;
}

absl::Status Library::CheckIsLatest() const {
  return edition_ == shared_->latest ? absl::OkStatus() : absl::AbortedError(kOutdatedMessage);
}

const fs::path& Library::scratch_folder() const { return shared_->scratch_folder; }

absl::StatusOr<std::unique_ptr<Catalogue::Snapshot>> Library::Read() const {
  if (is_cancelled_()) return absl::CancelledError("cancelled");
  AKIN_ASSIGN_OR_RETURN(auto snapshot, shared_->catalogue->Read(is_cancelled_));
  AKIN_ASSIGN_OR_RETURN(const int64_t number, snapshot->Edition());
  if (number != edition_->number) return absl::AbortedError(kOutdatedMessage);
  return snapshot;
}

bool Library::IsSound(Role role, std::span<const float> descriptor) const {
  return akin::IsSound(analyser().models().at(role).space, descriptor);
}

absl::StatusOr<const DescriptorIndex*> Library::Index(Role role) {
  IndexSlot& slot = *edition_->indexes.at(role);
  if (slot.get() == nullptr) {
    const std::lock_guard no_writes(shared_->write_mutex);
    AKIN_RETURN_IF_ERROR(CheckIsLatest());
    AKIN_RETURN_IF_ERROR(slot.Load(*shared_->catalogue, role, analyser().models().at(role).space));
  }
  return slot.get();
}

absl::StatusOr<TrackChanges> Library::Write(
    const std::function<absl::StatusOr<TrackChanges>(Catalogue&)>& write,
    std::span<const NewTrack> analysed) {
  const std::lock_guard one_at_a_time(shared_->write_mutex);
  AKIN_RETURN_IF_ERROR(CheckIsLatest());
  if (is_cancelled_()) return absl::CancelledError("cancelled");
  AKIN_ASSIGN_OR_RETURN(TrackChanges changes, write(*shared_->catalogue));
  for (const auto& entry : edition_->indexes) {
    DescriptorIndex* index = entry.second->get();
    if (index == nullptr) continue;
    index->Update([&](DescriptorIndex::Draft& draft) {
      for (const TrackId id : changes.removed) draft.Remove(id);
      for (const Track& track : changes.written) {
        const auto fresh = std::ranges::find(analysed, track.number, &NewTrack::number);
        if (fresh == analysed.end()) {
          draft.Retag(Facets::Of(track));
        } else {
          draft.Put(Facets::Of(track),
                    index->space().Encode(fresh->analysis.descriptors.at(entry.first)));
        }
      }
    });
  }
  return changes;
}

absl::StatusOr<TrackChanges> Library::PutSource(const Source& source,
                                                std::span<const NewTrack> tracks,
                                                const Move& move) {
  return Write([&](Catalogue& catalogue) { return catalogue.PutSource(source, tracks, move); },
               tracks);
}

absl::Status Library::PutFailure(const Source& source) {
  return Write([&](Catalogue& catalogue) { return catalogue.PutFailure(source); }).status();
}

absl::StatusOr<TrackChanges> Library::RemoveTracks(std::span<const TrackId> ids) {
  return Write([&](Catalogue& catalogue) { return catalogue.RemoveTracks(ids); });
}

absl::StatusOr<TrackChanges> Library::RemoveSources(std::span<const SourceName> names) {
  return Write([&](Catalogue& catalogue) { return catalogue.RemoveSources(names); });
}

absl::StatusOr<TrackChanges> Library::EditTags(std::span<const TrackEdit> edits) {
  return Write([&](Catalogue& catalogue) { return catalogue.EditTags(edits); });
}

absl::Status Library::CopyTo(const fs::path& file) const {
  return shared_->catalogue->CopyTo(file, is_cancelled_);
}

absl::Status Library::Revise(
    const std::function<absl::StatusOr<Edition>(Catalogue&, const Edition&)>& change) {
  const std::lock_guard one_at_a_time(shared_->write_mutex);
  AKIN_RETURN_IF_ERROR(CheckIsLatest());
  AKIN_ASSIGN_OR_RETURN(Edition edition, change(*shared_->catalogue, *edition_));
  edition.number = edition_->number + 1;
  edition_ = std::make_shared<Edition>(std::move(edition));
  const std::lock_guard lock(shared_->latest_mutex);
  shared_->latest = edition_;
  return absl::OkStatus();
}

absl::Status NeedsAnalysis(TrackId id) {
  return DataLoss("track ", id,
                  " has no usable analysis; send its file again with `akin add --again`");
}

}  // namespace akin
