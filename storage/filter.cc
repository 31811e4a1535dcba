#include "storage/filter.h"

#include <algorithm>

namespace akin {

bool Sieve::Test::Holds(const Facets& track) const {
  return is_number ? track.numbers[slot] >= least && track.numbers[slot] <= most
                   : names.contains(track.names[slot]);
}

Sieve::Side::Side(const Filter::Criteria& criteria) {
  for (const Filter::Condition& condition : criteria.conditions) {
    const Attribute& attribute = *condition.attribute;
    // In the precision of the facets, so that a bound copied from a track includes it.
    Test test{Facets::SlotOf(attribute),
              attribute.is_number(),
              {},
              static_cast<float>(condition.least),
              static_cast<float>(condition.most)};
    for (const std::string& name : condition.names) test.names.insert(KeyOf(attribute, name));
    test.names.erase(0);
    tests.push_back(std::move(test));
  }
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
  const bool needs_facets = !include_.tests.empty() || !exclude_.tests.empty();
  return Passes(needs_facets ? FacetsOf(track) : Facets(), include_.Covers(track.source.uri),
                exclude_.Covers(track.source.uri));
}

bool Sieve::Passes(const Facets& track, bool is_under_included, bool is_under_excluded) const {
  const auto holds = [&](const Test& test) { return test.Holds(track); };
  return (include_.prefixes.empty() || is_under_included) && !is_under_excluded &&
         std::ranges::all_of(include_.tests, holds) && std::ranges::none_of(exclude_.tests, holds);
}

}  // namespace akin
