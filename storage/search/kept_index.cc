#include "storage/search/kept_index.h"

#include "common/cause.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// Raise it with any change to what an index saves, or to how facets and search texts are made.
constexpr int kIndexLayout = 4;
constexpr size_t kTracksPerUnsaved = 128;
// An index of a smaller library that nobody uses is quickly built when somebody does.
constexpr size_t kSavedUnwantedFactor = 10;
constexpr uintmax_t kBytesLeftToLibrary = 256 << 20;

uint64_t MakerOf(const std::string& kind) {
  std::string description =
      absl::StrCat(AKIN_VERSION " ", kIndexLayout, " ", FoldingVersion(), " ", kind);
  for (const Attribute& attribute : kAttributes)
    absl::StrAppend(&description, " ", std::string(attribute.name));
  return HashOfMaker(description);
}

// A log that is too damaged to read stops all writes too, so the revision then stands still.
absl::StatusOr<Revision> RevisionOf(const CatalogueReader& snapshot, Damage& damage) {
  absl::StatusOr<Revision> revision = snapshot.LatestRevision();
  if (!absl::IsDataLoss(revision.status())) return revision;
  damage.NotePart("its log of changes");
  return Revision();
}

absl::StatusOr<Revision> RevisionNow(const OpenReader& open, Damage& damage) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, open(damage));
  return RevisionOf(*snapshot, damage);
}

absl::StatusOr<size_t> MostTracks(const OpenReader& open, Damage& damage) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, open(damage));
  return std::max<TrackId>(snapshot->HighestId().value_or(0), 0);
}

absl::Status NoMore(const std::function<void(const IndexEntry&)>& /*take*/) {
  return absl::OkStatus();
}

}  // namespace

KeptIndex::KeptIndex(Settings settings)
    : settings_(std::move(settings)), maker_(MakerOf(settings_.maker)) {}

KeptIndex::State KeptIndex::Published() const {
  const absl::MutexLock lock(&mutex_);
  return state_;
}

void KeptIndex::Publish(State state) {
  const absl::MutexLock lock(&mutex_);
  std::swap(state_, state);
}

size_t KeptIndex::DueCount(size_t track_count) const {
  return std::max(settings_.least_to_save, track_count / kTracksPerUnsaved);
}

