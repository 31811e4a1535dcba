#include "models/training/train_genres.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "common/progress_bar.h"
#include "common/text.h"
#include "models/analysis/sound_steps.h"
#include "models/features/spectra.h"
#include "models/genre/head.h"
#include "models/training/corpus/fit_space.h"
#include "models/training/corpus/listed_files.h"
#include "models/training/corpus/not_music.h"
#include "models/training/corpus/variation.h"
#include "models/training/embedding/fit_parts.h"
#include "models/training/embedding/label_head.h"
#include "models/training/embedding/start_model.h"
#include "models/training/files/sealed_files.h"
#include "models/training/genre/folds.h"
#include "models/training/genre/sharpness.h"
#include "models/training/neural/linear_layers.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr size_t kArtistFolds = 4;

// Also notes the number of each file's source.
absl::StatusOr<MaterialFiles> ListGenreFiles(const GenresJob& job,
                                             std::map<fs::path, size_t>& sources) {
  MaterialFiles files;
  std::map<fs::path, Label> known;
  size_t left_out = 0;
  for (size_t source = 0; source < job.labelled.size(); ++source) {
    AKIN_ASSIGN_OR_RETURN(std::vector<Label> labels, ReadGenreLabels({job.labelled[source]}));
    const bool has_splits = HasSplits(labels);
    for (Label& label : labels) {
      AKIN_ASSIGN_OR_RETURN(const bool is_new, AddLabel(label, known));
      if (!job.all_rows && IsLeftOut(label, has_splits)) {
        ++left_out;
      } else if (is_new) {
        sources[label.path] = source;
        label.cells[kGenre.name] = label.tags[kGenre].text;
        files.music.push_back(std::move(label));
      }
    }
  }
  RemarkOnRowsLeftOut(left_out);
  std::ranges::sort(files.music, {}, &Label::path);
  AKIN_ASSIGN_OR_RETURN(files.varied, ListFiles(job.not_music, {kGenre.name}, job.seed));
  return files;
}

// The material's music, and then all that is not music.
std::vector<HeadExample> HearExamples(const Encoder& encoder, const Material& material,
                                      ThreadPool& pool) {
  const size_t music_count = material.music.size();
  const size_t recorded_count = music_count + material.varied.size();
  std::vector<HeadExample> examples(recorded_count + kNotMusicCount);
  ProgressBar progress("describing", examples.size());
  pool.ForEach(examples.size(), [&](size_t i) {
    HeadExample& example = examples[i];
    if (i < recorded_count) {
      example = HearForHead(encoder, material,
                            i < music_count ? material.music[i] : material.varied[i - music_count]);
    } else {
      Random random(i - recorded_count);
      const Sound sound = GenerateNotMusic(i - recorded_count, random);
      for (const Sound& view : {sound, Vary(sound, 0, random)}) {
        example.views.push_back(encoder.Features(Spectra(view).Mel(encoder.mel)));
      }
    }
    example.candidates = i < music_count ? material.music[i].labels.front()
                                         : std::vector{material.vocabularies.front().size()};
    progress.Advance();
  });
  return examples;
}

// All features tell more, unless the encoder has learnt a third of the files or more.
Layer LensFor(const StartModel& start, const CorpusSummary& labelled) {
  const size_t learnt = std::ranges::count_if(start.provenance.recordings(),
                                              [&](const v1::Provenance::Recording& heard) {
                                                return labelled.openings.contains(heard.key());
                                              });
  const size_t features = start.encoder.feature_count();
  return 3 * learnt < labelled.file_count ? IdentityLayer(features)
                                          : UnbiasedLens(start.embedding.parts, features);
}

// For each piece of music: its source if there are several, or else a fold of its artist.
std::vector<size_t> TrialGroups(const Material& material, const std::map<fs::path, size_t>& sources,
                                uint64_t seed) {
  std::vector<size_t> groups;
  std::vector<FoldItem> items;
  for (const Piece& piece : material.music) {
    groups.push_back(sources.at(piece.path));
    const std::vector<size_t>& genres = piece.labels.front();
    items.push_back({genres.empty() ? 0 : genres.front(), piece.artist, ""});
  }
  if (std::ranges::min(groups) != std::ranges::max(groups)) return groups;
  Random random(seed);
  return AssignFolds(items, kArtistFolds, true, random);
}

