#pragma once

#include <map>
#include <stdexcept>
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

inline void Require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

// In decoder_target.cc.
bool FeedDecoderReports(const std::string& bytes);
std::vector<std::string> DecoderSeeds();

// In model_target.cc.
bool FeedModel(const std::string& bytes);
std::vector<std::string> ModelSeeds();

}  // namespace akin
