#pragma once

#include <filesystem>
#include <optional>

#include "models/training/evaluation/evaluate_genre.h"
#include "models/training/evaluation/evaluate_neighbours.h"

namespace akin {

// What a run of akin-train has found. Parts that are absent are left out.
struct Findings {
  std::string title;
  std::optional<GenreReport> genre;
  std::optional<NeighbourReport> neighbours;
  LearningCurves curves;
};

// One HTML file with no script, which refers to no other.
absl::Status WriteHtmlReport(const std::filesystem::path& path, const Findings& findings);

}  // namespace akin
