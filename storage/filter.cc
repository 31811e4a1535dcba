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
  bool WithLabels(const auto& fit) const { return track.labels != nullptr && fit(*track.labels); }
  bool WithOrigin(const auto& fits) const { return fits(track.origin); }
  bool WithId(const auto& fits) const { return fits(track.id); }
  bool WithUriHash(const auto& fits) const { return fits(track.uri_hash); }
  bool WithSource(const auto& fits) const { return fits(track.source_id); }
};

}  // namespace

Sieve::LabelTest::LabelTest(const Filter::LabelCondition& condition)
    : range(condition.range), any_value(condition.any_value) {
  if (condition.name != kAnyLabel) slot = ExactKeyOf(condition.name);
  for (const std::string& value : condition.values) values.insert(ExactKeyOf(value));
}

bool Sieve::LabelTest::operator()(std::span<const NamePart> labels) const {
  return std::ranges::any_of(labels, [&](const NamePart& part) {
    if (!slot) return true;
    if (part.slot == *slot) return any_value || values.contains(part.key);
    const auto number = std::bit_cast<double>(part.key);
    return range && part.slot == ~*slot && number >= range->least && number <= range->most;
  });
}

Sieve::ListTest::ListTest(const Filter::Listed& listed)
    : ids(listed.ids.size()), uri_hashes(listed.uris.size()) {
  for (const TrackId id : listed.ids) ids.Add(id);
  for (const std::string& uri : listed.uris) uri_hashes.Add(ExactKeyOf(uri));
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
  for (const std::string& origin : criteria.origins) origins.insert(ExactKeyOf(origin));
  if (criteria.listed) list.emplace(*criteria.listed);
  for (const Filter::LabelCondition& label : criteria.labels) label_tests.emplace_back(label);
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
  const bool needs_facets = include_.NeedsFacets() || exclude_.NeedsFacets();
  return Select(OneTrack{needs_facets ? FacetsOf(track) : Facets()},
                [&](const Side& side) { return side.Covers(track.source.uri); });
}

bool Sieve::Passes(const Facets& track) const { return Select(OneTrack{track}); }

}  // namespace akin
