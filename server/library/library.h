#pragma once

#include <atomic>
#include <filesystem>
#include <memory>

#include "server/library/edition.h"
#include "server/library/home.h"

namespace akin {

class DescriptorIndex;
class Sieve;
class TagIndex;

// A catalogue, the models that filled it, and the indexes that follow it.
//
// An object is a thread-safe view of one edition. Once another has begun, its reads and writes fail
// as outdated, so no request ever mixes the descriptors of two models. Run goes on from there.
class Library {
 public:
  // A new database takes the models at `models`, which may be empty, and shipped ones for the other
  // roles. An existing one uses its own, and FAILED_PRECONDITION refuses others. The result has no
  // edition, so as to keep none in memory: it serves only for Run and what Home has.
  static absl::StatusOr<Library> Open(const std::string& database,
                                      const std::filesystem::path& models,
                                      const std::filesystem::path& cache = {});

  // Calls `work` with a view of the latest edition, and again if that becomes outdated. So `work`
  // must not read from its view after it has changed anything.
  absl::Status Run(const IsCancelled& is_cancelled,
                   const std::function<absl::Status(Library&)>& work) const;
  static bool IsOutdated(const absl::Status& status);

  const IsCancelled& is_cancelled() const { return is_cancelled_; }
  const Analyser& analyser() const { return *edition_->analyser; }
  const Analyser* next_analyser() const { return edition_->next_analyser.get(); }
  const Home& home() const;

  // FAILED_PRECONDITION says how to get a model that the library lacks.
  absl::StatusOr<const ModelSummary*> Model(Role role) const;
  // The same, of whichever model predicts genres.
  absl::Status CheckPredictsGenres() const;
  // DATA_LOSS if one cannot be read.
  absl::Status CheckModelsAreSound() const;

  // What this view's reads have gone on past, which its answer must tell. Empty for none.
  std::string damage() const { return damage_->Describe(); }
  Damage& damage_log() const { return *damage_; }

  // It must not outlive this view.
  absl::StatusOr<std::unique_ptr<const CatalogueReader>> Read() const;
  // These have every write that has been acknowledged, and wait for an index that is being built.
  absl::StatusOr<std::shared_ptr<const DescriptorIndex>> Index(Role role) const;
  absl::StatusOr<std::shared_ptr<const TagIndex>> Tags() const;
  // Index and then Read, in one transaction where nothing has been written lately.
  using Indexed =
      std::pair<std::shared_ptr<const DescriptorIndex>, std::unique_ptr<const CatalogueReader>>;
  absl::StatusOr<Indexed> ReadWithIndex(Role role) const;
  // Makes it ready to judge what an index holds.
  absl::Status FindSources(Sieve& sieve) const;
  // The work that no request should wait for: see Caretaker.
  absl::Status Tend(bool has_gone_quiet) const;

  // One transaction.
  absl::Status Write(const std::function<absl::Status(CatalogueWriter&)>& work);
  // See Catalogue::Claim.
  absl::StatusOr<std::shared_ptr<const void>> Claim(const std::string& audio_hash) const;
  absl::Status CopyTo(const std::filesystem::path& file) const;

  // These begin `edition`, whose number they set, and so leave this view outdated.
  // `work` must begin it in the catalogue.
  absl::Status Revise(Edition edition, const std::function<absl::Status(CatalogueWriter&)>& work);
  // See Catalogue::Become.
  absl::Status Become(Edition edition, const std::filesystem::path& backup,
                      const std::function<absl::Status(const CatalogueReader&)>& check);
  const Edition& edition() const { return *edition_; }

 private:
  struct Shared;

  Library() = default;
  absl::Status CheckIsLatest() const;
  // Another server may have begun an edition.
  absl::Status CheckIsEditionOf(const CatalogueReader& catalogue) const;
  absl::Status TakeUpLatestEdition() const;
  absl::Status Transact(const std::function<absl::Status(CatalogueWriter&)>& work);
  absl::Status Begin(Edition edition, const std::function<absl::Status()>& change);
  absl::StatusOr<std::unique_ptr<const CatalogueReader>> Read(
      Damage& damage, const IsCancelled& is_cancelled) const;
  // For what others share, and so must not end with this view's request.
  auto SharedReader() const {
    return [this](Damage& damage) { return Read(damage, NeverCancelled); };
  }

  std::shared_ptr<Shared> shared_;
  std::shared_ptr<const Edition> edition_;
  IsCancelled is_cancelled_ = NeverCancelled;
  std::shared_ptr<Damage> damage_ = std::make_shared<Damage>();
  std::shared_ptr<std::atomic<bool>> has_read_;
};

// For a part of a track that an answer can do without: if it is damaged, that is noted and the
// part is empty.
template <typename Part>
absl::StatusOr<Part> OrNoted(const Library& library, TrackId id, absl::StatusOr<Part> part) {
  if (!absl::IsDataLoss(part.status())) return part;
  library.damage_log().NoteTrack(id);
  return Part();
}

}  // namespace akin
