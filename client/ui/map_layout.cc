#include "client/ui/map_layout.h"

#include <Eigen/Core>
#include <algorithm>
#include <utility>

#include "common/parallel.h"

namespace akin {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Places = Eigen::Array<float, Eigen::Dynamic, 2>;

constexpr Index kMaxLandmarks = 1500;
constexpr float kPerplexity = 20;
constexpr int kSteps = 500;
constexpr int kExaggeratedSteps = 120;
constexpr Index kAnchors = 5;
constexpr Index kBlock = 512;

// Symmetric, and summing to 1.
MatrixXf Affinities(const MatrixXf& points) {
  const Index count = points.cols();
  const float entropy = std::log(std::clamp((count - 1) / 3.0F, 1.5F, kPerplexity));
  MatrixXf affinities = points.transpose() * points;
  for (Index i = 0; i < count; ++i) {
    affinities(i, i) = -2;
    const ArrayXf gaps = affinities.col(i).maxCoeff() - affinities.col(i).array();
    float low = 0.01F;
    float high = 1e4F;
    ArrayXf shares(count);
    for (int step = 0; step < 16; ++step) {
      const float sharpness = std::sqrt(low * high);
      // Assigning to a block cannot resize, of which GCC 12 warns falsely on Arm.
      shares.head(count) = (-sharpness * gaps).max(-40).exp();
      shares(i) = 0;
      const float sum = shares.sum();
      shares /= sum;
      (std::log(sum) + sharpness * (shares * gaps).sum() > entropy ? low : high) = sharpness;
    }
    affinities.col(i) = shares;
  }
  return (affinities + affinities.transpose()) / (2.0F * count);
}

// Along the first two principal directions, which keeps the large shape steady as a library grows.
Places StartingPlaces(const MatrixXf& points) {
  MatrixXf rest = points.colwise() - points.rowwise().mean();
  Places places(points.cols(), 2);
  for (Index axis = 0; axis < 2; ++axis) {
    Eigen::VectorXf direction = Eigen::VectorXf::LinSpaced(points.rows(), 1, 2);
    for (int step = 0; step < 30; ++step)
      direction = (rest * (rest.transpose() * direction)).normalized();
    const Eigen::VectorXf along = rest.transpose() * direction;
    rest -= direction * along.transpose();
    places.col(axis) = 0.01F * along.array();
  }
  return places;
}

Places Tsne(const MatrixXf& points) {
  const Index count = points.cols();
  const MatrixXf affinities = Affinities(points);
  Places places = StartingPlaces(points);
  Places velocity = Places::Zero(count, 2);
  Places pull(count, 2);
  Places push(count, 2);
  ArrayXf nearness(count);
  for (int step = 0; step < kSteps; ++step) {
    float total = 0;
    for (Index i = 0; i < count; ++i) {
      const auto gap = [&](Index axis) { return places(i, axis) - places.col(axis); };
      nearness = (1 + gap(0).square() + gap(1).square()).inverse();
      total += nearness.sum() - 1;
      for (Index axis = 0; axis < 2; ++axis) {
        pull(i, axis) = (affinities.col(i).array() * nearness * gap(axis)).sum();
        push(i, axis) = (nearness.square() * gap(axis)).sum();
      }
    }
    const float exaggeration = step < kExaggeratedSteps ? 4 : 1;
    velocity = 0.8F * velocity - count / exaggeration * (exaggeration * pull - push / total);
    places += velocity;
  }
  return places;
}

// A landmark counts less the further it is from the nearest, in sound and on the map, so that no
// track lands in the void between two islands.
Eigen::Array2f PlaceAmong(const Places& landmarks, Eigen::Ref<Eigen::VectorXf> similarities,
                          float reach) {
  std::array<std::pair<Index, float>, kAnchors> nearest{};
  for (auto& [landmark, similarity] : nearest) {
    similarity = similarities.maxCoeff(&landmark);
    similarities(landmark) = -2;
  }
  Eigen::Array2f sum = Eigen::Array2f::Zero();
  float total = 0;
  for (const auto& [landmark, similarity] : nearest) {
    const float apart = (landmarks.row(landmark) - landmarks.row(nearest[0].first)).square().sum();
    const float weight =
        1 / ((1.02F - similarity) * (1.02F - similarity) * (1 + apart / (reach * reach)));
    sum += weight * landmarks.row(landmark).transpose();
    total += weight;
  }
  return sum / total;
}

}  // namespace

std::vector<std::array<float, 2>> LayOutMap(std::span<const float> vectors, size_t dimensions) {
  const Index count = vectors.empty() ? 0 : vectors.size() / dimensions;
  std::vector<std::array<float, 2>> map(count, {0.5F, 0.5F});
  if (count < 2) return map;
  const Eigen::Map<const MatrixXf> all(vectors.data(), dimensions, count);
  MatrixXf chosen(dimensions, std::min(count, kMaxLandmarks));
  for (Index i = 0; i < chosen.cols(); ++i) chosen.col(i) = all.col(i * count / chosen.cols());
  Places places = Tsne(chosen);

  if (count > chosen.cols()) {
    const Places landmarks = std::exchange(places, Places(count, 2));
    const float reach = (landmarks.maxCoeff() - landmarks.minCoeff()) / 15;
    ThreadPool(AvailableCores()).ForEach((count + kBlock - 1) / kBlock, [&](size_t block) {
      const Index first = block * kBlock;
      MatrixXf similarities =
          chosen.transpose() * all.middleCols(first, std::min(kBlock, count - first));
      for (Index i = 0; i < similarities.cols(); ++i) {
        places.row(first + i) =
            PlaceAmong(landmarks, similarities.col(i), reach + 1e-6F).transpose();
      }
    });
  }
  const Eigen::Array2f low = places.colwise().minCoeff().transpose();
  const Eigen::Array2f high = places.colwise().maxCoeff().transpose();
  const float span = std::max((high - low).maxCoeff(), 1e-6F);
  for (Index i = 0; i < count; ++i) {
    for (Index axis = 0; axis < 2; ++axis)
      map[i][axis] += (places(i, axis) - (low(axis) + high(axis)) / 2) / span;
  }
  return map;
}

}  // namespace akin
