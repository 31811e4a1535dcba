#include "models/training/embedding/teaching.h"

#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr float kProbabilityWeight = 0.5F;

std::vector<Piece*> AllPieces(Material& material) {
  std::vector<Piece*> all;
  for (std::vector<Piece>* pieces : {&material.music, &material.varied, &material.valid}) {
    for (Piece& piece : *pieces) all.push_back(&piece);
  }
  return all;
}

// One scale for all columns of a group keeps the teacher's own distances.
void DeviationsToOneScale(float variance, std::span<float> deviations) {
  std::ranges::fill(deviations, std::sqrt(variance / (Dot(deviations, deviations) + 1e-12F)));
}

}  // namespace

void TeachBy(const Encoder& encoder, ThreadPool& pool, Material& material) {
  const std::vector<Piece*> pieces = AllPieces(material);
  pool.ForEach(pieces.size(), [&](size_t i) {
    const FeatureStore::Handle& view = pieces[i]->views.front();
    TimedVectors& taught = pieces[i]->taught;
    taught.vectors = material.Features(encoder, view);
    const double seconds = view.rows * material.frame_seconds() / taught.vectors.rows();
    for (size_t w = 0; w < taught.vectors.rows(); ++w) {
      taught.stretches.push_back({w * seconds, (w + 1) * seconds});
    }
  });
}

absl::StatusOr<Standardiser> ScaleTeacher(size_t probability_count, Material& material) {
  const std::vector<Piece*> pieces = AllPieces(material);
  for (Piece* piece : pieces) {
    Matrix& vectors = piece->taught.vectors;
    for (size_t r = 0; r < vectors.rows(); ++r) {
      if (probability_count >= vectors.cols()) {
        return InvalidArgument("the teacher's vectors have only ", vectors.cols(), " values");
      }
      for (float& value : vectors.row(r).last(probability_count)) {
        if (value < 0 || value > 1) {
          return InvalidArgument("the teacher's last ", probability_count,
                                 " values are not all probabilities: one is ", value);
        }
        value = std::sqrt(value);
      }
    }
  }
  Matrix of_music;
  for (const Piece& piece : material.music) of_music.AppendRows(piece.taught.vectors);
  if (of_music.rows() == 0) return Standardiser();
  Standardiser scaling{ColumnMeans(of_music), ColumnDeviations(of_music)};
  DeviationsToOneScale(1, std::span(scaling.scale).first(of_music.cols() - probability_count));
  DeviationsToOneScale(kProbabilityWeight, std::span(scaling.scale).last(probability_count));
  for (Piece* piece : pieces) scaling.Apply(piece->taught.vectors.values());
  return scaling;
}

}  // namespace akin
