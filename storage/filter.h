#pragma once

#include <algorithm>
#include <bit>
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
  // As LabelTest in akin.proto.
  struct LabelCondition {
    std::string name;
    std::vector<std::string> values = {};
    std::optional<Bounds> range = {};
    bool any_value = false;
  };
  struct Listed {
    std::vector<TrackId> ids;
    std::vector<std::string> uris;
  };
  struct Criteria {
    std::vector<Condition> conditions;
    // If there are any, one more condition: the URI starts with one of them.
    std::vector<std::string> uri_prefixes;
    // Likewise: it lacks one of these tags.
    std::vector<const Attribute*> untagged = {};
    // Likewise: it is of one of these origins.
    std::vector<std::string> origins = {};
    // If it is set, even to nothing: it has one of these ids or URIs.
    std::optional<Listed> listed = {};
    std::vector<LabelCondition> labels = {};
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

// Answers in a nanosecond for most keys that it lacks, since a filter asks it of every track.
class KeySet {
 public:
  explicit KeySet(size_t count) : bits_(std::bit_ceil(count / 2 + 1)) { keys_.reserve(count); }

  void Add(uint64_t key) {
    bits_[WordOf(key)] |= uint64_t{1} << key % 64;
    keys_.insert(key);
  }
  bool Has(uint64_t key) const {
    return (bits_[WordOf(key)] >> key % 64 & 1) != 0 && keys_.contains(key);
  }
  bool empty() const { return keys_.empty(); }

 private:
  size_t WordOf(uint64_t key) const { return key / 64 & (bits_.size() - 1); }

  std::vector<uint64_t> bits_;
  absl::flat_hash_set<uint64_t> keys_;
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
  struct LabelTest {
    explicit LabelTest(const Filter::LabelCondition& condition);
    bool operator()(std::span<const NamePart> labels) const;

    // None for any label.
    std::optional<size_t> slot;
    absl::flat_hash_set<NameKey> values;
    std::optional<Filter::Bounds> range;
    bool any_value;
  };
  struct ListTest {
    explicit ListTest(const Filter::Listed& listed);

    template <typename Tracks>
    auto Holds(const Tracks& tracks) const;

    KeySet ids;
    KeySet uri_hashes;
  };
  struct Side {
    explicit Side(const Filter::Criteria& criteria);
    bool NeedsFacets() const {
      return !tests.empty() || untagged != 0 || !origins.empty() || list || !label_tests.empty();
    }
    bool IsEmpty() const { return !NeedsFacets() && prefixes.empty(); }
    bool Covers(const std::string& uri) const;

    std::vector<Test> tests;
    // As in Facets.
    uint32_t untagged = 0;
    absl::flat_hash_set<NameKey> origins;
    std::optional<ListTest> list;
    std::vector<LabelTest> label_tests;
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
      if (!side->origins.empty())
        require(tracks.WithOrigin([&](NameKey origin) { return side->origins.contains(origin); }));
      if (side->list) require(side->list->Holds(tracks));
      for (const LabelTest& test : side->label_tests) require(tracks.WithLabels(test));
      for (const Test& test : side->tests) require(test.Holds(tracks));
    }
    return passing;
  }

  Side include_;
  Side exclude_;
};

template <typename Tracks>
auto Sieve::ListTest::Holds(const Tracks& tracks) const {
  auto holds = !tracks.All();
  if (!ids.empty()) holds = tracks.WithId([&](TrackId id) { return ids.Has(id); });
  if (uri_hashes.empty()) return holds;
  return holds || tracks.WithUriHash([&](uint64_t hash) { return uri_hashes.Has(hash); });
}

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
