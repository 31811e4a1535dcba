#include "models/training/restate_excerpts.h"

#include "akin/v1/model.pb.h"
#include "common/files.h"
#include "models/analysis/extractors.h"
#include "models/analysis/sound_steps.h"
#include "models/training/files/sealed_files.h"

namespace akin {

absl::Status RestateExcerpts(const ExcerptsJob& job) {
  v1::Model model;
  AKIN_RETURN_IF_ERROR(ReadSealed(job.model, model));
  AKIN_RETURN_IF_ERROR(RoleOf(model).status());
  AKIN_RETURN_IF_ERROR(ExcerptingOf(model).status());
  StateExcerpting(job.excerpting, model);
  AKIN_RETURN_IF_ERROR(CreateFolders(job.output.parent_path()));
  return WriteSealed(job.output, model);
}

}  // namespace akin
