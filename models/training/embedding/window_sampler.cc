#include "models/training/embedding/window_sampler.h"

#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"
#include "models/training/embedding/recolouring.h"

namespace akin {
namespace {

constexpr double kDegradedShare = 0.25;
constexpr double kMaxTempoChange = 0.08;
// The teacher's stretches count by their overlap with the window, widened by this much.
constexpr double kMarginSeconds = 0.5;

std::vector<float> TargetOf(const TimedVectors& taught, double start_seconds, double end_seconds) {
  std::vector<float> target(taught.vectors.cols());
  float total = 0;
  for (size_t r = 0; r < taught.stretches.size(); ++r) {
    const auto overlap = static_cast<float>(
        std::min(end_seconds + kMarginSeconds, taught.stretches[r].end_seconds) -
        std::max(start_seconds - kMarginSeconds, taught.stretches[r].start_seconds));
    if (overlap <= 0) continue;
    AddScaled(taught.vectors.row(r), overlap, target);
    total += overlap;
  }
  if (total == 0) return {};
  Scale(1 / total, target);
  return target;
}

}  // namespace

WindowSampler::WindowSampler(const Material& material, const Encoder& encoder, double varied_share)
    : material_(material),
      encoder_(encoder),
      varied_share_(material.varied.empty() ? 0 : varied_share) {
  double sum = 0;
  for (const Piece& piece : material.music) {
    // A whole song repeats itself, so it counts for less than its length.
    sum += std::sqrt(piece.views.front().rows);
    weight_sums_.push_back(sum);
    by_artist_[piece.artist].push_back(&piece);
  }
}

WindowBatch WindowSampler::Draw(size_t count, Random& random) const {
  WindowBatch batch;
  const auto [frames, bands] = encoder_.network.window;
  batch.windows.Resize(count, frames * bands);
  batch.pair_count = static_cast<size_t>(count * (1 - varied_share_) / 2);
  for (size_t pair = 0; pair < batch.pair_count; ++pair) {
    const Piece& piece = material_.music[random.Weighted(weight_sums_)];
    const std::vector<const Piece*>& others = by_artist_.at(piece.artist);
    AddWindow(piece, random, batch);
    AddWindow(random.Chance(0.5) ? piece : *others[random.Below(others.size())], random, batch);
  }
  const std::vector<Piece>& rest = material_.varied.empty() ? material_.music : material_.varied;
  while (batch.pieces.size() < count) AddWindow(rest[random.Below(rest.size())], random, batch);
  return batch;
}

void WindowSampler::AddWindow(const Piece& piece, Random& random, WindowBatch& batch) const {
  const auto [frames, bands] = encoder_.network.window;
  const FeatureStore::Handle& view =
      random.Chance(kDegradedShare) ? piece.views.back() : piece.views.front();
  const double tempo = random.Chance(0.5) ? 1 + random.Between(-1, 1) * kMaxTempoChange : 1;
  const auto length = static_cast<size_t>(frames * tempo) + 1;
  const size_t start = random.Below(view.rows - std::min(view.rows, length) + 1);

  const std::span<float> window = batch.windows.row(batch.pieces.size());
  for (size_t t = 0; t < frames; ++t) {
    material_.store.Read(view, (start + static_cast<size_t>(t * tempo)) % view.rows,
                         window.subspan(t * bands, bands));
  }
  Recolour(bands, random, window);
  LogMagnitude(material_.mel.floor, window);
  encoder_.band_scaling.Apply(window);
  batch.pieces.push_back(&piece);
  batch.targets.push_back(TargetOf(piece.taught, start * material_.frame_seconds(),
                                   (start + length) * material_.frame_seconds()));
}

}  // namespace akin
