#include "models/training/genre/sampler.h"

#include <algorithm>
#include <cmath>

#include "models/genre/classifier.h"

namespace akin {

Sampler::Sampler(const GenreData& data, Items items, const GenreSettings& settings)
    : data_(data), items_(std::move(items)), varied_frame_share_(settings.varied_share) {
  const auto weight = [](const GenreItem* item) {
    return std::sqrt(item->clips.front().frames.rows);
  };
  std::vector<double> class_weights(data.class_count());
  for (const GenreItem* item : items_) {
    class_weights[item->label] += weight(item);
    frame_count_ += item->clips.front().frames.rows;
  }
  double total = 0;
  for (const GenreItem* item : items_) {
    total += weight(item) / (settings.balanced ? class_weights[item->label] : 1);
    cumulative_weights_.push_back(total);
  }
}

LabelledRows Sampler::StackedFrames(size_t count, Random& random) const {
  return Draw(&Clip::frames, kStackedFrames, varied_frame_share_, count, random);
}

LabelledRows Sampler::Statistics(size_t count, Random& random) const {
  // A track has few rows of statistics, so their classifier gains more from the copies.
  return Draw(&Clip::statistics, 1, 2.0 / 3, count, random);
}

LabelledRows Sampler::Draw(FeatureStore::Handle Clip::*table, size_t rows_each, double varied_share,
                           size_t count, Random& random) const {
  LabelledRows drawn{Matrix(count, rows_each * (items_.front()->clips.front().*table).cols), {}};
  for (size_t i = 0; i < count; ++i) {
    const auto position = std::ranges::lower_bound(cumulative_weights_,
                                                   random.Uniform() * cumulative_weights_.back());
    const GenreItem& item = *items_[position - cumulative_weights_.begin()];
    const size_t copies = item.clips.size() - 1;
    const size_t clip = copies > 0 && random.Chance(varied_share) ? 1 + random.Below(copies) : 0;
    const FeatureStore::Handle& rows = item.clips[clip].*table;
    data_.store.Read(rows, random.Below(rows.rows - rows_each + 1), drawn.examples.row(i));
    drawn.labels.push_back(item.label);
  }
  return drawn;
}

}  // namespace akin
