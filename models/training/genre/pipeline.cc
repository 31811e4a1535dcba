#include "models/training/genre/pipeline.h"

#include <map>
#include <set>

#include "models/training/genre/calibration.h"

namespace akin {

std::vector<FoldItem> ToFoldItems(const Items& items) {
  std::vector<FoldItem> fold_items;
  for (const GenreItem* item : items)
    fold_items.push_back({item->label, item->artist, item->audio_hash});
  return fold_items;
}

std::vector<FoldItem> ToFoldItems(const Dataset& dataset) {
  std::vector<FoldItem> fold_items;
  for (const LabelledFile& file : dataset.files)
    fold_items.push_back({file.genre, file.artist, ""});
  return fold_items;
}

Items WithNotMusic(Items items, const GenreData& data) {
  for (const GenreItem& sound : data.not_music) items.push_back(&sound);
  return items;
}

std::pair<Items, Items> SplitForValidation(const Items& items, bool keep_artists_apart,
                                           uint64_t seed) {
  std::vector<FoldItem> fold_items = ToFoldItems(items);
  std::map<size_t, std::set<std::string>> artists;
  for (const FoldItem& item : fold_items) artists[item.label].insert(item.artist);
  for (FoldItem& item : fold_items) {
    if (!keep_artists_apart || artists[item.label].size() == 1) item.artist.clear();
  }
  Random random(seed);
  const std::vector<size_t> folds = AssignFolds(fold_items, 4, true, random);
  // The first fold takes the largest groups, which are better spent on learning.
  constexpr size_t kHeldOut = 1;
  std::set<size_t> learnable;
  for (size_t i = 0; i < items.size(); ++i) {
    if (folds[i] != kHeldOut) learnable.insert(items[i]->label);
  }
  std::pair<Items, Items> parts;
  for (size_t i = 0; i < items.size(); ++i) {
    const bool held_out = folds[i] == kHeldOut && learnable.contains(items[i]->label);
    (held_out ? parts.second : parts.first).push_back(items[i]);
  }
  return parts;
}

Matrix EvidenceOf(const GenreClassifier& classifier, const FeatureStore& store, const Clip& clip) {
  std::vector<float> statistics(clip.statistics.cols);
  store.Read(clip.statistics, 0, statistics);
  return classifier.Evidence(classifier.Features(store.Read(clip.frames)), std::move(statistics));
}

absl::StatusOr<GenreClassifier> TrainCalibrated(const GenreWorkshop& workshop, const Items& items,
                                                bool keep_artists_apart, const std::string& name) {
  const GenreSettings& settings = workshop.settings;
  const Items all = WithNotMusic(items, workshop.data);
  const std::pair<Items, Items> parts = SplitForValidation(all, keep_artists_apart, settings.seed);
  const Items& valid = parts.second;
  AKIN_ASSIGN_OR_RETURN(const GenreClassifier trial,
                        GenreStages(workshop, parts.first, name + "trial ").TrainClassifier());
  std::vector<Matrix> evidence(valid.size());
  std::vector<size_t> labels(valid.size());
  workshop.pool.ForEach(valid.size(), [&](size_t i) {
    evidence[i] = EvidenceOf(trial, workshop.data.store, valid[i]->clips.front());
    labels[i] = valid[i]->label;
  });

  AKIN_ASSIGN_OR_RETURN(GenreClassifier classifier,
                        GenreStages(workshop, all, name).TrainClassifier());
  // A margin is on about a third of the scale of a logit.
  const float frame_weight = settings.classifier == FrameClassifier::kSvm ? 3 : 1;
  classifier.weights = FitEvidenceWeights(
      evidence, labels,
      settings.combined ? EvidenceWeights{0, frame_weight, 1} : EvidenceWeights{5, 0, 0});
  return classifier;
}

}  // namespace akin
