#include "server/library/edition.h"

#include <spdlog/spdlog.h>

#include "common/parallel.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr TrackId kIdsPerChunk = 4096;
// More than a small machine has cores, since they wait for a cold disk.
constexpr size_t kReaders = 8;
constexpr size_t kMaxLoggedTracks = 20;

struct Chunk {
  std::vector<std::pair<Facets, Code>> tracks;
  std::vector<TrackId> unsound;
  bool met_damage = false;
};

absl::StatusOr<Chunk> ReadChunk(const Catalogue& catalogue, Role role, const DescriptorSpace& space,
                                TrackId after, TrackId last) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, catalogue.Read());
  Chunk chunk;
  const auto take = [&](const Track& track, const std::vector<float>& descriptor) {
    if (IsSound(space, descriptor)) {
      chunk.tracks.emplace_back(Facets::Of(track), space.Encode(descriptor));
    } else {
      chunk.unsound.push_back(track.id);
    }
    return true;
  };
  AKIN_RETURN_IF_ERROR(snapshot->ScanDescriptors(role, take, after, last));
  chunk.met_damage = snapshot->met_damage();
  return chunk;
}

}  // namespace

bool IsSound(const DescriptorSpace& space, std::span<const float> descriptor) {
  return descriptor.size() == space.dimensions() && AllFinite(descriptor);
}

DescriptorIndex* IndexSlot::get() const {
  const std::lock_guard lock(mutex_);
  return index_.get();
}

absl::Status IndexSlot::Load(const Catalogue& catalogue, Role role, const DescriptorSpace& space) {
  if (get() != nullptr) return absl::OkStatus();
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, catalogue.Read());
  AKIN_ASSIGN_OR_RETURN(const TrackId highest_id, snapshot->HighestId());
  // Ids that a damaged counter makes absurd must not make the loop endless.
  const TrackId ids_per_chunk = std::max(kIdsPerChunk, highest_id / 10'000);
  const size_t chunk_count = std::max<TrackId>(highest_id, 0) / ids_per_chunk + 1;

  auto index = std::make_unique<DescriptorIndex>(space);
  absl::Status status;
  size_t unsound_count = 0;
  index->Update([&](DescriptorIndex::Draft& draft) {
    std::mutex one_at_a_time;
    ThreadPool(std::min<size_t>(chunk_count, kReaders)).ForEach(chunk_count, [&](size_t number) {
      const TrackId after = number * ids_per_chunk;
      const absl::StatusOr<Chunk> chunk =
          ReadChunk(catalogue, role, space, after,
                    number + 1 < chunk_count ? after + ids_per_chunk : INT64_MAX);
      const std::lock_guard lock(one_at_a_time);
      status.Update(chunk.status());
      if (!chunk.ok()) return;
      for (const auto& [track, code] : chunk->tracks) draft.Put(track, code);
      for (const TrackId id : chunk->unsound) {
        if (++unsound_count > kMaxLoggedTracks) continue;
        spdlog::error("track {} has no usable {} descriptor; run `akin check`", id, RoleName(role));
      }
      if (chunk->met_damage)
        spdlog::error("some tracks above id {} cannot be read; run `akin check`", after);
    });
  });
  AKIN_RETURN_IF_ERROR(status);
  const std::lock_guard lock(mutex_);
  index_ = std::move(index);
  return absl::OkStatus();
}

absl::StatusOr<Edition> Edition::Of(const ModelFiles& models, const ModelFiles& next_models) {
  Edition edition;
  for (const Role role : kRoles) {
    if (!models.contains(role)) return DataLoss("its ", RoleName(role), " model is missing");
    edition.indexes[role] = std::make_shared<IndexSlot>();
  }
  AKIN_ASSIGN_OR_RETURN(edition.analyser, Analyser::Create(models));
  if (!next_models.empty()) {
    AKIN_ASSIGN_OR_RETURN(edition.next_analyser, Analyser::Create(next_models));
  }
  return edition;
}

absl::StatusOr<Edition> Edition::Of(const Catalogue& catalogue) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, catalogue.Read());
  AKIN_ASSIGN_OR_RETURN(const ModelFiles models, snapshot->Models());
  AKIN_ASSIGN_OR_RETURN(const ModelFiles next_models, snapshot->Models(Stage::kNext));
  AKIN_ASSIGN_OR_RETURN(Edition edition, Of(models, next_models));
  AKIN_ASSIGN_OR_RETURN(edition.number, snapshot->Edition());
  return edition;
}

}  // namespace akin
