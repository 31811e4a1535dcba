#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/training/corpus/corpus.h"

namespace akin {

// As the command line names them.
std::vector<std::string> IngredientNames();

struct EmbeddingJob {
  CorpusOptions corpus;
  // The mcRBM whose activations are an ingredient; empty for the shipped one.
  std::filesystem::path mcrbm;
  // Names of ingredients to leave out.
  std::vector<std::string> without;
  // Below what a 16 kHz copy keeps, so that the sample rate cannot be heard.
  float band_limit_hz = 7000;
  uint64_t seed = 1;
  int threads = AvailableCores();
  std::filesystem::path output;
};

// Learns the default descriptor from unlabelled music, in one pass, and writes the model.
absl::Status TrainEmbedding(const EmbeddingJob& job);

}  // namespace akin
