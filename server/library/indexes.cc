#include "server/library/indexes.h"

#include <spdlog/spdlog.h>

namespace akin {
namespace {

constexpr size_t kLeastSourcesRemembered = 1000;

KeptIndex::Settings IndexSettings(const std::filesystem::path& folder, const std::string& name,
                                  std::shared_ptr<TrackIndex> empty) {
  return {.empty = std::move(empty),
          .role = std::nullopt,
          .maker = name,
          .path = folder / (name + ".index"),
          .log = [name](const std::string& line) { spdlog::info("the {} index {}", name, line); }};
}

}  // namespace

Indexes::Indexes(const std::filesystem::path& folder, const Analyser& analyser)
    : tags_(IndexSettings(folder, "tags", std::make_shared<TagIndex>())) {
  tags_.Want();
  for (const auto& [role, model] : analyser.models()) {
    KeptIndex::Settings settings =
        IndexSettings(folder, RoleName(role), std::make_shared<DescriptorIndex>(model.space));
    settings.role = role;
    settings.maker += model.id;
    settings.bytes_per_track = 2 * model.space.code_bytes() + sizeof(Facets);
    KeptIndex& index = descriptors_.try_emplace(role, std::move(settings)).first->second;
    if (role == Role::kDefault) index.Want();
  }
}

absl::StatusOr<std::shared_ptr<const DescriptorIndex>> Indexes::Of(Role role,
                                                                   const OpenReader& open,
                                                                   Damage& damage) {
  AKIN_ASSIGN_OR_RETURN(const auto index, descriptors_.at(role).Current(open, damage));
  return std::static_pointer_cast<const DescriptorIndex>(index);
}

std::shared_ptr<const DescriptorIndex> Indexes::At(Role role, const Revision& revision,
                                                   Damage& damage) const {
  return std::static_pointer_cast<const DescriptorIndex>(
      descriptors_.at(role).At(revision, damage));
}

absl::StatusOr<std::shared_ptr<const TagIndex>> Indexes::Tags(const OpenReader& open,
                                                              Damage& damage) {
  AKIN_ASSIGN_OR_RETURN(const auto index, tags_.Current(open, damage));
  return std::static_pointer_cast<const TagIndex>(index);
}

absl::StatusOr<std::shared_ptr<const SourceSet>> Indexes::SourcesUnder(
    const std::vector<std::string>& prefixes, const OpenReader& open, Damage& damage) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, open(damage));
  const Revision revision = snapshot->LatestRevision().value_or(Revision());
  {
    const absl::MutexLock lock(&mutex_);
    if (remembered_.revision == revision && remembered_.prefixes == prefixes)
      return remembered_.sources;
  }
  const auto sources = std::make_shared<SourceSet>();
  size_t count = 0;
  for (const std::string& prefix : prefixes) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<int64_t> ids, snapshot->SourceIdsUnder(prefix));
    for (const int64_t id : ids) sources->Add(id);
    count += ids.size();
  }
  const absl::MutexLock lock(&mutex_);
  if (count >= kLeastSourcesRemembered && damage.Names().empty())
    remembered_ = {revision, prefixes, sources};
  return sources;
}

absl::Status Indexes::Tend(const OpenReader& open, bool has_gone_quiet,
                           const IsCancelled& is_cancelled) {
  absl::Status status;
  const auto usual = descriptors_.find(Role::kDefault);
  if (usual != descriptors_.end()) status = usual->second.Tend(open, has_gone_quiet, is_cancelled);
  status.Update(tags_.Tend(open, has_gone_quiet, is_cancelled));
  for (auto& [role, index] : descriptors_) {
    if (role != Role::kDefault) status.Update(index.Tend(open, has_gone_quiet, is_cancelled));
  }
  return status;
}

}  // namespace akin
