#include "storage/filter.h"

#include <algorithm>

namespace akin {

bool Sieve::Test::Holds(const Facets& track) const {
  if (is_number) {
    return std::ranges::any_of(ranges, [number = track.numbers[slot]](const auto& range) {
      return number >= range.first && number <= range.second;
    });
  }
  const auto is_named = [&](const auto& part) {
    return part.first == slot && names.contains(part.second);
  };
  return names.contains(track.names[track.names[slot] == 0 ? other_slot : slot]) ||
         (track.parts != nullptr && std::ranges::any_of(*track.parts, is_named));
}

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

absl::Status Sieve::FindSources(const CatalogueReader& catalogue) {
  for (Side* side : {&include_, &exclude_}) {
    for (const std::string& prefix : side->prefixes) {
      AKIN_ASSIGN_OR_RETURN(const std::vector<int64_t> ids, catalogue.SourceIdsUnder(prefix));
      side->sources.insert(ids.begin(), ids.end());
    }
  }
  return absl::OkStatus();
}

bool Sieve::Passes(const Track& track) const {
  // Folding a track's names takes longer than reading it.
  const bool needs_facets = !include_.tests.empty() || !exclude_.tests.empty() ||
                            (include_.untagged | exclude_.untagged) != 0;
  return Passes(needs_facets ? FacetsOf(track) : Facets(), include_.Covers(track.source.uri),
                exclude_.Covers(track.source.uri));
}

bool Sieve::Passes(const Facets& track, bool is_under_included, bool is_under_excluded) const {
  const auto holds = [&](const Test& test) { return test.Holds(track); };
  return (include_.prefixes.empty() || is_under_included) && !is_under_excluded &&
         (include_.untagged == 0 || (track.untagged & include_.untagged) != 0) &&
         (track.untagged & exclude_.untagged) == 0 && std::ranges::all_of(include_.tests, holds) &&
         std::ranges::none_of(exclude_.tests, holds);
}

}  // namespace akin
