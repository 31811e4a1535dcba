#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/labels.h"
#include "models/embedding/encoder.h"
#include "models/training/corpus/corpus.h"
#include "models/training/corpus/feature_store.h"
#include "models/training/files/outside_vectors.h"

namespace akin {

struct MaterialFiles {
  std::vector<Label> music;
  // Sound that says nothing of what music is typical.
  std::vector<Label> varied;
  // Music that is only scored.
  std::vector<Label> valid;
};

struct MaterialOptions {
  // Columns of the labels tables to learn.
  std::vector<std::string> label_columns;
  // Of each kind. Files are taken in a seeded order until there is this much.
  double max_hours = 100;
  std::filesystem::path cache;
};

// One file.
struct Piece {
  std::filesystem::path path;
  // Its linear mel bands, and for music, those of its start after a poor MP3 encoder.
  std::vector<FeatureStore::Handle> views;
  // Without rows if the teacher did not hear it.
  TimedVectors taught;
  // For each label column, the numbers of the names that may apply.
  std::vector<std::vector<size_t>> labels;
  // Folded. For a file without one, something that no other has.
  std::string artist;
};

// All that an encoder learns from.
struct Material {
  // Takes its vectors from `teacher`, which may be empty.
  static absl::StatusOr<Material> Load(const MaterialFiles& listed, const MaterialOptions& options,
                                       const MelSpectrogram& mel, OutsideVectors teacher,
                                       ThreadPool& pool);

  // What an encoder would be given of one of a piece's views.
  Matrix LogBands(const FeatureStore::Handle& view) const;
  // What it makes of that: windows x features.
  Matrix Features(const Encoder& encoder, const FeatureStore::Handle& view) const;
  double frame_seconds() const { return static_cast<double>(mel.hop_samples) / mel.sample_rate_hz; }

  MelSettings mel;
  FeatureStore store;
  std::vector<Piece> music;
  std::vector<Piece> varied;
  std::vector<Piece> valid;
  // For each label column, the names that enough files have.
  std::vector<std::vector<std::string>> vocabularies;
  // Of `music`. The digest covers the labels and `varied` too.
  CorpusSummary summary;
};

}  // namespace akin
