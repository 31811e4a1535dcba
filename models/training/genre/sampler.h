#pragma once

#include <span>
#include <vector>

#include "models/math/random.h"
#include "models/training/genre/genre_data.h"
#include "models/training/genre/settings.h"
#include "models/training/neural/svm.h"

namespace akin {

using Items = std::vector<const GenreItem*>;

// Draws labelled examples at random, with replacement, unscaled. Thread-safe.
class Sampler {
 public:
  // A file is drawn in proportion to the square root of its length. With balanced settings, every
  // class is drawn equally often. `data` and the items must outlive this.
  Sampler(const GenreData& data, Items items, const GenreSettings& settings);

  // Of the sounds as they are, without their variations.
  size_t frame_count() const { return frame_count_; }
  size_t item_count() const { return items_.size(); }

  LabelledRows StackedFrames(size_t count, Random& random) const;
  LabelledRows Statistics(size_t count, Random& random) const;

 private:
  LabelledRows Draw(FeatureStore::Handle Clip::*table, size_t rows_each, double varied_share,
                    size_t count, Random& random) const;

  const GenreData& data_;
  Items items_;
  double varied_frame_share_;
  std::vector<double> cumulative_weights_;
  size_t frame_count_ = 0;
};

}  // namespace akin
