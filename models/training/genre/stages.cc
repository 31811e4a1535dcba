#include "models/training/genre/stages.h"

#include <algorithm>
#include <cmath>

#include "models/format/model_file.h"
#include "models/math/kernels.h"
#include "models/training/neural/initialisation.h"

namespace akin {
namespace {

constexpr size_t kScalingExamples = 4096;
constexpr size_t kMaxFeatureExamples = 12'288;
constexpr size_t kFeatureBatch = 512;
constexpr size_t kMinSteps = 100;
constexpr double kSvmCost = 0.01;

// The classifier of track statistics.
constexpr size_t kTrackUnits = 256;
constexpr double kTrackDrawsPerItem = 120;
constexpr float kTrackInputDropout = 0.4F;
// The most of another example, and of its label, that is mixed into each.
constexpr float kTrackMixing = 0.5F;

// Mixes each example with the next, and makes the labels into probabilities.
Examples ToExamples(LabelledRows rows, size_t class_count, float mixing, Random& random) {
  const size_t count = rows.labels.size();
  Matrix targets(count, class_count);
  for (size_t i = 0; i < count; ++i) {
    const auto share = static_cast<float>(i + 1 < count ? random.Between(0, mixing) : 0);
    targets(i, rows.labels[i]) = 1 - share;
    if (share == 0) continue;
    targets(i, rows.labels[i + 1]) += share;
    Scale(1 - share, rows.examples.row(i));
    AddScaled(rows.examples.row(i + 1), share, rows.examples.row(i));
  }
  return {std::move(rows.examples),
          [targets = std::move(targets)](const Matrix& outputs, Matrix& slopes) {
            return CrossEntropy(outputs, targets, slopes);
          }};
}

}  // namespace

GenreStages::GenreStages(const GenreWorkshop& workshop, const Items& items, std::string name)
    : workshop_(workshop),
      settings_(workshop.settings),
      items_(items),
      name_(std::move(name)),
      sampler_(workshop.data, items, settings_) {
  Random random(settings_.seed);
  const Matrix stacked = sampler_.StackedFrames(kScalingExamples, random).examples;
  frame_scaling_ = FitStandardiser(stacked.view().Cols(0, stacked.cols() / kStackedFrames));

  std::string identity =
      absl::StrCat(AKIN_VERSION, workshop.data.summary.digest, settings_.ToString(), " ",
                   stacked.cols(), " ", workshop.data.unlabelled.size());
  for (const GenreItem* item : items) {
    absl::StrAppend(&identity, item->audio_hash, item->label, " ", item->clips.size());
  }
  digest_ = Digest(identity);
}

LabelledRows GenreStages::ScaledFrames(size_t count, Random& random) const {
  LabelledRows rows = sampler_.StackedFrames(count, random);
  frame_scaling_.Apply(rows.examples.values());
  return rows;
}

FitSettings GenreStages::FitFor(double examples) const {
  FitSettings fit{.optimiser = settings_.optimiser,
                  .learning_rate = settings_.learning_rate,
                  .input_dropout = settings_.input_dropout,
                  .hidden_dropout = settings_.hidden_dropout,
                  .seed = settings_.seed};
  fit.steps = std::max(kMinSteps, static_cast<size_t>(examples / fit.batch_size));
  return fit;
}

absl::StatusOr<Network> GenreStages::Learn(const std::string& stage, std::vector<LayerShape> hidden,
                                           FitSettings fit, const DrawRows& draw,
                                           float mixing) const {
  const size_t classes = workshop_.data.class_count();
  hidden.push_back({classes, Activation::kLinear});
  Random random(settings_.seed, stage.size());
  fit.seed = random.Next();
  const Initialisation scheme =
      fit.optimiser == Optimiser::kSgd ? Initialisation::kKaldi : Initialisation::kScaled;
  const size_t input_count = draw(1, random).examples.cols();
  const std::filesystem::path checkpoint =
      workshop_.folder.empty() ? "" : workshop_.folder / (Digest(digest_ + stage) + ".checkpoint");
  return Fit(
      InitialNetwork(input_count, hidden, scheme, random), fit,
      [&](size_t count, Random& own) { return ToExamples(draw(count, own), classes, mixing, own); },
      {workshop_.pool, name_ + stage, checkpoint,
       workshop_.curves == nullptr ? nullptr : &(*workshop_.curves)[stage]});
}

absl::StatusOr<Network> GenreStages::TrainFrameNetwork(size_t hidden_layers,
                                                       double item_share) const {
  Items chosen = items_;
  Random(settings_.seed).Shuffle(chosen);
  chosen.resize(static_cast<size_t>(std::ceil(item_share * chosen.size())));
  const Sampler sampler(workshop_.data, chosen, settings_);
  return Learn(absl::StrCat(hidden_layers, "-layer ANN on ", 100 * item_share, "%"),
               std::vector<LayerShape>(hidden_layers, {settings_.ann_units, Activation::kSigmoid}),
               FitFor(settings_.labeller_epochs * sampler.frame_count()),
               [&](size_t count, Random& random) {
                 LabelledRows rows = sampler.StackedFrames(count, random);
                 frame_scaling_.Apply(rows.examples.values());
                 return rows;
               });
}

absl::StatusOr<GenreStages::DrawRows> GenreStages::PseudoLabel() const {
  AKIN_ASSIGN_OR_RETURN(Network trained, TrainFrameNetwork(1, settings_.labeller_share));
  // Labelling a frame when it is drawn costs no memory, and a short run never sees most frames.
  return DrawRows([this, labeller = std::move(trained)](size_t count, Random& random) {
    const GenreData& data = workshop_.data;
    LabelledRows rows{Matrix(count, labeller.input_count()), {}};
    for (size_t i = 0; i < count; ++i) {
      const FeatureStore::Handle& frames =
          data.unlabelled[random.Below(data.unlabelled.size())].frames;
      data.store.Read(frames, random.Below(frames.rows - kStackedFrames + 1), rows.examples.row(i));
    }
    frame_scaling_.Apply(rows.examples.values());
    const Matrix outputs = labeller.Apply(rows.examples);
    // It is known to be music, so only the genres compete.
    for (size_t i = 0; i < count; ++i)
      rows.labels.push_back(ArgMax(outputs.row(i).first(data.genres.size())));
    return rows;
  });
}

absl::StatusOr<Network> GenreStages::TrainExtractor() const {
  const double share = workshop_.data.unlabelled.empty() ? 0 : settings_.unlabelled_share;
  DrawRows pseudo_labelled;
  if (share > 0) {
    AKIN_ASSIGN_OR_RETURN(pseudo_labelled, PseudoLabel());
  }
  size_t unlabelled_frames = 0;
  for (const Clip& clip : workshop_.data.unlabelled) unlabelled_frames += clip.frames.rows;
  const double epoch_frames = share < 1 ? sampler_.frame_count() / (1 - share) : unlabelled_frames;
  const LayerShape wide{settings_.hidden_units, settings_.hidden_activation};
  const auto draw = [&](size_t count, Random& random) {
    const auto unlabelled = static_cast<size_t>(std::round(share * count));
    LabelledRows rows = ScaledFrames(count - unlabelled, random);
    if (unlabelled == 0) return rows;
    const LabelledRows more = pseudo_labelled(unlabelled, random);
    rows.examples.AppendRows(more.examples);
    rows.labels.insert(rows.labels.end(), more.labels.begin(), more.labels.end());
    return rows;
  };
  AKIN_ASSIGN_OR_RETURN(
      Network network,
      Learn("bottleneck DNN",
            {wide, wide, {settings_.bottleneck_units, settings_.bottleneck_activation}, wide},
            FitFor(settings_.epochs * epoch_frames), draw));
  network.layers.resize(3);
  return network;
}

absl::StatusOr<Network> GenreStages::TrainFrameClassifier(const GenreClassifier& classifier,
                                                          FrameClassifier kind) const {
  const size_t batches = std::min(kMaxFeatureExamples, sampler_.frame_count()) / kFeatureBatch + 1;
  LabelledRows sample{Matrix(batches * kFeatureBatch, classifier.extractor.output_count()),
                      std::vector<size_t>(batches * kFeatureBatch)};
  workshop_.pool.ForEach(batches, [&](size_t batch) {
    Random random(settings_.seed + 1, batch);
    LabelledRows rows = ScaledFrames(kFeatureBatch, random);
    // Without the noise of its training, the extractor would make these frames look too easy.
    DropOut(settings_.input_dropout, random, rows.examples.values());
    Matrix features = classifier.extractor.Apply(rows.examples);
    classifier.feature_scaling.Apply(features.values());
    std::ranges::copy(features.values(), sample.examples.row(batch * kFeatureBatch).data());
    std::ranges::copy(rows.labels, sample.labels.begin() + batch * kFeatureBatch);
  });
  if (kind == FrameClassifier::kSvm) {
    return FitLinearSvm(sample.examples, sample.labels, workshop_.data.class_count(), kSvmCost);
  }
  return Learn("ANN classifier", {{settings_.ann_units, Activation::kSigmoid}},
               FitFor(settings_.classifier_epochs * sampler_.frame_count()),
               [&](size_t count, Random& random) {
                 LabelledRows rows;
                 while (rows.labels.size() < count) {
                   const size_t i = random.Below(sample.labels.size());
                   rows.examples.AppendRow(sample.examples.row(i));
                   rows.labels.push_back(sample.labels[i]);
                 }
                 return rows;
               });
}

absl::StatusOr<Network> GenreStages::TrainTrackClassifier(const Standardiser& scaling) const {
  FitSettings fit = FitFor(kTrackDrawsPerItem * sampler_.item_count());
  fit.input_dropout = kTrackInputDropout;
  return Learn(
      "track classifier", {{kTrackUnits, Activation::kRelu}}, fit,
      [&](size_t count, Random& random) {
        LabelledRows rows = sampler_.Statistics(count, random);
        scaling.Apply(rows.examples.values());
        return rows;
      },
      kTrackMixing);
}

absl::StatusOr<GenreClassifier> GenreStages::TrainClassifier() const {
  GenreClassifier classifier;
  classifier.genres = workshop_.data.genres;
  classifier.frame_scaling = frame_scaling_;
  AKIN_ASSIGN_OR_RETURN(classifier.extractor, TrainExtractor());
  Random random(settings_.seed);
  classifier.feature_scaling =
      FitStandardiser(classifier.extractor.Apply(ScaledFrames(kScalingExamples, random).examples));
  AKIN_ASSIGN_OR_RETURN(classifier.frame_classifier,
                        TrainFrameClassifier(classifier, settings_.classifier));
  if (settings_.combined) {
    classifier.statistics_scaling =
        FitStandardiser(sampler_.Statistics(kScalingExamples, random).examples);
    AKIN_ASSIGN_OR_RETURN(classifier.track_classifier,
                          TrainTrackClassifier(classifier.statistics_scaling));
  }
  return classifier;
}

}  // namespace akin
