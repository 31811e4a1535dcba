#pragma once

#include <string>
#include <vector>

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

// A filter made ready to judge tracks in memory.
class Sieve {
 public:
  explicit Sieve(const Filter& filter) : include_(filter.include), exclude_(filter.exclude) {}

  bool Passes(const Track& track) const;

  // Facets have no URI, so this must come before they are judged. It finds the files under the
  // prefixes as they are now: a track that is written meanwhile must be judged again as a Track.
  absl::Status FindSources(const CatalogueReader& catalogue);
  bool Passes(const Facets& track) const {
    return Passes(track, include_.sources.contains(track.source_id),
                  exclude_.sources.contains(track.source_id));
  }

 private:
  struct Test {
    size_t slot;
    bool is_number;
    absl::flat_hash_set<NameKey> names;
    std::vector<std::pair<float, float>> ranges;
    size_t other_slot;

    bool Holds(const Facets& track) const;
  };
  struct Side {
    explicit Side(const Filter::Criteria& criteria);
    bool Covers(const std::string& uri) const;

    std::vector<Test> tests;
    // As in Facets.
    uint32_t untagged = 0;
    // Sorted, and none starts with another.
    std::vector<std::string> prefixes;
    absl::flat_hash_set<int64_t> sources;
  };

  bool Passes(const Facets& track, bool is_under_included, bool is_under_excluded) const;

  Side include_;
  Side exclude_;
};

}  // namespace akin
