#include "models/training/embedding/train_embedding.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "akin/v1/model.pb.h"
#include "common/files.h"
#include "models/analysis/model_files.h"
#include "models/analysis/sound_steps.h"
#include "models/audio/conditioning.h"
#include "models/format/model_file.h"
#include "models/training/corpus/fit_space.h"
#include "models/training/corpus/variation.h"
#include "models/training/embedding/invariant_projection.h"
#include "models/training/files/sealed_files.h"

namespace akin {
namespace {

struct Recipe {
  Ingredient ingredient;
  const char* name;
  size_t dimensions;
  float ridge;
  float weight;
};

// Chosen on the train and valid rows of gtzan6, and on library.
constexpr std::array<Recipe, kIngredientCount> kRecipes = {{
    {Ingredient::kScattering, "scattering", 128, 2, 1.5F},
    {Ingredient::kTimbre, "timbre", 128, 0.05F, 1},
    {Ingredient::kRhythm, "rhythm", 64, 0.3F, 0.4F},
    {Ingredient::kHarmony, "harmony", 48, 0.05F, 0.5F},
    {Ingredient::kMcRbm, "mcrbm", 112, 0.3F, 0.5F},
}};

// A clip is seen as this many segments as they are, and as many degraded.
constexpr size_t kSegments = 3;
constexpr size_t kSegmentSamples = 10 * kSampleRateHz;
constexpr double kSpeedChange = 0.06;
constexpr size_t kMinClips = 20;

// `position` runs from 0 to 1. A short clip gives halves, so that its segments still differ.
Sound SegmentOf(const Sound& clip, double position) {
  const std::vector<float>& samples = clip.excerpts.front();
  const size_t size = std::clamp(samples.size() / 2, kMinSoundSamples, kSegmentSamples);
  const auto begin = samples.begin() + static_cast<ptrdiff_t>(position * (samples.size() - size));
  return Condition({{begin, begin + size}}).value_or(clip);
}

// For each ingredient, views x values.
using ClipViews = std::array<Matrix, kIngredientCount>;

ClipViews View(const Sound& clip, const Scattering& scattering, const McRbmExtractor& mcrbm,
               Random& random) {
  ClipViews views;
  for (size_t view = 0; view < 2 * kSegments; ++view) {
    const Sound sound = view < kSegments
                            ? SegmentOf(clip, view / (kSegments - 1.0))
                            : Vary(SegmentOf(clip, random.Uniform()), kSpeedChange, random);
    Spectra spectra(sound);
    const Ingredients values =
        ToIngredients(spectra.Statistics(scattering), mcrbm.Describe(spectra.Mel(mcrbm.mel())));
    for (size_t i = 0; i < kIngredientCount; ++i) views.at(i).AppendRow(values.at(i));
  }
  return views;
}

// For each ingredient, every clip's views.
using CorpusViews = std::array<std::vector<Matrix>, kIngredientCount>;

std::map<Ingredient, Projection> FitProjections(const std::vector<Recipe>& recipes,
                                                const CorpusViews& corpus, ThreadPool& pool) {
  float total_weight = 0;
  std::map<Ingredient, Projection> projections;
  for (const Recipe& recipe : recipes) {
    total_weight += recipe.weight;
    projections[recipe.ingredient];
  }
  pool.ForEach(recipes.size(), [&](size_t r) {
    const Recipe& recipe = recipes[r];
    const std::vector<Matrix>& clips = corpus.at(static_cast<size_t>(recipe.ingredient));
    Projection& projection = projections.at(recipe.ingredient);
    projection = FitInvariantProjection(clips, std::min(recipe.dimensions, clips.front().cols()),
                                        recipe.ridge);
    projection.share = recipe.weight / total_weight;
  });
  return projections;
}

// A whole clip's ingredients are close to the mean of its plain segments'.
DescriptorSpace FitSpace(const std::map<Ingredient, Projection>& projections,
                         const CorpusViews& corpus) {
  Matrix descriptors;
  for (size_t clip = 0; clip < corpus.front().size(); ++clip) {
    Ingredients values;
    for (size_t i = 0; i < kIngredientCount; ++i) {
      values.at(i) = ColumnMeans(corpus.at(i)[clip].view().Rows(0, kSegments));
    }
    descriptors.AppendRow(Embed(projections, values));
  }
  return FitSpace(Metric::kCosine, descriptors, HubCorrection::kReach);
}

absl::StatusOr<v1::Model> ReadMcRbm(const std::filesystem::path& path) {
  AKIN_ASSIGN_OR_RETURN(const ModelFiles files,
                        path.empty() ? WithShippedModels({}) : ReadModelFiles(path));
  if (!files.contains(Role::kMcRbm)) return InvalidArgument(path.string(), " is not an mcRBM");
  v1::Model model;
  AKIN_RETURN_IF_ERROR(Unseal(files.at(Role::kMcRbm), model));
  return model;
}

}  // namespace

std::vector<std::string> IngredientNames() {
  std::vector<std::string> names(kRecipes.size());
  std::ranges::transform(kRecipes, names.begin(), &Recipe::name);
  return names;
}

absl::Status TrainEmbedding(const EmbeddingJob& job) {
  std::vector<Recipe> recipes(kRecipes.begin(), kRecipes.end());
  std::erase_if(recipes,
                [&](const Recipe& r) { return std::ranges::count(job.without, r.name) > 0; });
  if (recipes.empty()) return InvalidArgument("no ingredient is left");
  AKIN_ASSIGN_OR_RETURN(const v1::Model mcrbm_model, ReadMcRbm(job.mcrbm));
  AKIN_ASSIGN_OR_RETURN(const McRbmExtractor mcrbm, McRbmExtractor::FromProto(mcrbm_model.mcrbm()));
  AKIN_RETURN_IF_ERROR(CreateFolders(job.output.parent_path()));

  ThreadPool pool(job.threads);
  const Scattering scattering(job.band_limit_hz);
  CorpusViews corpus;
  const auto consume = [&](const HeardClips& heard) {
    Random random(job.seed, RecordingKey(heard.info.audio_hash, {}));
    std::vector<ClipViews> clips;
    for (const Sound& clip : heard.clips) clips.push_back(View(clip, scattering, mcrbm, random));
    return [&corpus, clips = std::move(clips)] {
      for (const ClipViews& views : clips) {
        for (size_t i = 0; i < kIngredientCount; ++i) corpus.at(i).push_back(views.at(i));
      }
    };
  };
  AKIN_ASSIGN_OR_RETURN(const CorpusSummary summary,
                        ReadCorpus(job.corpus, job.seed, pool, consume));
  if (corpus.front().size() < kMinClips) {
    return FailedPrecondition(corpus.front().size(), " clips are too little music; at least ",
                              kMinClips, " are needed, and hundreds for good neighbours");
  }
  const std::map<Ingredient, Projection> projections = FitProjections(recipes, corpus, pool);

  v1::Model model;
  StateExcerpting(Excerpting(), model);
  summary.ToProto(job.corpus.paths, *model.mutable_provenance());
  model.mutable_provenance()->set_settings(
      absl::StrFormat("--band-limit %g --clips-per-file %d --max-hours %g --seed %d%s%s",
                      job.band_limit_hz, job.corpus.clips_per_file, job.corpus.max_hours, job.seed,
                      job.without.empty() ? "" : " --without ", absl::StrJoin(job.without, " ")));
  v1::EmbeddingModel& stored = *model.mutable_embedding();
  stored.mutable_features()->set_band_limit_hz(job.band_limit_hz);
  stored.mutable_features()->set_statistics_version(kStatisticsVersion);
  if (projections.contains(Ingredient::kMcRbm)) *stored.mutable_mcrbm() = mcrbm_model.mcrbm();
  for (const auto& [ingredient, projection] : projections) {
    v1::EmbeddingModel::Part& part = *stored.add_parts();
    part.set_ingredient(static_cast<v1::EmbeddingModel::Ingredient>(ingredient));
    projection.scaling.ToProto(*part.mutable_scaling());
    WriteTensor(projection.directions, Precision::kHalf, *part.mutable_directions());
    part.set_share(projection.share);
  }
  FitSpace(projections, corpus).ToProto(*stored.mutable_space());
  return WriteSealed(job.output, model);
}

}  // namespace akin
