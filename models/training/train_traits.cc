#include "models/training/train_traits.h"

#include "common/files.h"
#include "common/text.h"
#include "models/analysis/model_files.h"
#include "models/analysis/sound_steps.h"
#include "models/format/model_file.h"
#include "models/training/corpus/fit_space.h"
#include "models/training/embedding/start_model.h"
#include "models/training/files/sealed_files.h"
#include "models/training/traits/fit_judge.h"
#include "models/training/traits/scores.h"

namespace akin {
namespace {

// Also adds what it heard to `provenance`.
absl::StatusOr<TraitJudge> ShippedJudge(size_t feature_count, v1::Provenance& provenance) {
  AKIN_ASSIGN_OR_RETURN(ModelFiles shipped, WithShippedModels({}));
  v1::Model model;
  AKIN_RETURN_IF_ERROR(Unseal(shipped[Role::kTraits], model));
  provenance.mutable_recordings()->MergeFrom(model.provenance().recordings());
  return TraitJudge::FromProto(model.traits(), feature_count);
}

}  // namespace

absl::Status TrainTraits(const TraitsJob& job) {
  AKIN_ASSIGN_OR_RETURN(const StartModel start, StartModel::Read(job.start));
  AKIN_RETURN_IF_ERROR(CreateFolders(job.output.parent_path()));
  v1::Model model;
  v1::Provenance& provenance = *model.mutable_provenance();
  std::optional<TraitJudge> shipped;
  if (job.start.empty()) {
    AKIN_ASSIGN_OR_RETURN(shipped, ShippedJudge(start.encoder.feature_count(), provenance));
  }
  ThreadPool pool(job.threads);
  AKIN_ASSIGN_OR_RETURN(const TraitExamples examples,
                        TraitExamples::Hear(job.tables, start.encoder, pool));
  AKIN_ASSIGN_OR_RETURN(const TraitJudge judge,
                        FitJudge(examples, shipped ? &*shipped : nullptr, job.seed));

  Matrix descriptors;
  for (const std::vector<TraitExample>* kind : {&examples.music, &examples.generated}) {
    for (const TraitExample& example : *kind)
      descriptors.AppendRow(judge.Judge(example.evidence).ToDescriptor());
  }
  StateExcerpting(kBriefExcerpting, model);
  examples.summary.ToProto(job.tables, provenance);
  provenance.set_settings(absl::StrCat("--seed ", job.seed));
  start.PassOn(provenance);
  v1::TraitsModel& stored = *model.mutable_traits();
  start.encoder.ToProto(*stored.mutable_encoder());
  judge.ToProto(stored);
  FitSpace(Metric::kL1, descriptors).ToProto(*stored.mutable_space());
  AKIN_RETURN_IF_ERROR(WriteSealed(job.output, model));
  if (!examples.test.empty()) Print(ScoreTraits(judge, examples.test));
  return absl::OkStatus();
}

}  // namespace akin
