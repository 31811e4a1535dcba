#pragma once

#include <string>

#include "models/training/evaluation/evaluate_classifier.h"
#include "models/training/evaluation/evaluate_genre.h"
#include "models/training/evaluation/evaluate_neighbours.h"

namespace akin {

// Tables in percent, for a terminal.
std::string ToText(const NeighbourReport& report);
std::string ToText(const GenreReport& report);
std::string ToText(const ClassifierReport& report);

// One line of JSON, with shares from 0 to 1.
std::string ToJson(const NeighbourReport& report);
std::string ToJson(const GenreReport& report);
std::string ToJson(const ClassifierReport& report);

constexpr char kPredictionsHeader[] = "path,genre,predicted_genre,probability,sure,right\r\n";
// A row a file.
std::string ToCsv(const std::vector<FileVerdict>& verdicts);

}  // namespace akin
