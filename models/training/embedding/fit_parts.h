#pragma once

#include <string>
#include <vector>

#include "models/embedding/embedding.h"
#include "models/training/embedding/objective.h"

namespace akin {

inline constexpr char kTeacherPart[] = "teacher";
inline constexpr char kPairsPart[] = "pairs";

// For a head on files whose labels the encoder has learnt. Its features remember those files, so a
// head that saw them all would trust what does not hold on other music. This is the teacher's part,
// or without one, all features.
Layer UnbiasedLens(const std::vector<EmbeddingPart>& parts, size_t feature_count);

// What training has left, for the parts of a descriptor to be made of.
struct TrainedEncoder {
  Encoder encoder;
  Objective objective;
  Layer head;
  // Where a model was its own teacher, its parts, as they apply to the head's teacher values.
  std::vector<EmbeddingPart> inherited;
};

struct FittedParts {
  Embedding embedding;
  // Of the material's music, one a row.
  Matrix descriptors;
};

// A part for the teacher, one for the pairs, one for the bands, and one for the first label column,
// which is named `label_name`. Those for pairs and labels take the place of inherited ones.
absl::StatusOr<FittedParts> FitParts(const TrainedEncoder& trained, const Material& material,
                                     const std::string& label_name, uint64_t seed,
                                     ThreadPool& pool);

}  // namespace akin
