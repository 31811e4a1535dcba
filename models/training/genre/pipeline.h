#pragma once

#include <string>
#include <utility>

#include "models/training/genre/folds.h"
#include "models/training/genre/stages.h"

namespace akin {

std::vector<FoldItem> ToFoldItems(const Items& items);
std::vector<FoldItem> ToFoldItems(const Dataset& dataset);

Items WithNotMusic(Items items, const GenreData& data);

// Holds out about a quarter of the items for validation, by artist if `keep_artists_apart` and a
// genre has several. Every class keeps some to learn from.
std::pair<Items, Items> SplitForValidation(const Items& items, bool keep_artists_apart,
                                           uint64_t seed);

// The whole pipeline: once without the validation items, to calibrate on them, then on all.
absl::StatusOr<GenreClassifier> TrainCalibrated(const GenreWorkshop& workshop, const Items& items,
                                                bool keep_artists_apart, const std::string& name);

Matrix EvidenceOf(const GenreClassifier& classifier, const FeatureStore& store, const Clip& clip);

}  // namespace akin
