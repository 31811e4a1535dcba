#include "server/library/edition.h"

#include <spdlog/spdlog.h>

#include "common/parallel.h"

namespace akin {
namespace {

constexpr TrackId kIdsPerChunk = 4096;
// More than a small machine has cores, since they wait for a cold disk.
constexpr size_t kReaders = 8;

using Chunk = std::vector<std::pair<Facets, Code>>;

absl::StatusOr<Chunk> ReadChunk(const Catalogue& catalogue, Role role, const DescriptorSpace& space,
                                TrackId after, TrackId last, Damage& damage) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, catalogue.Read(damage, NeverCancelled));
  Chunk chunk;
  const auto take = [&](const Track& track, const std::vector<float>& descriptor) {
    if (space.Fits(descriptor)) {
      chunk.emplace_back(FacetsOf(track), space.Encode(descriptor));
    } else {
      damage.NoteTrack(track.id);
    }
    return true;
  };
  AKIN_RETURN_IF_ERROR(snapshot->ScanDescriptors(role, after, last, take));
  return chunk;
}

bool IsDamagedModel(const std::string& file) {
  ModelFiles parsed;
  return file.empty() || absl::IsDataLoss(AddModelFile(file, parsed));
}

}  // namespace

absl::StatusOr<std::vector<float>> ReadDescriptor(const CatalogueReader& catalogue, TrackId id,
                                                  Role role, const DescriptorSpace& space) {
  AKIN_ASSIGN_OR_RETURN(std::vector<float> descriptor,
                        catalogue.GetDescriptor(id, role, Stage::kCurrent));
  if (!descriptor.empty() && !space.Fits(descriptor)) return NeedsAnalysis(id);
  return descriptor;
}

DescriptorIndex* IndexSlot::Loaded() const {
  const absl::MutexLock lock(&mutex_);
  return index_.get();
}

absl::Status IndexSlot::Load(const Catalogue& catalogue) {
  if (Loaded() != nullptr) return absl::OkStatus();
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, catalogue.Read(damage_, NeverCancelled));
  // It only divides the work, so a damaged counter must neither stop the loop nor make it endless.
  const TrackId highest_id = std::max<TrackId>(snapshot->HighestId().value_or(0), 0);
  const TrackId ids_per_chunk = std::max(kIdsPerChunk, highest_id / 10'000);
  const size_t chunk_count = highest_id / ids_per_chunk + 1;

  auto index = std::make_unique<DescriptorIndex>(space_);
  absl::Status status;
  index->Update([&](DescriptorIndex::Draft& draft) {
    absl::Mutex one_at_a_time;
    ThreadPool(std::min<size_t>(chunk_count, kReaders)).ForEach(chunk_count, [&](size_t number) {
      const TrackId after = number * ids_per_chunk;
      const TrackId last = number + 1 < chunk_count ? after + ids_per_chunk : INT64_MAX;
      const absl::StatusOr<Chunk> chunk = ReadChunk(catalogue, role_, space_, after, last, damage_);
      const absl::MutexLock lock(&one_at_a_time);
      status.Update(chunk.status());
      if (!chunk.ok()) return;
      for (const auto& [track, code] : *chunk) draft.Put(track, code);
    });
  });
  AKIN_RETURN_IF_ERROR(status);
  if (const std::string damage = damage_.Describe(); !damage.empty())
    spdlog::error("the {} index: {}", RoleName(role_), damage);
  const absl::MutexLock lock(&mutex_);
  index_ = std::move(index);
  return absl::OkStatus();
}

void IndexSlot::Mirror(const Catalogue& catalogue, const TrackChanges& changes) {
  DescriptorIndex* index = Loaded();
  if (index == nullptr ||
      (changes.written.empty() && changes.forgotten.empty() && changes.renamed.empty()))
    return;
  const auto snapshot = catalogue.Read(damage_, NeverCancelled);
  const auto descriptor_of = [&](const Track& track) -> absl::StatusOr<std::vector<float>> {
    if (track.is_damaged()) return NeedsAnalysis(track.id);
    if (track.is_missing) return std::vector<float>();
    AKIN_RETURN_IF_ERROR(snapshot.status());
    return ReadDescriptor(**snapshot, track.id, role_, space_);
  };
  index->Update([&](DescriptorIndex::Draft& draft) {
    for (const Track& track : changes.written) {
      const absl::StatusOr<std::vector<float>> descriptor = descriptor_of(track);
      descriptor.ok() ? damage_.Forget(track.id) : damage_.NoteTrack(track.id);
      if (descriptor.ok() && !descriptor->empty()) {
        draft.Put(FacetsOf(track), space_.Encode(*descriptor));
      } else {
        draft.Remove(track.id);
      }
    }
    for (const TrackId id : changes.forgotten) {
      damage_.Forget(id);
      draft.Remove(id);
    }
    for (const auto& [id, uri] : changes.renamed) draft.Rename(id, uri);
  });
}

absl::StatusOr<Edition> Edition::Of(ModelFiles models, const ModelFiles& next_models) {
  if (models.empty()) return DataLoss("it has no model");
  Edition edition;
  auto analyser = Analyser::Create(models);
  if (!analyser.ok()) {
    for (const auto& [role, file] : models) {
      if (IsDamagedModel(file)) edition.damaged_roles.insert(role);
    }
    for (const Role role : edition.damaged_roles) models.erase(role);
    if (!models.empty() && !edition.damaged_roles.empty()) analyser = Analyser::Create(models);
  }
  AKIN_ASSIGN_OR_RETURN(edition.analyser, std::move(analyser));
  for (const auto& [role, model] : edition.analyser->models())
    edition.indexes[role] = std::make_shared<IndexSlot>(role, model.space);
  if (!next_models.empty()) {
    AKIN_ASSIGN_OR_RETURN(edition.next_analyser, Analyser::Create(next_models));
  }
  return edition;
}

absl::StatusOr<Edition> Edition::Of(const Catalogue& catalogue) {
  Damage damage;
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, catalogue.Read(damage, NeverCancelled));
  AKIN_ASSIGN_OR_RETURN(ModelFiles models, snapshot->Models(Stage::kCurrent));
  AKIN_ASSIGN_OR_RETURN(const ModelFiles next_models, snapshot->Models(Stage::kNext));
  AKIN_ASSIGN_OR_RETURN(Edition edition, Of(std::move(models), next_models));
  edition.number = snapshot->Edition().value_or(0);
  return edition;
}

}  // namespace akin
