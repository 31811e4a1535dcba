#include "server/library/library.h"

#include "common/cause.h"
#include "common/files.h"
#include "server/library/indexes.h"
#include "storage/sqlite/sqlite_catalogue.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxEditionsPerRequest = 5;

absl::Status Outdated() {
  return WithCause(absl::AbortedError("the library changed its models meanwhile; try again"),
                   Cause::kOutdated);
}

absl::Status DamagedModel(Role role) {
  return DataLoss("the library's ", RoleName(role),
                  " model is damaged; restore a backup with `akin restore --replace`");
}

absl::Status CheckAreItsModels(const Catalogue& catalogue, const ModelFiles& chosen,
                               const std::string& where) {
  Damage damage;
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, catalogue.Read(damage, NeverCancelled));
  AKIN_ASSIGN_OR_RETURN(ModelFiles stored, snapshot->Models(Stage::kCurrent));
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
  fs::path index_folder;
  // Keeps a write within one edition.
  absl::Mutex write_mutex;

  absl::Mutex latest_mutex ABSL_ACQUIRED_AFTER(write_mutex);
  std::shared_ptr<const Edition> latest ABSL_GUARDED_BY(latest_mutex);

  std::shared_ptr<const Edition> Latest() {
    const absl::MutexLock lock(&latest_mutex);
    return latest;
  }
  void SetLatest(Edition edition) {
    if (edition.indexes == nullptr)
      edition.indexes = std::make_shared<Indexes>(index_folder, *edition.analyser);
    std::shared_ptr<const Edition> next = std::make_shared<Edition>(std::move(edition));
    const absl::MutexLock lock(&latest_mutex);
    latest.swap(next);
  }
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
                          OpenSqliteCatalogue(database, [&] { return WithShippedModels(chosen); }));
    if (!chosen.empty()) AKIN_RETURN_IF_ERROR(CheckAreItsModels(*shared.catalogue, chosen, models));
    AKIN_ASSIGN_OR_RETURN(Edition edition, Edition::Of(*shared.catalogue));
    shared.index_folder = RealPath(database) += "-index";
    shared.SetLatest(std::move(edition));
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
    view.edition_ = shared_->Latest();
    view.damage_ = std::make_shared<Damage>();
    absl::Status status = work(view);
    if (!IsOutdated(status) || attempt == kMaxEditionsPerRequest) return status;
    // Whoever committed the next edition holds this until it is the latest.
    const absl::MutexLock wait(&shared_->write_mutex);
  }
}

bool Library::IsOutdated(const absl::Status& status) { return HasCause(status, Cause::kOutdated); }

absl::Status Library::CheckIsLatest() const {
  return edition_ == shared_->Latest() ? absl::OkStatus() : Outdated();
}

const fs::path& Library::scratch_folder() const { return shared_->scratch_folder; }

absl::StatusOr<const ModelSummary*> Library::Model(Role role) const {
  if (edition_->damaged_roles.contains(role)) return DamagedModel(role);
  const auto model = analyser().models().find(role);
  if (model != analyser().models().end()) return &model->second;
  return FailedPrecondition("the library has no ", RoleName(role),
                            " model; `akin reindex --shipped` gives it this release's");
}

absl::Status Library::CheckPredictsGenres() const {
  std::set<Role> roles = edition_->damaged_roles;
  for (const auto& [role, model] : analyser().models()) roles.insert(role);
  return Model(PredictingRole(roles).value_or(Role::kGenreHead)).status();
}

absl::Status Library::CheckModelsAreSound() const {
  const std::set<Role>& damaged = edition_->damaged_roles;
  return damaged.empty() ? absl::OkStatus() : DamagedModel(*damaged.begin());
}

absl::StatusOr<std::unique_ptr<const CatalogueReader>> Library::Read() const {
  if (is_cancelled_()) return absl::CancelledError("cancelled");
  return Read(*damage_, is_cancelled_);
}

absl::StatusOr<std::unique_ptr<const CatalogueReader>> Library::Read(
    Damage& damage, const IsCancelled& is_cancelled) const {
  AKIN_ASSIGN_OR_RETURN(auto snapshot, shared_->catalogue->Read(damage, is_cancelled));
  const absl::StatusOr<int64_t> number = snapshot->Edition();
  // One damaged number is no reason to refuse every read.
  AKIN_RETURN_IF_ERROR(absl::IsDataLoss(number.status()) ? CheckIsLatest() : number.status());
  if (number.ok() && *number != edition_->number) return Outdated();
  return snapshot;
}

absl::StatusOr<std::shared_ptr<const DescriptorIndex>> Library::Index(Role role) const {
  AKIN_RETURN_IF_ERROR(Model(role).status());
  return edition_->indexes->Of(role, SharedReader(), *damage_);
}

absl::StatusOr<std::shared_ptr<const TagIndex>> Library::Tags() const {
  return edition_->indexes->Tags(SharedReader(), *damage_);
}

absl::Status Library::FindSources(Sieve& sieve) const {
  return sieve.FindSources([&](const std::vector<std::string>& prefixes) {
    return edition_->indexes->SourcesUnder(prefixes, SharedReader(), *damage_);
  });
}

absl::Status Library::Tend(bool has_gone_quiet) const {
  absl::Status status =
      has_gone_quiet ? shared_->catalogue->ReleaseSpace(is_cancelled_) : absl::OkStatus();
  status.Update(edition_->indexes->Tend(SharedReader(), has_gone_quiet, is_cancelled_));
  return status;
}

absl::Status Library::Write(const std::function<absl::Status(CatalogueWriter&)>& work) {
  const absl::MutexLock one_at_a_time(&shared_->write_mutex);
  AKIN_RETURN_IF_ERROR(CheckIsLatest());
  if (is_cancelled_()) return absl::CancelledError("cancelled");
  return shared_->catalogue->Write(work);
}

absl::Status Library::CopyTo(const fs::path& file) const {
  return shared_->catalogue->CopyTo(file, is_cancelled_);
}

absl::Status Library::Revise(
    const std::function<absl::StatusOr<Edition>(Catalogue&, const Edition&)>& change) {
  const absl::MutexLock one_at_a_time(&shared_->write_mutex);
  AKIN_RETURN_IF_ERROR(CheckIsLatest());
  AKIN_ASSIGN_OR_RETURN(Edition edition, change(*shared_->catalogue, *edition_));
  edition.number = edition_->number + 1;
  shared_->SetLatest(std::move(edition));
  return absl::OkStatus();
}

}  // namespace akin
