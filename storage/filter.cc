#include "storage/filter.h"

#include <algorithm>

namespace akin {

namespace {

// What Sieve::Select asks, of one track.
struct OneTrack {
  const Facets& track;

  static bool All() { return true; }
  bool WithName(size_t slot, const auto& fits) const { return fits(track.names[slot]); }
  bool WithNumber(size_t slot, const auto& fits) const { return fits(track.numbers[slot]); }
  bool WithParts(const auto& fit) const { return track.parts != nullptr && fit(*track.parts); }
  bool WithUntagged(const auto& fit) const { return fit(track.untagged); }
  bool WithSource(const auto& fits) const { return fits(track.source_id); }
};

}  // namespace

Sieve::Side::Side(const Filter::Criteria& criteria) {
  for (const Filter::Condition& condition : criteria.conditions) {
    const Attribute& attribute = *condition.attribute;
    Test test{Facets::SlotOf(attribute),
              attribute.is_number(),
              {},
              {},
              Facets::SlotOf(condition.or_else == nullptr ? attribute : *condition.or_else)};
    // In the precision of the facets, so that a bound copied from a track includes it.
    for (const auto& [least, most] : condition.ranges)
      test.ranges.emplace_back(static_cast<float>(least), static_cast<float>(most));
    for (const std::string& name : condition.names) test.names.insert(KeyOf(attribute, name));
    test.names.erase(0);
    tests.push_back(std::move(test));
  }
  for (const Attribute* tag : criteria.untagged) untagged |= 1U << tag->index();
  std::vector<std::string> sorted = criteria.uri_prefixes;
  std::ranges::sort(sorted);
  for (std::string& prefix : sorted) {
    if (!Covers(prefix)) prefixes.push_back(std::move(prefix));
  }
}

bool Sieve::Side::Covers(const std::string& uri) const {
  const auto above = std::ranges::upper_bound(prefixes, uri);
  return above != prefixes.begin() && uri.starts_with(*std::prev(above));
}

absl::Status Sieve::FindSources(const FindSourcesUnder& find) {
  for (Side* side : {&include_, &exclude_}) {
    if (side->prefixes.empty()) continue;
    AKIN_ASSIGN_OR_RETURN(side->sources, find(side->prefixes));
  }
  return absl::OkStatus();
}

bool Sieve::Passes(const Track& track) const {
  // Folding a track's names takes longer than reading it.
  const bool needs_facets = !include_.tests.empty() || !exclude_.tests.empty() ||
                            (include_.untagged | exclude_.untagged) != 0;
  return Select(OneTrack{needs_facets ? FacetsOf(track) : Facets()},
                [&](const Side& side) { return side.Covers(track.source.uri); });
}

bool Sieve::Passes(const Facets& track) const { return Select(OneTrack{track}); }

}  // namespace akin
