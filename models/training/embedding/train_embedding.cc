#include "models/training/embedding/train_embedding.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "akin/v1/model.pb.h"
#include "common/text.h"
#include "models/analysis/sound_steps.h"
#include "models/math/kernels.h"
#include "models/training/corpus/fit_space.h"
#include "models/training/corpus/listed_files.h"
#include "models/training/embedding/fit_parts.h"
#include "models/training/embedding/objective.h"
#include "models/training/embedding/start_model.h"
#include "models/training/embedding/teaching.h"
#include "models/training/files/sealed_files.h"
#include "models/training/neural/fit_convolutions.h"
#include "models/training/neural/linear_layers.h"

namespace akin {
namespace {

constexpr size_t kMinPieces = 20;
constexpr size_t kBandScalingPieces = 300;
constexpr float kFreshRate = 4e-3F;

Standardiser FitBandScaling(const Material& material) {
  Matrix frames;
  for (size_t i = 0; i < std::min(material.music.size(), kBandScalingPieces); ++i) {
    const Matrix bands = material.LogBands(material.music[i].views.front());
    for (size_t t = 0; t < bands.rows(); t += 16) frames.AppendRow(bands.row(t));
  }
  return FitStandardiser(frames);
}

FitSettings SettingsOf(const EmbeddingJob& job) {
  return {.learning_rate = job.learning_rate.value_or(job.is_fresh ? kFreshRate : 2e-4F),
          .weight_decay = job.weight_decay,
          .batch_size = job.batch_size,
          .steps = job.steps.value_or(job.is_fresh ? 7000 : 200),
          .seed = job.seed};
}

std::string DescribeJob(const EmbeddingJob& job) {
  const FitSettings settings = SettingsOf(job);
  std::string text = absl::StrFormat(
      "--steps %d --batch %d --learning-rate %g --weight-decay %g --pair-weight %g --max-hours %g "
      "--seed %d",
      settings.steps, settings.batch_size, settings.learning_rate, settings.weight_decay,
      job.pair_weight, job.material.max_hours, job.seed);
  if (job.is_fresh) absl::StrAppend(&text, " --fresh --layers ", job.layers);
  if (!job.teacher.empty()) {
    absl::StrAppend(&text, " --teacher-probabilities ", job.teacher_probabilities);
  }
  if (!job.varied.empty()) absl::StrAppend(&text, " --varied-share ", job.varied_share);
  if (!job.material.label_columns.empty()) {
    absl::StrAppend(&text, " --learn ", absl::StrJoin(job.material.label_columns, ","),
                    " --label-weight ", job.label_weight);
  }
  return text;
}

absl::StatusOr<StartModel> StartOf(const EmbeddingJob& job, Random& random) {
  if (!job.is_fresh) return StartModel::Read(job.start);
  if (job.teacher.empty() && job.material.label_columns.empty() && job.pair_weight == 0) {
    return InvalidArgument("there is nothing to learn from: give --teacher or --learn");
  }
  AKIN_ASSIGN_OR_RETURN(Encoder encoder, FreshEncoder(job.layers, random));
  return StartModel{std::move(encoder), {}, "", {}};
}

absl::StatusOr<Material> LoadMaterial(const EmbeddingJob& job, const MelSpectrogram& mel,
                                      ThreadPool& pool) {
  AKIN_ASSIGN_OR_RETURN(OutsideVectors teacher, ReadOutsideVectors(job.teacher));
  const std::vector<std::string>& columns = job.material.label_columns;
  MaterialFiles files;
  AKIN_ASSIGN_OR_RETURN(files.music, ListFiles(job.music, columns, job.seed));
  AKIN_ASSIGN_OR_RETURN(files.varied, ListFiles(job.varied, columns, job.seed));
  std::ranges::copy_if(files.music, std::back_inserter(files.valid),
                       [](const Label& file) { return file.split == Split::kValid; });
  std::erase_if(files.music, [](const Label& file) { return IsHeldOut(file.split); });
  AKIN_ASSIGN_OR_RETURN(Material material,
                        Material::Load(files, job.material, mel, std::move(teacher), pool));
  if (material.music.size() >= kMinPieces) return material;
  return FailedPrecondition(Counted(material.music.size(), "file"),
                            " are too little music; at least ", kMinPieces,
                            " are needed, and hundreds for good neighbours");
}

// A model that is its own teacher starts by giving the right answers, and one that has a part for
// pairs goes on with that.
Layer FirstHead(const StartModel& start, const Objective& objective,
                const std::optional<Layer>& own_teacher, Random& random) {
  const size_t features = start.encoder.feature_count();
  Layer head{Matrix(objective.output_count(), features),
             std::vector<float>(objective.output_count())};
  random.FillNormal(1 / std::sqrt(static_cast<float>(features)),
                    head.weights.values().subspan(objective.first_pair_value() * features));
  const auto take = [&](const Layer& layer, size_t first_row) {
    std::ranges::copy(layer.weights.values(), &head.weights(first_row, 0));
    std::ranges::copy(layer.bias, &head.bias[first_row]);
  };
  if (own_teacher) take(*own_teacher, 0);
  for (const EmbeddingPart& part : start.embedding.parts) {
    if (part.name == kPairsPart &&
        part.projection.layers.front().bias.size() == Objective::kPairValues) {
      take(part.projection.layers.front(), objective.first_pair_value());
    }
  }
  return head;
}

absl::Status Learn(const EmbeddingJob& job, const Material& material, const std::string& start_id,
                   ThreadPool& pool, TrainedEncoder& trained) {
  const WindowSampler sampler(material, trained.encoder, job.varied_share);
  const auto draw = [&](size_t count, Random& random) {
    const auto batch = std::make_shared<WindowBatch>(sampler.Draw(count, random));
    return Examples{std::move(batch->windows), [&, batch](const Matrix& outputs, Matrix& slopes) {
                      return trained.objective.Loss(*batch, outputs, slopes);
                    }};
  };
  ConvolutionalNetwork network = trained.encoder.network;
  network.dense.layers.push_back(trained.head);
  const FitSettings settings = SettingsOf(job);
  // Much of the head is new, however little the encoder is to change.
  const float haste = job.is_fresh ? 1 : std::max(1.0F, kFreshRate / 2 / settings.learning_rate);
  const std::string name = Digest(material.summary.digest + DescribeJob(job) + start_id);
  AKIN_ASSIGN_OR_RETURN(
      network, FitConvolutions(std::move(network), settings, haste, draw,
                               {pool, "learning", job.material.cache / (name + ".checkpoint")}));
  trained.head = std::move(network.dense.layers.back());
  network.dense.layers.pop_back();
  trained.encoder.network = std::move(network);
  return absl::OkStatus();
}

// Of how the teacher's mean vector differs from file to file.
void ReportValidation(const TrainedEncoder& trained, const Material& material, ThreadPool& pool) {
  std::vector<float> errors(material.valid.size());
  std::vector<float> spreads(material.valid.size());
  const Network teacher{{OutputsOf(trained.head, 0, trained.objective.teacher_values)}};
  pool.ForEach(material.valid.size(), [&](size_t i) {
    const Piece& piece = material.valid[i];
    if (piece.taught.vectors.rows() == 0) return;
    const Matrix features = material.Features(trained.encoder, piece.views.front());
    std::vector<float> difference = ColumnMeans(piece.taught.vectors);
    spreads[i] = Dot(difference, difference);
    AddScaled(ColumnMeans(teacher.Apply(features)), -1, difference);
    errors[i] = Dot(difference, difference);
  });
  if (Sum(spreads) == 0) return;
  Remark(absl::StrFormat("on the validation rows, it explains %.1f%% of the teacher's variance",
                         100 * (1 - Sum(errors) / Sum(spreads))));
}

}  // namespace

absl::Status TrainEmbedding(EmbeddingJob job) {
  Random random(job.seed);
  AKIN_ASSIGN_OR_RETURN(const StartModel start, StartOf(job, random));
  AKIN_RETURN_IF_ERROR(CreateFolders(job.output.parent_path()));
  if (job.material.cache.empty()) job.material.cache = job.output.string() + ".work";
  ThreadPool pool(job.threads);
  AKIN_ASSIGN_OR_RETURN(Material material, LoadMaterial(job, start.encoder.mel, pool));
  const bool is_own_teacher = !job.is_fresh && job.teacher.empty();
  if (is_own_teacher) TeachBy(start.encoder, pool, material);
  AKIN_ASSIGN_OR_RETURN(const Standardiser scaling,
                        ScaleTeacher(job.teacher_probabilities, material));

  TrainedEncoder trained{
      start.encoder, {scaling.mean.size(), {}, job.label_weight, job.pair_weight}, {}, {}};
  for (const auto& names : material.vocabularies)
    trained.objective.name_counts.push_back(names.size());
  if (job.is_fresh) trained.encoder.band_scaling = FitBandScaling(material);
  std::optional<Layer> own_teacher;
  if (is_own_teacher) {
    own_teacher = AsLayer(scaling);
    trained.inherited = start.embedding.parts;
    for (EmbeddingPart& part : trained.inherited) {
      if (part.takes_bands) continue;
      Layer& first = part.projection.layers.front();
      first = Chained(AsLayer(Inverse(scaling)), first);
    }
  }
  trained.head = FirstHead(start, trained.objective, own_teacher, random);
  AKIN_RETURN_IF_ERROR(Learn(job, material, start.id, pool, trained));
  ReportValidation(trained, material, pool);

  const std::vector<std::string>& columns = job.material.label_columns;
  AKIN_ASSIGN_OR_RETURN(
      const FittedParts fitted,
      FitParts(trained, material, columns.empty() ? "" : columns.front(), job.seed, pool));
  v1::Model model;
  StateExcerpting(kBriefExcerpting, model);
  material.summary.ToProto(job.music, *model.mutable_provenance());
  model.mutable_provenance()->set_settings(DescribeJob(job));
  if (!job.is_fresh) start.PassOn(*model.mutable_provenance());
  v1::EmbeddingModel& stored = *model.mutable_embedding();
  trained.encoder.ToProto(*stored.mutable_encoder());
  fitted.embedding.ToProto(stored);
  FitSpace(Metric::kCosine, fitted.descriptors, HubCorrection::kReach)
      .ToProto(*stored.mutable_space());
  return WriteSealed(job.output, model);
}

}  // namespace akin
