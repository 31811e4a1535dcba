#include "models/format/model_file.h"
#include "server/library/messages.h"
#include "server/upkeep/upkeep.h"
#include "storage/model_changes.h"

namespace akin {
namespace {

absl::StatusOr<ModelFiles> ParseModels(const v1::StartReindexRequest::Header& header,
                                       absl::string_view data) {
  AKIN_RETURN_IF_ERROR(CheckSize("model files", header.file_sizes_size(), kRoles.size()));
  ModelFiles models;
  for (const uint64_t size : header.file_sizes()) {
    if (size > std::min(data.size(), kMaxModelBytes))
      return InvalidArgument("a model file is cut short, or too large");
    AKIN_RETURN_IF_ERROR(AddModelFile(std::string(data.substr(0, size)), models));
    data.remove_prefix(size);
  }
  if (!data.empty()) return InvalidArgument("more was sent than the sizes of the model files");
  if (header.shipped()) return WithShippedModels(std::move(models));
  if (models.empty()) return InvalidArgument("the request has no model");
  return models;
}

bool Has(const Analyser& analyser, const ModelFiles::value_type& file) {
  const auto model = analyser.models().find(file.first);
  return model != analyser.models().end() && model->second.id == Digest(file.second);
}

// Those of `wanted` that the library must hear its tracks with. The model that is to predict genres
// is among them if it takes over, or would otherwise be ousted.
ModelFiles ChangesTo(const Analyser& present, ModelFiles wanted) {
  const std::optional<Role> predicting = PredictingRole(wanted);
  const bool genres_change =
      predicting != PredictingRole(present.models()) ||
      (wanted.contains(Role::kBottleneck) && !Has(present, *wanted.find(Role::kBottleneck)));
  std::erase_if(wanted, [&](const auto& file) {
    return Has(present, file) && !(genres_change && file.first == predicting);
  });
  return wanted;
}

absl::Status SetNextModels(Library& library, const ModelFiles& models) {
  Edition edition = library.edition();
  edition.next_analyser = nullptr;
  if (!models.empty()) {
    AKIN_ASSIGN_OR_RETURN(edition.next_analyser, Analyser::Create(models));
  }
  return library.Revise(std::move(edition),
                        [&](CatalogueWriter& writer) { return writer.SetNextModels(models); });
}

absl::Status Switch(Library& library, bool even_if_awaited) {
  AKIN_ASSIGN_OR_RETURN(auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(ModelFiles models, snapshot->Models(Stage::kNext));
  AKIN_ASSIGN_OR_RETURN(ModelFiles earlier, snapshot->Models(Stage::kCurrent));
  snapshot.reset();
  AKIN_ASSIGN_OR_RETURN(Edition edition,
                        Edition::Of(Overlaid(std::move(models), std::move(earlier)), {}));
  return library.Revise(std::move(edition), [&](CatalogueWriter& catalogue) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const int64_t awaiting, catalogue.read().CountAwaitingReindex());
    if (awaiting == 0 || even_if_awaited) return SwitchToNextModels(catalogue);
    return FailedPrecondition("the next models have yet to hear ", awaiting, " of the tracks");
  });
}

}  // namespace

absl::StatusOr<v1::Info> StartReindex(Library& library,
                                      const v1::StartReindexRequest::Header& header,
                                      const std::string& data) {
  AKIN_ASSIGN_OR_RETURN(ModelFiles wanted, ParseModels(header, data));
  const ModelFiles models = ChangesTo(library.analyser(), std::move(wanted));
  if (const Analyser* next = library.next_analyser()) {
    if (models.size() != next->models().size() ||
        !std::ranges::all_of(models, [&](const auto& file) { return Has(*next, file); })) {
      return FailedPrecondition(
          "the library is moving to other models; finish that with `akin reindex`, or drop it with "
          "`akin reindex --cancel`");
    }
  } else if (!models.empty()) {
    AKIN_RETURN_IF_ERROR(SetNextModels(library, models));
  }
  return GetLatestInfo(library);
}

absl::StatusOr<v1::Info> FinishReindex(Library& library, const v1::FinishReindexRequest& request) {
  using Request = v1::FinishReindexRequest;
  if (!Request::Ending_IsValid(request.ending())) {
    return InvalidArgument("there is no ending numbered ", request.ending());
  }
  if (library.next_analyser() == nullptr) return FailedPrecondition("no reindex is under way");
  AKIN_RETURN_IF_ERROR(request.ending() == Request::CANCEL
                           ? SetNextModels(library, {})
                           : Switch(library, request.ending() == Request::SWITCH_ANYWAY));
  return GetLatestInfo(library);
}

}  // namespace akin
