#include "models/training/traits/fit_judge.h"

#include <cmath>

#include "common/text.h"
#include "models/math/kernels.h"
#include "models/training/neural/fit.h"
#include "models/training/neural/linear_layers.h"

namespace akin {
namespace {

using Chosen = std::vector<const TraitExample*>;
using Rating = std::optional<float> TraitExample::*;

// All were chosen on the validation rows of the corpus.
constexpr size_t kMinLabelledFiles = 20;
constexpr FitSettings kRatingFit{.learning_rate = 2e-3F,
                                 .weight_decay = 3,
                                 .input_dropout = 0.2F,
                                 .hidden_dropout = 0.5F,
                                 .batch_size = 128,
                                 .steps = 1200};
constexpr FitSettings kTempoFit{
    .learning_rate = 5e-3F, .weight_decay = 0.3F, .batch_size = 24, .steps = 1500};
constexpr FitSettings kKeyFit{.learning_rate = 5e-3F,
                              .weight_decay = 1,
                              .input_dropout = 0.25F,
                              .batch_size = 64,
                              .steps = 800};
constexpr double kGeneratedShare = 0.2;
constexpr int kMaxTempoShift = 8;
constexpr float kTempoDropout = 0.1F;
// In octaves: 2.5%.
constexpr double kTempoTolerance = 0.035;
// Ratings from 0 to 1 deviate by about a fifth.
constexpr float kRatingGain = 5;

Chosen Where(const std::vector<TraitExample>& examples,
             const std::function<bool(const TraitExample&)>& holds) {
  Chosen chosen;
  for (const TraitExample& example : examples) {
    if (holds(example)) chosen.push_back(&example);
  }
  return chosen;
}

const TraitExample& AnyOf(const Chosen& chosen, Random& random) {
  return *chosen[random.Below(chosen.size())];
}

// It takes seconds, and one thread gives the same result on every machine.
absl::StatusOr<Network> FitSmall(size_t inputs, size_t hidden, size_t outputs, FitSettings settings,
                                 uint64_t seed, const DrawExamples& draw) {
  Random random(settings.seed = seed);
  const std::array shapes = {LayerShape{hidden, Activation::kRelu},
                             LayerShape{outputs, Activation::kLinear}};
  ThreadPool one_thread(1);
  return Fit(InitialNetwork(inputs, shapes, Initialisation::kScaled, random), settings, draw,
             {one_thread, "traits", {}});
}

// The encoder's features keep their proportions, and weigh twice as much as the rest together.
Standardiser SummaryScaling(const Chosen& chosen) {
  Matrix summaries;
  for (const TraitExample* example : chosen) summaries.AppendRow(example->evidence.summary);
  Standardiser scaling = FitStandardiser(summaries);
  const size_t features = chosen.front()->evidence.mean_features.size();
  ScaleTogether(features, std::span(scaling.scale).first(features));
  Scale(std::sqrt(0.5F * features / TraitEvidence::kSummaryValues),
        std::span(scaling.scale).subspan(features));
  return scaling;
}

absl::StatusOr<Network> FitRatings(const Chosen& chosen, const std::vector<Rating>& ratings,
                                   uint64_t seed) {
  const Standardiser scaling = SummaryScaling(chosen);
  const auto draw = [&](size_t count, Random& random) {
    Matrix inputs;
    Matrix targets(count, ratings.size());
    for (size_t r = 0; r < count; ++r) {
      const TraitExample& example = AnyOf(chosen, random);
      inputs.AppendRow(example.evidence.summary);
      for (size_t c = 0; c < ratings.size(); ++c)
        targets(r, c) = kRatingGain * ((example.*ratings[c]).value_or(0) - 0.5F);
    }
    scaling.Apply(inputs.values());
    return Examples{std::move(inputs), [targets](const Matrix& outputs, Matrix& slopes) {
                      slopes = outputs;
                      AddScaled(targets.values(), -1, slopes.values());
                      return Dot(slopes.values(), slopes.values()) / 2;
                    }};
  };
  AKIN_ASSIGN_OR_RETURN(Network network,
                        FitSmall(scaling.mean.size(), 256, ratings.size(), kRatingFit, seed, draw));
  network.layers.front() = Chained(AsLayer(scaling), network.layers.front());
  const Standardiser to_gain{std::vector(ratings.size(), 0.5F),
                             std::vector(ratings.size(), kRatingGain)};
  network.layers.back() = Chained(network.layers.back(), AsLayer(Inverse(to_gain)));
  return network;
}

// The candidates of one sound, a row each, and which of their outputs are right. None may be.
struct Choice {
  Matrix candidates;
  std::vector<size_t> right;
};

// A softmax over each sound's outputs, and a logit of 0 for none.
Examples DrawChoices(const std::function<Choice(Random&)>& draw, size_t count, Random& random) {
  Matrix inputs;
  std::vector<std::vector<size_t>> answers;
  for (size_t i = 0; i < count; ++i) {
    Choice choice = draw(random);
    inputs.AppendRows(choice.candidates);
    answers.push_back(std::move(choice.right));
  }
  return {std::move(inputs), [answers](const Matrix& outputs, Matrix& slopes) {
            slopes = outputs;
            const size_t each = outputs.values().size() / answers.size();
            float loss = 0;
            for (size_t i = 0; i < answers.size(); ++i) {
              const std::span<float> own = slopes.values().subspan(i * each, each);
              std::vector<float> logits(own.begin(), own.end());
              logits.push_back(0);
              loss += CandidateLoss(answers[i].empty() ? std::vector{each} : answers[i], logits);
              std::copy_n(logits.begin(), each, own.begin());
            }
            return loss;
          }};
}

// The principal directions of the music's features, at a mean square of 1.
Network FitStyle(const Chosen& music) {
  Matrix features;
  for (const TraitExample* example : music) features.AppendRow(example->evidence.mean_features);
  Matrix padded(features.rows(), std::max(features.cols(), TraitEvidence::kStyleValues));
  Layer widening{Matrix(padded.cols(), features.cols()), std::vector<float>(padded.cols())};
  for (size_t c = 0; c < features.cols(); ++c) widening.weights(c, c) = 1;
  widening.Apply(features, padded);
  const Network principal{
      {Chained(widening, PrincipalLayer(padded, 1, TraitEvidence::kStyleValues))}};
  Standardiser scaling = FitStandardiser(principal.Apply(features));
  ScaleTogether(TraitEvidence::kStyleValues, scaling.scale);
  return {{Chained(principal.layers.front(), AsLayer(scaling))}};
}

Choice TempoChoice(const TraitExample& example, std::span<const float> style, Random& random) {
  const int shift = static_cast<int>(random.Below(2 * kMaxTempoShift + 1)) - kMaxTempoShift;
  Choice choice{example.evidence.TempoCandidates(style, shift), {}};
  // The same values are dropped from every candidate, or noise would pick among them.
  std::vector<float> kept(choice.candidates.cols(), 1);
  DropOut(kTempoDropout, random, kept);
  for (size_t number = 0; number < kTempoCount; ++number)
    MultiplyBy(kept, choice.candidates.row(number));
  if (!example.bpm) return choice;
  double bpm = *example.bpm * std::exp2(shift / kTemposPerOctave);
  while (bpm > TempoAt(kTempoCount - 1)) bpm /= 2;
  while (bpm < TempoAt(0)) bpm *= 2;
  for (size_t number = 0; number < kTempoCount; ++number) {
    if (std::abs(std::log2(TempoAt(number) / bpm)) < kTempoTolerance)
      choice.right.push_back(number);
  }
  return choice;
}

absl::StatusOr<Network> FitTempo(const Chosen& music, const Chosen& generated, const Network& style,
                                 uint64_t seed) {
  const auto draw = [&](Random& random) {
    const TraitExample& example = AnyOf(random.Chance(kGeneratedShare) ? generated : music, random);
    // Only its onsets may show that a sound has no beat, or no music ever would lack one.
    const TraitExample& styled =
        example.lacks_beat && random.Chance(0.7) ? AnyOf(music, random) : example;
    return TempoChoice(example, style.Apply(AsRow(styled.evidence.mean_features)).values(), random);
  };
  return FitSmall(TraitEvidence::kTempoValues, 64, 1, kTempoFit, seed,
                  std::bind_front(DrawChoices, draw));
}

absl::StatusOr<Network> FitKey(const Chosen& music, const Chosen& generated, uint64_t seed) {
  const auto draw = [&](Random& random) {
    const TraitExample& example =
        AnyOf(random.Chance(kGeneratedShare / 2) ? generated : music, random);
    Choice choice{example.evidence.tonics, {}};
    if (example.key)
      choice.right.push_back(2 * example.key->tonic + (example.key->is_minor ? 1 : 0));
    return choice;
  };
  return FitSmall(TraitEvidence::kTonicValues, 48, 2, kKeyFit, seed,
                  std::bind_front(DrawChoices, draw));
}

}  // namespace

absl::StatusOr<TraitJudge> FitJudge(const TraitExamples& examples, const TraitJudge* fallback,
                                    uint64_t seed) {
  TraitJudge judge = fallback == nullptr ? TraitJudge() : *fallback;
  const auto learn =
      [&](const char* columns, const std::function<bool(const TraitExample&)>& is_labelled,
          Network& network,
          const std::function<absl::StatusOr<Network>(const Chosen&)>& fit) -> absl::Status {
    const Chosen music = Where(examples.music, is_labelled);
    if (music.size() >= kMinLabelledFiles) {
      AKIN_ASSIGN_OR_RETURN(network, fit(music));
      return absl::OkStatus();
    }
    const std::string lack =
        absl::StrCat("fewer than ", kMinLabelledFiles, " files have ", columns);
    if (fallback == nullptr) return InvalidArgument(lack);
    Remark(lack + ", so that stays as shipped");
    return absl::OkStatus();
  };
  AKIN_RETURN_IF_ERROR(learn(
      "both energy and valence", [](const auto& each) { return each.energy && each.valence; },
      judge.mood,
      [&](const Chosen& music) {
        return FitRatings(music, {&TraitExample::energy, &TraitExample::valence}, seed);
      }));
  AKIN_RETURN_IF_ERROR(learn(
      "a value for instrumental", [](const auto& each) { return each.instrumental.has_value(); },
      judge.voice,
      [&](const Chosen& music) { return FitRatings(music, {&TraitExample::instrumental}, seed); }));
  AKIN_RETURN_IF_ERROR(learn(
      "a bpm", [](const auto& each) { return each.bpm.has_value(); }, judge.tempo,
      [&](const Chosen& music) {
        judge.style = FitStyle(music);
        return FitTempo(
            music,
            Where(examples.generated, [](const auto& each) { return each.bpm || each.lacks_beat; }),
            judge.style, seed);
      }));
  AKIN_RETURN_IF_ERROR(learn(
      "a key", [](const auto& each) { return each.key.has_value(); }, judge.key,
      [&](const Chosen& music) {
        return FitKey(music, Where(examples.generated, &TraitExample::lacks_key), seed);
      }));
  return judge;
}

}  // namespace akin
