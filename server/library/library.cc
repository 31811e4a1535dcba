#include "server/library/library.h"

#include "common/cause.h"
#include "common/files.h"
#include "server/library/indexes.h"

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

}  // namespace

struct Library::Shared {
  Home home;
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
      edition.indexes = std::make_shared<Indexes>(home.index_folder, *edition.analyser);
    std::shared_ptr<const Edition> next = std::make_shared<Edition>(std::move(edition));
    const absl::MutexLock lock(&latest_mutex);
    latest.swap(next);
  }
};

absl::StatusOr<Library> Library::Open(const std::string& database, const fs::path& models,
                                      const fs::path& cache) {
  ModelFiles chosen;
  if (!models.empty()) {
    AKIN_ASSIGN_OR_RETURN(chosen, ReadModelFiles(models));
    AKIN_RETURN_IF_ERROR(WithContext(Analyser::Create(chosen).status(), models.string()));
  }
  Library library;
  library.shared_ = std::make_shared<Shared>();
  Shared& shared = *library.shared_;
  AKIN_ASSIGN_OR_RETURN(shared.home,
                        Home::Open(database, cache, [&] { return WithShippedModels(chosen); }));
  const auto load = [&]() -> absl::Status {
    if (!chosen.empty())
      AKIN_RETURN_IF_ERROR(CheckAreItsModels(*shared.home.catalogue, chosen, models));
    AKIN_ASSIGN_OR_RETURN(Edition edition, Edition::Of(*shared.home.catalogue));
    shared.SetLatest(std::move(edition));
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(WithContext(load(), shared.home.name));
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
    view.has_read_ = std::make_shared<std::atomic<bool>>(false);
    absl::Status status = work(view);
    // Work that has read nothing has not learnt whether another server has changed the models.
    if (home().catalogue->is_shared() && !*view.has_read_ &&
        (status.ok() || absl::IsFailedPrecondition(status))) {
      if (const absl::Status read = view.Read().status(); !read.ok()) status = read;
    }
    if (!IsOutdated(status) || attempt == kMaxEditionsPerRequest) return status;
    AKIN_RETURN_IF_ERROR(view.TakeUpLatestEdition());
  }
}

absl::Status Library::TakeUpLatestEdition() const {
  // Whoever in this server committed the next edition holds this until it is the latest.
  const absl::MutexLock no_writes(&shared_->write_mutex);
  if (edition_ != shared_->Latest()) return absl::OkStatus();
  AKIN_ASSIGN_OR_RETURN(Edition edition, Edition::Of(*shared_->home.catalogue));
  const auto is_same = [](const auto& a, const auto& b) { return a.second.id == b.second.id; };
  if (std::ranges::equal(edition.analyser->models(), analyser().models(), is_same))
    edition.indexes = edition_->indexes;
  shared_->SetLatest(std::move(edition));
  return absl::OkStatus();
}

bool Library::IsOutdated(const absl::Status& status) { return HasCause(status, Cause::kOutdated); }

absl::Status Library::CheckIsLatest() const {
  return edition_ == shared_->Latest() ? absl::OkStatus() : Outdated();
}

absl::Status Library::CheckIsEditionOf(const CatalogueReader& catalogue) const {
  *has_read_ = true;
  const absl::StatusOr<int64_t> number = catalogue.Edition();
  // One damaged number is no reason to refuse every read.
  AKIN_RETURN_IF_ERROR(absl::IsDataLoss(number.status()) ? CheckIsLatest() : number.status());
  return number.ok() && *number != edition_->number ? Outdated() : absl::OkStatus();
}

const Home& Library::home() const { return shared_->home; }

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
  AKIN_ASSIGN_OR_RETURN(auto snapshot, shared_->home.catalogue->Read(damage, is_cancelled));
  AKIN_RETURN_IF_ERROR(CheckIsEditionOf(*snapshot));
  return snapshot;
}

absl::StatusOr<std::shared_ptr<const DescriptorIndex>> Library::Index(Role role) const {
  AKIN_RETURN_IF_ERROR(Model(role).status());
  return edition_->indexes->Of(role, SharedReader(), *damage_);
}

absl::StatusOr<Library::Indexed> Library::ReadWithIndex(Role role) const {
  AKIN_RETURN_IF_ERROR(Model(role).status());
  Indexed both;
  auto& [index, snapshot] = both;
  AKIN_ASSIGN_OR_RETURN(snapshot, Read());
  if (const absl::StatusOr<Revision> revision = snapshot->LatestRevision(); revision.ok())
    index = edition_->indexes->At(role, *revision, *damage_);
  if (index != nullptr) return both;
  // An index may take long to build.
  snapshot.reset();
  AKIN_ASSIGN_OR_RETURN(index, Index(role));
  AKIN_ASSIGN_OR_RETURN(snapshot, Read());
  return both;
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
      has_gone_quiet ? shared_->home.catalogue->ReleaseSpace(is_cancelled_) : absl::OkStatus();
  status.Update(edition_->indexes->Tend(SharedReader(), has_gone_quiet, is_cancelled_));
  return status;
}

absl::Status Library::Write(const std::function<absl::Status(CatalogueWriter&)>& work) {
  const absl::MutexLock one_at_a_time(&shared_->write_mutex);
  AKIN_RETURN_IF_ERROR(CheckIsLatest());
  if (is_cancelled_()) return absl::CancelledError("cancelled");
  return Transact(work);
}

absl::Status Library::Transact(const std::function<absl::Status(CatalogueWriter&)>& work) {
  return shared_->home.catalogue->Write([&](CatalogueWriter& catalogue) {
    AKIN_RETURN_IF_ERROR(CheckIsEditionOf(catalogue.read()));
    return work(catalogue);
  });
}

absl::StatusOr<std::shared_ptr<const void>> Library::Claim(const std::string& audio_hash) const {
  return shared_->home.catalogue->Claim(audio_hash, is_cancelled_);
}

absl::Status Library::CopyTo(const fs::path& file) const {
  return shared_->home.catalogue->CopyTo(file, is_cancelled_);
}

absl::Status Library::Revise(Edition edition,
                             const std::function<absl::Status(CatalogueWriter&)>& work) {
  return Begin(std::move(edition), [&] { return Transact(work); });
}

absl::Status Library::Become(Edition edition, const fs::path& backup,
                             const std::function<absl::Status(const CatalogueReader&)>& check) {
  return Begin(std::move(edition), [&] {
    return shared_->home.catalogue->Become(backup, edition_->number + 1,
                                           [&](const CatalogueReader& catalogue) {
                                             AKIN_RETURN_IF_ERROR(CheckIsEditionOf(catalogue));
                                             return check(catalogue);
                                           });
  });
}

absl::Status Library::Begin(Edition edition, const std::function<absl::Status()>& change) {
  const absl::MutexLock one_at_a_time(&shared_->write_mutex);
  AKIN_RETURN_IF_ERROR(CheckIsLatest());
  AKIN_RETURN_IF_ERROR(change());
  edition.number = edition_->number + 1;
  shared_->SetLatest(std::move(edition));
  return absl::OkStatus();
}

}  // namespace akin
