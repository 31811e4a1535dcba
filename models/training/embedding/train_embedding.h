#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/training/embedding/fresh_encoder.h"
#include "models/training/embedding/material.h"

namespace akin {

struct EmbeddingJob {
  // Folders, files or labels tables. Rows marked `valid` are only scored, and `test` ones left out.
  std::vector<std::filesystem::path> music;
  // Folders of further sound for the teacher.
  std::vector<std::filesystem::path> varied;
  // An empty cache means the output's name with ".work" appended.
  MaterialOptions material;
  // Arrays for ReadOutsideVectors. Without any, the model that is adapted is its own teacher.
  std::vector<std::filesystem::path> teacher;
  // How many values at the end of the teacher's vectors are probabilities.
  size_t teacher_probabilities = 0;

  // Whether to start from random weights in `layers`, or else from `start`.
  bool is_fresh = false;
  std::string layers = kDefaultLayers;
  // A model file or folder; empty for the shipped one.
  std::filesystem::path start;

  // Their defaults depend on `is_fresh`.
  std::optional<size_t> steps;
  std::optional<float> learning_rate;
  size_t batch_size = 256;
  float weight_decay = 0.05F;
  double varied_share = 0.5;
  float label_weight = 0.03F;
  float pair_weight = 0.03F;
  uint64_t seed = 1;
  int threads = AvailableCores();
  std::filesystem::path output;
};

// Learns the default descriptor and writes the model. It goes on from a checkpoint of the same job.
absl::Status TrainEmbedding(EmbeddingJob job);

}  // namespace akin
