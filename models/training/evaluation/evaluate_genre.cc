#include "models/training/evaluation/evaluate_genre.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "absl/strings/str_format.h"
#include "common/text.h"
#include "models/training/genre/pipeline.h"

namespace akin {
namespace {

constexpr size_t kRbfFrames = 4000;
constexpr size_t kRbfGridFrames = 2000;

struct Fold {
  Items train;
  Items test;
};

// A system in one fold: a score for each class, given a clip.
struct System {
  std::string name;
  std::function<std::vector<float>(const Clip&)> score;
  enum { kFrameVotes, kOutputs, kProbabilities } gives = kFrameVotes;
};

// One system's answers over all folds.
struct Outcomes {
  GenreScores scores;
  std::map<const GenreItem*, std::vector<double>> hits;
  std::vector<Forecast> forecasts;
};

bool TakesPart(GenreProtocol protocol, Split split, bool is_repeat) {
  if (protocol == GenreProtocol::kGivenSplit) return split != Split::kNone;
  return protocol == GenreProtocol::kRandomFolds || !is_repeat;
}

// `items` are those that take part, and `splits` theirs.
absl::Status CheckSizes(const GenreEvaluation& evaluation, std::vector<FoldItem> items,
                        const std::vector<Split>& splits, const std::vector<std::string>& genres) {
  if (evaluation.protocol != GenreProtocol::kGivenSplit) {
    const size_t min_artists = evaluation.protocol == GenreProtocol::kArtistFolds ? 2 : 1;
    return WithContext(
        CheckGenreSizes(items, genres, std::max<size_t>(evaluation.fold_count, 4), min_artists),
        absl::StrCat("for ", evaluation.fold_count, " folds"));
  }
  if (std::ranges::count(splits, Split::kTest) == 0) {
    return InvalidArgument("no row of the labels has the split `test`");
  }
  for (size_t i = 0; i < items.size(); ++i) {
    if (splits[i] == Split::kTest) items[i].label = genres.size();
  }
  return WithContext(CheckGenreSizes(items, genres, 2, 1), "among the train and valid rows");
}

Items KeepShare(Items items, double share, Random& random) {
  if (share >= 1) return items;
  random.Shuffle(items);
  std::map<size_t, double> sizes;
  for (const GenreItem* item : items) ++sizes[item->label];
  std::map<size_t, double> seen;
  std::erase_if(items, [&](const GenreItem* item) {
    return ++seen[item->label] > std::fmax(2, std::round(share * sizes[item->label]));
  });
  return items;
}

std::vector<Fold> MakeFolds(const Items& items, const GenreEvaluation& evaluation, uint64_t seed) {
  const bool given = evaluation.protocol == GenreProtocol::kGivenSplit;
  std::vector<Fold> folds;
  for (size_t repeat = 0; repeat < evaluation.repeat_count; ++repeat) {
    Random random(seed, repeat);
    const std::vector<size_t> numbers =
        AssignFolds(ToFoldItems(items), evaluation.fold_count,
                    evaluation.protocol == GenreProtocol::kArtistFolds, random);
    for (size_t number = 0; number < (given ? 1 : evaluation.fold_count); ++number) {
      Fold fold;
      for (size_t i = 0; i < items.size(); ++i) {
        const bool tested = given ? items[i]->split == Split::kTest : numbers[i] == number;
        (tested ? fold.test : fold.train).push_back(items[i]);
      }
      fold.train = KeepShare(fold.train, evaluation.label_share, random);
      if (!fold.test.empty() && !fold.train.empty()) folds.push_back(std::move(fold));
    }
  }
  return folds;
}

// A clip as the baselines take it.
auto ScaledFramesOf(const FeatureStore& store, const GenreStages& stages) {
  return [&store, scaling = stages.frame_scaling()](const Clip& clip) {
    Matrix frames = store.Read(clip.frames);
    scaling.Apply(frames.values());
    return Matrix(Stacked(frames));
  };
}

System RbfBaseline(const GenreWorkshop& workshop, const Items& train, bool keep_apart,
                   const std::string& name) {
  const GenreStages stages(workshop, train, name);
  const auto frames_of = ScaledFramesOf(workshop.data.store, stages);
  Random random(workshop.settings.seed);
  const auto [learn, valid] = SplitForValidation(train, keep_apart, workshop.settings.seed);
  const GenreStages inner(workshop, learn, name);
  LabelledRows held_out = Sampler(workshop.data, valid.empty() ? learn : valid, workshop.settings)
                              .StackedFrames(kRbfGridFrames, random);
  inner.frame_scaling().Apply(held_out.examples.values());
  const RbfSvm::Settings best =
      RbfSvm::SearchGrid(inner.ScaledFrames(kRbfGridFrames, random), held_out, workshop.pool);
  const RbfSvm svm(stages.ScaledFrames(kRbfFrames, random), best);
  return {"baseline RBF SVM", [=, classes = workshop.data.class_count()](const Clip& clip) {
            const std::vector<size_t> labels = svm.Predict(frames_of(clip));
            std::vector<float> shares(classes);
            for (const size_t label : labels) shares[label] += 1.0F / labels.size();
            return shares;
          }};
}

absl::Status AddDnnBaselines(const GenreWorkshop& workshop, const Items& train, size_t deepest,
                             const std::string& name, std::vector<System>& systems) {
  const GenreStages stages(workshop, train, name);
  const auto frames_of = ScaledFramesOf(workshop.data.store, stages);
  for (size_t depth = 1; depth <= deepest; ++depth) {
    AKIN_ASSIGN_OR_RETURN(const Network network, stages.TrainFrameNetwork(depth, 1));
    systems.push_back({absl::StrCat("baseline DNN, depth ", depth), [=](const Clip& clip) {
                         return VoteShares(network.Apply(frames_of(clip)));
                       }});
  }
  return absl::OkStatus();
}

auto EvidenceRowOf(const FeatureStore& store, const GenreClassifier& classifier, EvidenceRow row) {
  return [&store, classifier, row](const Clip& clip) {
    const Matrix evidence = EvidenceOf(classifier, store, clip);
    return std::vector<float>(evidence.row(row).begin(), evidence.row(row).end());
  };
}

// The SVM, then the ANN, on the features of `model`.
absl::Status AddFrameClassifiers(const GenreWorkshop& workshop, const Items& train,
                                 const GenreClassifier& model, const std::string& name,
                                 std::vector<System>& systems) {
  for (const FrameClassifier kind : {FrameClassifier::kSvm, FrameClassifier::kAnn}) {
    GenreClassifier variant = model;
    if (kind != workshop.settings.classifier) {
      AKIN_ASSIGN_OR_RETURN(variant.frame_classifier,
                            GenreStages(workshop, WithNotMusic(train, workshop.data), name)
                                .TrainFrameClassifier(model, kind));
    }
    systems.push_back({kind == FrameClassifier::kSvm ? kBottleneckSvmName : "bottleneck + ANN",
                       EvidenceRowOf(workshop.data.store, variant, kVoteShares)});
  }
  return absl::OkStatus();
}

absl::Status AddWidth(const GenreWorkshop& usual, const Items& train, size_t units,
                      const std::string& fold_name, std::vector<System>& systems) {
  GenreSettings settings = usual.settings;
  settings.bottleneck_units = units;
  settings.combined = false;
  const GenreWorkshop workshop{usual.data, settings, usual.pool, usual.folder};
  const std::string name = absl::StrCat(fold_name, units, " units: ");
  AKIN_ASSIGN_OR_RETURN(
      const GenreClassifier model,
      GenreStages(workshop, WithNotMusic(train, workshop.data), name).TrainClassifier());
  return AddFrameClassifiers(workshop, train, model, name, systems);
}

absl::Status AddPipeline(const GenreWorkshop& workshop, const Items& train, bool keep_apart,
                         const std::string& name, std::vector<System>& systems) {
  AKIN_ASSIGN_OR_RETURN(const GenreClassifier model,
                        TrainCalibrated(workshop, train, keep_apart, name));
  AKIN_RETURN_IF_ERROR(AddFrameClassifiers(workshop, train, model, name, systems));
  const FeatureStore& store = workshop.data.store;
  if (model.track_classifier) {
    systems.push_back(
        {"track statistics", EvidenceRowOf(store, model, kTrackOutputs), System::kOutputs});
  }
  systems.push_back({"calibrated model",
                     [&store, model](const Clip& clip) {
                       return model.GenreProbabilities(EvidenceOf(model, store, clip));
                     },
                     System::kProbabilities});
  return absl::OkStatus();
}

void Score(const System& system, const Items& test, size_t genre_count, ThreadPool& pool,
           Outcomes& tally) {
  std::vector<std::vector<float>> scores(test.size());
  pool.ForEach(test.size(), [&](size_t i) { scores[i] = system.score(test[i]->clips.front()); });
  tally.scores.system = system.name;
  tally.scores.confusion.resize(genre_count, std::vector<size_t>(genre_count));
  double& accuracy = tally.scores.accuracy_by_fold.emplace_back();
  for (size_t i = 0; i < test.size(); ++i) {
    const size_t answer = ArgMax(std::span(scores[i]).first(genre_count));
    const bool is_right = answer == test[i]->label;
    accuracy += is_right ? 1.0 / test.size() : 0;
    tally.hits[test[i]].push_back(is_right ? 1 : 0);
    ++tally.scores.confusion[test[i]->label][answer];
    if (system.gives == System::kFrameVotes)
      tally.scores.frame_accuracy_by_track.push_back(scores[i][test[i]->label]);
    if (system.gives == System::kProbabilities)
      tally.forecasts.push_back({scores[i][answer], is_right});
  }
}

GenreScores Finish(Outcomes tally) {
  // Repeats of one file are not independent, so the bootstrap draws files.
  std::vector<double> means;
  for (const auto& [item, hits] : tally.hits) {
    means.push_back(static_cast<double>(std::ranges::count(hits, 1.0)) / hits.size());
  }
  tally.scores.accuracy = BootstrapMean(means);
  if (!tally.forecasts.empty()) tally.scores.calibration_error = CalibrationError(tally.forecasts);
  return std::move(tally.scores);
}

std::string Describe(const GenreEvaluation& evaluation) {
  if (evaluation.protocol == GenreProtocol::kGivenSplit) return "the given split";
  const std::string folds = absl::StrCat(evaluation.repeat_count, " x ", evaluation.fold_count);
  return evaluation.protocol == GenreProtocol::kArtistFolds
             ? folds + " folds that share no artist"
             : "the paper's protocol: " + folds +
                   " random folds, which share artists and recordings";
}

}  // namespace

absl::StatusOr<GenreReport> EvaluateGenre(const Dataset& dataset, const GenreEvaluation& evaluation,
                                          const GenreDataOptions& options,
                                          const GenreSettings& settings, ThreadPool& pool) {
  Dataset used = dataset;
  std::erase_if(used.files, [&](const LabelledFile& file) {
    return !TakesPart(evaluation.protocol, file.split, file.is_repeat);
  });
  std::vector<Split> splits;
  for (const LabelledFile& file : used.files) splits.push_back(file.split);
  AKIN_RETURN_IF_ERROR(CheckSizes(evaluation, ToFoldItems(used), splits, used.genres));

  // Every row is read, so that none can come back in as unlabelled music.
  AKIN_ASSIGN_OR_RETURN(const GenreData data, GenreData::Load(dataset, options, pool));
  Items items;
  splits.clear();
  for (const GenreItem& item : data.labelled) {
    if (!TakesPart(evaluation.protocol, item.split, item.is_repeat)) continue;
    items.push_back(&item);
    splits.push_back(item.split);
  }
  AKIN_RETURN_IF_ERROR(CheckSizes(evaluation, ToFoldItems(items), splits, data.genres));

  const bool keep_apart = evaluation.protocol != GenreProtocol::kRandomFolds;
  const std::vector<Fold> folds = MakeFolds(items, evaluation, settings.seed);
  if (folds.empty()) return InvalidArgument("shared artists and audio tie all files into one fold");
  const std::set<size_t> widths(evaluation.sweep_units.begin(), evaluation.sweep_units.end());
  GenreReport report{Describe(evaluation), data.genres, 0, {}, {}, {}, {}};
  // Two for each width, and then the systems.
  std::vector<Outcomes> tallies;
  for (size_t number = 0; number < folds.size(); ++number) {
    GenreSettings own = settings;
    own.seed += number;
    const GenreWorkshop workshop{data, own, pool, options.cache,
                                 number == 0 ? &report.curves : nullptr};
    const std::string name = absl::StrCat("fold ", number + 1, "/", folds.size(), ": ");
    std::vector<System> systems;
    const Items& train = folds[number].train;
    for (const size_t units : widths)
      AKIN_RETURN_IF_ERROR(AddWidth(workshop, train, units, name, systems));
    if (evaluation.baselines) systems.push_back(RbfBaseline(workshop, train, keep_apart, name));
    const size_t deepest = evaluation.baselines ? 3 : evaluation.shallow_baseline ? 1 : 0;
    AKIN_RETURN_IF_ERROR(AddDnnBaselines(workshop, train, deepest, name, systems));
    AKIN_RETURN_IF_ERROR(AddPipeline(workshop, train, keep_apart, name, systems));
    tallies.resize(systems.size());
    for (size_t s = 0; s < systems.size(); ++s) {
      Score(systems[s], folds[number].test, data.genres.size(), pool, tallies[s]);
    }
    for (const GenreItem* item : folds[number].test) {
      report.verdicts.push_back(
          {item->path,
           {data.genres[item->label]},
           GenrePrediction::Of(data.genres, systems.back().score(item->clips.front()),
                               std::vector<int>(data.genres.size()))});
    }
    Remark(absl::StrFormat("%s%.1f%% of %d files", name,
                           100 * tallies.back().scores.accuracy_by_fold.back(),
                           folds[number].test.size()));
  }
  report.file_count = tallies.front().hits.size();
  auto tally = tallies.begin();
  for (const size_t units : widths) {
    report.sweep.push_back({units, Finish(tally[0]).accuracy, Finish(tally[1]).accuracy});
    tally += 2;
  }
  for (; tally != tallies.end(); ++tally) report.systems.push_back(Finish(std::move(*tally)));
  return report;
}

}  // namespace akin
