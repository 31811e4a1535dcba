#pragma once

#include <map>
#include <string>
#include <vector>

namespace akin {

struct FuzzTarget {
  // Takes any bytes, and throws if what it made of them breaks a promise. Returns whether they were
  // accepted.
  bool (*feed)(const std::string& bytes);
  // Inputs that are accepted.
  std::vector<std::string> (*seeds)();
};

// By name.
const std::map<std::string, FuzzTarget>& FuzzTargets();

// In model_target.cc.
bool FeedModel(const std::string& bytes);
std::vector<std::string> ModelSeeds();

}  // namespace akin
