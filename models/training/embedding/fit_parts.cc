#include "models/training/embedding/fit_parts.h"

#include <algorithm>

#include "common/progress_bar.h"
#include "models/features/statistics.h"
#include "models/training/embedding/invariant_projection.h"
#include "models/training/embedding/label_head.h"
#include "models/training/neural/linear_layers.h"

namespace akin {
namespace {

// Chosen on the validation rows of the corpus. They are scaled to sum to 1 where a part is absent.
constexpr float kTeacherShare = 0.36F;
constexpr float kPairsShare = 0.12F;
constexpr float kLabelShare = 0.32F;
constexpr float kBandsShare = 0.2F;
constexpr size_t kBandsDimensions = 64;
constexpr float kBandsRidge = 0.02F;
constexpr size_t kSegmentFrames = 480;
constexpr size_t kSegmentsOfView = 3;
constexpr float kTeacherVarianceShare = 0.995F;
constexpr size_t kMaxTeacherDimensions = 96;

Layer OntoPrincipals(const Layer& layer, const Matrix& features) {
  Matrix outputs;
  layer.Apply(features, outputs);
  return Chained(layer, PrincipalLayer(outputs, kTeacherVarianceShare, kMaxTeacherDimensions));
}

// The network tells what kind of music it is, and this which recording: it attends to the spectrum
// that a song keeps throughout, in any encoding. It lets an excerpt find its song.
Layer FitBandsLayer(const Material& material) {
  std::vector<Matrix> clips;
  for (const Piece& piece : material.music) {
    Matrix& segments = clips.emplace_back();
    for (const FeatureStore::Handle& view : piece.views) {
      const Matrix bands = material.LogBands(view);
      const size_t length = std::min(kSegmentFrames, bands.rows() / 2);
      for (size_t s = 0; s < kSegmentsOfView; ++s) {
        const size_t begin = (bands.rows() - length) * s / (kSegmentsOfView - 1);
        const Matrix segment(bands.view().Rows(begin, begin + length));
        segments.AppendRow(MeansAndDeviations({&segment, 1}));
      }
    }
  }
  return FitInvariantProjection(clips, std::min(kBandsDimensions, clips.front().cols()),
                                kBandsRidge);
}

std::vector<HeadExample> HearMusic(const Encoder& encoder, const Material& material,
                                   ThreadPool& pool) {
  std::vector<HeadExample> examples(material.music.size());
  ProgressBar progress("describing", examples.size());
  pool.ForEach(examples.size(), [&](size_t i) {
    const Piece& piece = material.music[i];
    if (piece.labels.empty() || piece.labels.front().empty()) {
      examples[i].views = {material.Features(encoder, piece.views.front())};
    } else {
      examples[i] = HearForHead(encoder, material, piece);
      examples[i].candidates = piece.labels.front();
    }
    progress.Advance();
  });
  return examples;
}

}  // namespace

Layer UnbiasedLens(const std::vector<EmbeddingPart>& parts, size_t feature_count) {
  const auto teacher = std::ranges::find(parts, kTeacherPart, &EmbeddingPart::name);
  return teacher == parts.end() ? IdentityLayer(feature_count) : teacher->projection.layers.front();
}

absl::StatusOr<FittedParts> FitParts(const TrainedEncoder& trained, const Material& material,
                                     const std::string& label_name, uint64_t seed,
                                     ThreadPool& pool) {
  const std::vector<HeadExample> examples = HearMusic(trained.encoder, material, pool);
  Matrix features;
  std::vector<const HeadExample*> labelled;
  std::vector<SoundSummary> sounds;
  for (size_t i = 0; i < examples.size(); ++i) {
    const Matrix bands = material.LogBands(material.music[i].views.front());
    sounds.push_back(SoundSummary::Of({&bands, 1}, examples[i].views.front()));
    features.AppendRow(sounds.back().mean_features);
    if (!examples[i].candidates.empty()) labelled.push_back(&examples[i]);
  }

  const Objective& objective = trained.objective;
  const Layer teacher = OutputsOf(trained.head, 0, objective.teacher_values);
  std::vector<EmbeddingPart> parts = trained.inherited;
  for (EmbeddingPart& part : parts) {
    Layer& first = part.projection.layers.front();
    if (!part.takes_bands) first = Chained(teacher, first);
  }
  const auto add = [&](const std::string& name, Network projection, bool gives_logits,
                       float share) {
    std::erase_if(parts, [&](const EmbeddingPart& part) { return part.name == name; });
    parts.push_back({name, std::move(projection), gives_logits, {}, share});
  };
  if (parts.empty() && objective.teacher_values > 0) {
    add(kTeacherPart, {{OntoPrincipals(teacher, features)}}, false, kTeacherShare);
  }
  if (objective.pair_weight > 0) {
    add(kPairsPart,
        {{OutputsOf(trained.head, objective.first_pair_value(), objective.output_count())}}, false,
        kPairsShare);
  }
  if (!labelled.empty()) {
    const size_t names = objective.name_counts.front();
    AKIN_ASSIGN_OR_RETURN(
        Network head,
        FitHead(labelled, {UnbiasedLens(parts, features.cols()), names, names}, seed));
    add(label_name, std::move(head), true, kLabelShare);
  }
  if (trained.inherited.empty()) {
    parts.push_back({"bands", {{FitBandsLayer(material)}}, false, {}, kBandsShare, true});
  }

  float total_share = 0;
  for (const EmbeddingPart& part : parts) total_share += part.share;
  for (EmbeddingPart& part : parts) {
    Matrix projected;
    for (const SoundSummary& sound : sounds) projected.AppendRow(part.Project(sound));
    part.centre = ColumnMeans(projected);
    part.share /= total_share;
  }
  FittedParts fitted{{std::move(parts)}, {}};
  for (const SoundSummary& sound : sounds) {
    fitted.descriptors.AppendRow(fitted.embedding.Describe(sound));
  }
  return fitted;
}

}  // namespace akin
