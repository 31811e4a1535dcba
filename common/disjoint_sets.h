#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace akin {

// The numbers below `size`, at first each in a set of its own.
class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  // The same for all members of a set.
  size_t Root(size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void Join(size_t member, size_t other) {
    const size_t root = Root(other);
    parents_[Root(member)] = root;
  }

  std::vector<std::vector<size_t>> Sets() {
    std::vector<std::vector<size_t>> sets(parents_.size());
    for (size_t member = 0; member < parents_.size(); ++member)
      sets[Root(member)].push_back(member);
    std::erase_if(sets, [](const std::vector<size_t>& set) { return set.empty(); });
    return sets;
  }

 private:
  std::vector<size_t> parents_;
};

}  // namespace akin
