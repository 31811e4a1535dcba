#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace akin {

// Of a classifier, on a file that it did not learn from.
struct HeldOutAnswer {
  std::vector<float> logits;
  // Any of these is right.
  std::vector<size_t> genres;
};

// The factor on the logits under which the right genres are most probable. Careless labels make
// right answers look wrong, and so only ever lower it: of the sources with enough answers, the one
// that gives the highest decides. 1 without any answer.
float FitSharpness(const std::map<size_t, std::vector<HeldOutAnswer>>& by_source);

}  // namespace akin
