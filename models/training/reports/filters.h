#pragma once

#include <filesystem>

#include "models/features/whitening.h"

namespace akin {

// The block of a spectrogram, less the mean, that each filter (a row) stands for.
Matrix Unwhitened(const Matrix& filters, const Whitening& whitening);

struct FiltersJob {
  // A file or folder with an mcRBM; empty for the shipped one.
  std::filesystem::path model;
  std::filesystem::path output_folder;
  // Of the filters to show, from the top left.
  size_t max_rows = 1000;
  size_t max_columns = 1000;
};

// Writes covariance-filters.png and mean-filters.png, as in Figure 1 of the mcRBM paper: in each
// block time runs to the right and frequency upwards, and bright is positive. Covariance filters
// that are pooled together are side by side.
absl::Status DrawFilters(const FiltersJob& job);

}  // namespace akin
