#include "models/analysis/model_files.h"

#include <vector>

#include "akin/v1/model.pb.h"
#include "common/files.h"
#include "models/analysis/extractors.h"
#include "models/format/model_file.h"

namespace akin {

namespace fs = std::filesystem;

absl::Status AddModelFile(std::string bytes, ModelFiles& files) {
  v1::Model model;
  AKIN_RETURN_IF_ERROR(Unseal(bytes, model));
  AKIN_ASSIGN_OR_RETURN(const Role role, RoleOf(model));
  if (files.emplace(role, std::move(bytes)).second) return absl::OkStatus();
  return InvalidArgument("there are two ", RoleName(role), " models; keep one");
}

absl::StatusOr<ModelFiles> ReadModelFiles(const fs::path& path) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<fs::path> paths, FindModelFiles(path));
  ModelFiles files;
  for (const fs::path& file : paths) {
    AKIN_ASSIGN_OR_RETURN(std::string bytes, ReadFile(file, kMaxModelBytes));
    AKIN_RETURN_IF_ERROR(WithContext(AddModelFile(std::move(bytes), files), file.string()));
  }
  return files;
}

ModelFiles Overlaid(ModelFiles chosen, ModelFiles others) {
  if (OustsGenreHead(chosen)) others.erase(Role::kGenreHead);
  chosen.merge(others);
  return chosen;
}

absl::StatusOr<ModelFiles> WithShippedModels(ModelFiles chosen) {
  AKIN_ASSIGN_OR_RETURN(ModelFiles shipped, ReadModelFiles(InstallPrefix() / "share/akin/models"));
  return Overlaid(std::move(chosen), std::move(shipped));
}

}  // namespace akin
