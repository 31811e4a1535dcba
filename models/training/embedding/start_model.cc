#include "models/training/embedding/start_model.h"

#include <set>

#include "models/analysis/model_files.h"
#include "models/format/model_file.h"

namespace akin {

absl::StatusOr<StartModel> StartModel::Read(const std::filesystem::path& path) {
  AKIN_ASSIGN_OR_RETURN(const ModelFiles files,
                        path.empty() ? WithShippedModels({}) : ReadModelFiles(path));
  v1::Model model;
  const auto file = files.find(Role::kDefault);
  if (file != files.end()) AKIN_RETURN_IF_ERROR(Unseal(file->second, model));
  if (!model.has_embedding()) {
    return InvalidArgument(path.string(), " is no default model of release 0.3.0 or later");
  }
  AKIN_ASSIGN_OR_RETURN(Encoder encoder, Encoder::FromProto(model.embedding().encoder()));
  AKIN_ASSIGN_OR_RETURN(Embedding embedding, Embedding::FromProto(model.embedding(), encoder));
  return StartModel{std::move(encoder), std::move(embedding), Digest(file->second),
                    model.provenance()};
}

void StartModel::PassOn(v1::Provenance& next) const {
  next.add_sources("the model " + id);
  std::set<uint64_t> listed;
  for (const v1::Provenance::Recording& heard : next.recordings()) listed.insert(heard.key());
  for (const v1::Provenance::Recording& heard : provenance.recordings()) {
    if (!listed.contains(heard.key())) *next.add_recordings() = heard;
  }
}

}  // namespace akin
