#pragma once

#include <string>

#include "models/evaluation/evaluate_neighbours.h"

namespace akin {

// Tables in percent, for a terminal.
std::string ToText(const NeighbourReport& report);
// One line of JSON, with shares from 0 to 1.
std::string ToJson(const NeighbourReport& report);

}  // namespace akin