bool KeptIndex::HasRoomFor(size_t track_count) const {
  std::error_code error;
  const fs::path folder = settings_.path.parent_path();
  if (fs::create_directory(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  const uintmax_t free_bytes = fs::space(folder, error).available;
  return free_bytes > kBytesLeftToLibrary &&
         (free_bytes - kBytesLeftToLibrary) / settings_.bytes_per_track > track_count;
}

absl::StatusOr<std::shared_ptr<const TrackIndex>> KeptIndex::Current(const OpenReader& open,
                                                                     Damage& damage) {
  Want();
  AKIN_ASSIGN_OR_RETURN(const Revision latest, RevisionNow(open, damage));
  if (auto index = At(latest, damage)) return index;
  // Others may be waiting for the same, so one who gives up does not end it.
  AKIN_ASSIGN_OR_RETURN(const State state, Follow(open, NeverCancelled));
  damage.NoteAll(*state.damage);
  return state.index;
}

std::shared_ptr<const TrackIndex> KeptIndex::At(const Revision& revision, Damage& damage) const {
  const State state = Published();
  if (!is_wanted_ || state.index == nullptr || state.revision != revision) return nullptr;
  damage.NoteAll(*state.damage);
  return state.index;
}

absl::StatusOr<KeptIndex::State> KeptIndex::Follow(const OpenReader& open,
                                                   const IsCancelled& is_cancelled) {
  const absl::MutexLock lock(&follow_mutex_);
  State state = Published();
  bool is_current = false;
  if (state.index == nullptr) {
    absl::StatusOr<State> saved = Load(open);
    if (std::error_code error;
        absl::IsDataLoss(saved.status()) && fs::remove(settings_.path, error))
      settings_.log(absl::StrCat("is built again: ", saved.status().message()));
    if (saved.ok()) state = *std::move(saved);
  }
  if (state.index != nullptr) {
    AKIN_ASSIGN_OR_RETURN(is_current, CatchUp(open, state));
  }
  if (!is_current) {
    Publish(state = {});
    AKIN_ASSIGN_OR_RETURN(state, Build(open, is_cancelled));
  }
  Publish(state);
  return state;
}

absl::StatusOr<bool> KeptIndex::CatchUp(const OpenReader& open, State& state) const {
  AKIN_ASSIGN_OR_RETURN(auto snapshot, open(*state.damage));
  AKIN_ASSIGN_OR_RETURN(const Revision latest, RevisionOf(*snapshot, *state.damage));
  if (latest == state.revision) return true;
  AKIN_ASSIGN_OR_RETURN(const auto ids, snapshot->ChangesSince(state.revision));
  snapshot.reset();
  if (!ids) return false;
  AKIN_RETURN_IF_ERROR(Reread(open, *ids, state));
  state.revision = latest;
  state.unsaved_count += ids->size();
  return true;
}

absl::Status KeptIndex::Reread(const OpenReader& open, std::span<const TrackId> ids,
                               State& state) const {
  Damage damage;
  AKIN_ASSIGN_OR_RETURN(const auto entries,
                        (EntryReader{open, *state.index, settings_.role, damage}.Read(ids)));
  state.index->Replace(ids, entries);
  // Those who have the index already keep the notes that went with it.
  const std::shared_ptr<const Damage> earlier =
      std::exchange(state.damage, std::make_shared<Damage>());
  state.damage->NoteAll(*earlier);
  for (const TrackId id : ids) state.damage->Forget(id);
  state.damage->NoteAll(damage);
  return absl::OkStatus();
}

absl::StatusOr<size_t> KeptIndex::Lag(const OpenReader& open, const IndexStamp& stamp) const {
  if (stamp.maker != maker_) return DataLoss("it is cut short, or not of this release and model");
  Damage damage;
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, open(damage));
  AKIN_ASSIGN_OR_RETURN(const auto ids, snapshot->ChangesSince(stamp.from));
  AKIN_ASSIGN_OR_RETURN(const auto later_ids, snapshot->ChangesSince(stamp.through));
  if (!ids || !later_ids) return DataLoss("the library's log does not lead from it");
  return ids->size();
}

absl::StatusOr<KeptIndex::State> KeptIndex::Load(const OpenReader& open) const {
  AKIN_ASSIGN_OR_RETURN(const IndexStamp stamp, IndexFile::ReadStamp(settings_.path));
  AKIN_RETURN_IF_ERROR(Lag(open, stamp).status());
  AKIN_ASSIGN_OR_RETURN(IndexFile file, IndexFile::Open(settings_.path));
  return Adopt(open, std::move(file));
}

absl::StatusOr<KeptIndex::State> KeptIndex::Adopt(const OpenReader& open, IndexFile file) const {
  State state{settings_.empty->Open(file), file.stamp().from};
  // What was damaged is read again, and so is told again unless it has been mended.
  if (const std::span<const TrackId> damaged = file.Next<TrackId>(); !damaged.empty())
    AKIN_RETURN_IF_ERROR(Reread(open, damaged, state));
  return state;
}

absl::StatusOr<KeptIndex::State> KeptIndex::Build(const OpenReader& open,
                                                  const IsCancelled& is_cancelled) const {
  State blank{settings_.empty};
  AKIN_ASSIGN_OR_RETURN(blank.revision, RevisionNow(open, *blank.damage));
  AKIN_ASSIGN_OR_RETURN(const size_t most_tracks, MostTracks(open, *blank.damage));
  const EntryReader reader{open, *settings_.empty, settings_.role, *blank.damage};
  AKIN_ASSIGN_OR_RETURN(State state, Rewrite(open, blank, reader.All(most_tracks, is_cancelled),
                                             most_tracks, is_cancelled));
  if (const std::string damage = state.damage->Describe(); !damage.empty())
    settings_.log("is short: " + damage);
  return state;
}

absl::StatusOr<KeptIndex::State> KeptIndex::Rewrite(const OpenReader& open, const State& state,
                                                    const EntryFeed& more, size_t track_count,
                                                    const IsCancelled& is_cancelled) const {
  absl::StatusOr<IndexFile> file = DiskIsFull();
  if (track_count >= settings_.least_to_save) {
    if (HasRoomFor(track_count)) file = Write(open, state, more, settings_.path, is_cancelled);
    if (absl::IsCancelled(file.status()) || absl::IsAborted(file.status()) ||
        HasCause(file.status(), Cause::kCatalogueAway))
      return file.status();
    settings_.log(file.ok() ? "is saved"
                            : absl::StrCat("is only in memory: ", file.status().message()));
  }
  if (!file.ok()) {
    AKIN_ASSIGN_OR_RETURN(file, Write(open, state, more, {}, is_cancelled));
  }
  AKIN_ASSIGN_OR_RETURN(State next, Adopt(open, *std::move(file)));
  if (!state.damage->OnlyTracks()) next.damage->NoteAll(*state.damage);
  return next;
}

absl::StatusOr<IndexFile> KeptIndex::Write(const OpenReader& open, const State& state,
                                           const EntryFeed& more, const fs::path& path,
                                           const IsCancelled& is_cancelled) const {
  IndexFileWriter file(path);
  AKIN_RETURN_IF_ERROR(state.index->Save(more, is_cancelled, file));
  AKIN_ASSIGN_OR_RETURN(const Revision through, RevisionNow(open, *state.damage));
  const std::optional<std::vector<TrackId>> damaged = state.damage->OnlyTracks();
  file.Write(damaged.value_or(std::vector<TrackId>()));
  // Only a new build can find other damage again, so no later start may take such a file.
  return std::move(file).Finish({damaged ? maker_ : 0, state.revision, through});
}

absl::Status KeptIndex::Tend(const OpenReader& open, bool has_gone_quiet,
                             const IsCancelled& is_cancelled) {
  if (!is_wanted_) {
    if (!has_gone_quiet) return absl::OkStatus();
    Damage damage;
    AKIN_ASSIGN_OR_RETURN(const size_t most_tracks, MostTracks(open, damage));
    const absl::StatusOr<IndexStamp> stamp = IndexFile::ReadStamp(settings_.path);
    if (most_tracks < kSavedUnwantedFactor * settings_.least_to_save || !HasRoomFor(most_tracks) ||
        (stamp.ok() && Lag(open, *stamp).value_or(SIZE_MAX) < DueCount(most_tracks))) {
      return absl::OkStatus();
    }
  }
  AKIN_ASSIGN_OR_RETURN(const State state, Follow(open, is_cancelled));
  const size_t size = state.index->size();
  if (state.unsaved_count >= DueCount(size)) {
    AKIN_ASSIGN_OR_RETURN(State next,
                          Rewrite(open, state, NoMore, size + state.unsaved_count, is_cancelled));
    const absl::MutexLock lock(&follow_mutex_);
    AKIN_ASSIGN_OR_RETURN(const bool is_current, CatchUp(open, next));
    if (is_current) Publish(std::move(next));
  }
  const absl::MutexLock lock(&follow_mutex_);
  if (!is_wanted_) Publish({});
  return absl::OkStatus();
}

}  // namespace akin
