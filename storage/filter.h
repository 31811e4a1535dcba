#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "storage/catalogue.h"

namespace akin {

// Which tracks may be in an answer, as plain data. An unknown value meets no condition.
struct Filter {
  struct Bounds {
    double least = -INFINITY;
    double most = INFINITY;
  };
  struct Condition {
    const Attribute* attribute = nullptr;
    // A name must be one of these, and a number within one of these.
    std::vector<std::string> names = {};
    std::vector<Bounds> ranges = {};
    // The name that is judged where that one is unknown, if any.
    const Attribute* or_else = nullptr;
  };
  struct Criteria {
    std::vector<Condition> conditions;
    // If there are any, one more condition: the URI starts with one of them.
    std::vector<std::string> uri_prefixes;
    // Likewise: it lacks one of these tags.
    std::vector<const Attribute*> untagged = {};
  };

  // A track must meet every condition of the one, and none of the other.
  Criteria include;
  Criteria exclude;
};

// Ids of sources, as a bit for each up to the highest. Only damage gives one that needs a gigabyte.
class SourceSet {
 public:
  void Add(uint64_t id) {
    if (id >> 33 != 0) return;
    bits_.resize(std::max<size_t>(bits_.size(), id / 64 + 1));
    bits_[id / 64] |= uint64_t{1} << id % 64;
  }
  bool Has(uint64_t id) const {
    return id / 64 < bits_.size() && (bits_[id / 64] >> id % 64 & 1) != 0;
  }

 private:
  std::vector<uint64_t> bits_;
};

// The files under some prefixes of URIs, as they are now.
using FindSourcesUnder = std::function<absl::StatusOr<std::shared_ptr<const SourceSet>>(
    const std::vector<std::string>& prefixes)>;

// A filter made ready to judge tracks in memory.
class Sieve {
 public:
  explicit Sieve(const Filter& filter) : include_(filter.include), exclude_(filter.exclude) {}

  bool PassesAll() const { return include_.IsEmpty() && exclude_.IsEmpty(); }
  bool Passes(const Track& track) const;

  // Facets have no URI, so this must come before they are judged. A track that is written after it
  // must be judged again as a Track.
  absl::Status FindSources(const FindSourcesUnder& find);
  bool Passes(const Facets& track) const;

  // Judges one track or many at once, as `tracks` answers with a bool or with a set that has the
  // same logical operators. FacetTable has the questions.
  template <typename Tracks>
  auto Select(const Tracks& tracks) const {
    return Select(tracks, [&](const Side& side) {
      return tracks.WithSource([&sources = *side.sources](int64_t id) { return sources.Has(id); });
    });
  }

 private:
  struct Test {
    size_t slot;
    bool is_number;
    absl::flat_hash_set<NameKey> names;
    std::vector<std::pair<float, float>> ranges;
    size_t other_slot;

    template <typename Tracks>
    auto Holds(const Tracks& tracks) const;
  };
  struct Side {
    explicit Side(const Filter::Criteria& criteria);
    bool IsEmpty() const { return tests.empty() && untagged == 0 && prefixes.empty(); }
    bool Covers(const std::string& uri) const;

    std::vector<Test> tests;
    // As in Facets.
    uint32_t untagged = 0;
    // Sorted, and none starts with another.
    std::vector<std::string> prefixes;
    std::shared_ptr<const SourceSet> sources;
  };

  template <typename Tracks, typename AreUnder>
  auto Select(const Tracks& tracks, const AreUnder& are_under) const {
    auto passing = tracks.All();
    for (const Side* side : {&include_, &exclude_}) {
      const auto require = [&](const auto& meet) {
        passing = side == &include_ ? passing && meet : passing && !meet;
      };
      if (!side->prefixes.empty()) require(are_under(*side));
      if (side->untagged != 0)
        require(tracks.WithUntagged([&](uint32_t bits) { return (bits & side->untagged) != 0; }));
      for (const Test& test : side->tests) require(test.Holds(tracks));
    }
    return passing;
  }

  Side include_;
  Side exclude_;
};

template <typename Tracks>
auto Sieve::Test::Holds(const Tracks& tracks) const {
  if (is_number) {
    return tracks.WithNumber(slot, [&](float number) {
      return std::ranges::any_of(ranges, [&](const auto& range) {
        return number >= range.first && number <= range.second;
      });
    });
  }
  const auto is_named = [&](NameKey name) { return names.contains(name); };
  const auto has_named = [&](std::span<const NamePart> parts) {
    return std::ranges::any_of(
        parts, [&](const NamePart& part) { return part.slot == slot && is_named(part.key); });
  };
  auto holds = tracks.WithName(slot, is_named) || tracks.WithParts(has_named);
  if (other_slot == slot) return holds;
  return holds ||
         (tracks.WithName(slot, std::logical_not()) && tracks.WithName(other_slot, is_named));
}

}  // namespace akin