// Learns from the examples outside `held_out`, and answers on those within it whose genre it knows.
absl::StatusOr<Network> Trial(const std::vector<HeadExample>& examples,
                              const std::vector<size_t>& groups, size_t held_out,
                              const HeadShape& shape, uint64_t seed,
                              std::vector<HeldOutAnswer>& answers) {
  std::vector<const HeadExample*> learnt;
  std::vector<bool> is_known(shape.class_count);
  for (size_t i = 0; i < examples.size(); ++i) {
    if (i < groups.size() && groups[i] == held_out) continue;
    learnt.push_back(&examples[i]);
    for (const size_t genre : examples[i].candidates) is_known[genre] = true;
  }
  AKIN_ASSIGN_OR_RETURN(Network head, FitHead(learnt, shape, seed));
  for (size_t i = 0; i < groups.size(); ++i) {
    const std::vector<size_t>& genres = examples[i].candidates;
    if (groups[i] != held_out ||
        std::ranges::none_of(genres, [&](size_t g) { return is_known[g]; })) {
      continue;
    }
    const Matrix logits = head.Apply(AsRow(ColumnMeans(examples[i].views.front())));
    answers.push_back({{logits.values().begin(), logits.values().end() - 1}, genres});
  }
  return head;
}

}  // namespace

absl::Status TrainGenres(GenresJob job) {
  AKIN_ASSIGN_OR_RETURN(const StartModel start, StartModel::Read(job.start));
  std::map<fs::path, size_t> sources;
  AKIN_ASSIGN_OR_RETURN(const MaterialFiles files, ListGenreFiles(job, sources));
  AKIN_RETURN_IF_ERROR(CreateFolders(job.output.parent_path()));
  if (job.cache.empty()) job.cache = job.output.string() + ".work";
  ThreadPool pool(job.threads);
  AKIN_ASSIGN_OR_RETURN(
      const Material material,
      Material::Load(files, {{kGenre.name}, INFINITY, job.cache}, start.encoder.mel, {}, pool));
  const std::vector<std::string>& genres = material.vocabularies.front();
  const std::vector<HeadExample> examples = HearExamples(start.encoder, material, pool);

  const HeadShape shape{LensFor(start, material.summary), genres.size(), genres.size() + 1};

  // The last trial holds out a group that has no file, and so gives the model.
  const std::vector<size_t> groups = TrialGroups(material, sources, job.seed);
  std::vector<absl::StatusOr<Network>> heads(std::ranges::max(groups) + 2);
  std::vector<std::vector<HeldOutAnswer>> answers(heads.size());
  pool.ForEach(heads.size(), [&](size_t group) {
    heads[group] = Trial(examples, groups, group, shape, job.seed, answers[group]);
  });
  for (const absl::StatusOr<Network>& head : heads) AKIN_RETURN_IF_ERROR(head.status());
  std::map<size_t, std::vector<HeldOutAnswer>> by_source;
  for (size_t group = 0; group < answers.size(); ++group) {
    std::ranges::move(answers[group],
                      std::back_inserter(by_source[job.labelled.size() > 1 ? group : 0]));
  }
  const GenreHead head{genres, *heads.back(), FitSharpness(by_source)};
  Remark(absl::StrFormat("calibration multiplies the logits by %.2f", head.sharpness));

  Matrix descriptors;
  for (const HeadExample& example : examples)
    descriptors.AppendRow(head.Describe(example.views.front()));
  v1::Model model;
  StateExcerpting(kBriefExcerpting, model);
  material.summary.ToProto(job.labelled, *model.mutable_provenance());
  model.mutable_provenance()->set_settings(
      absl::StrCat("--seed ", job.seed, job.all_rows ? " --all-rows" : ""));
  start.PassOn(*model.mutable_provenance());
  v1::GenreModel& stored = *model.mutable_genre();
  start.encoder.ToProto(*stored.mutable_encoder());
  head.ToProto(stored);
  FitSpace(Metric::kCosine, descriptors).ToProto(*stored.mutable_space());
  return WriteSealed(job.output, model);
}

}  // namespace akin
