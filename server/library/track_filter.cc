#include "server/library/track_filter.h"

#include <algorithm>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "common/limits.h"
#include "server/library/messages.h"

namespace akin {
namespace {

using Strings = google::protobuf::RepeatedPtrField<std::string>;
using Tests = std::vector<TrackFilter::Test>;

absl::Status AddNames(const Strings& names, NameKey (*key_of)(const std::string&),
                      NameKey Facets::*field, Tests& tests) {
  AKIN_RETURN_IF_ERROR(CheckSize("names in a filter", names.size(), kMaxBatchSize));
  if (names.empty()) return absl::OkStatus();
  absl::flat_hash_set<NameKey> keys;
  for (const std::string& name : names) keys.insert(key_of(name));
  keys.erase(0);
  tests.emplace_back(
      [keys = std::move(keys), field](const Facets& track) { return keys.contains(track.*field); });
  return absl::OkStatus();
}

absl::Status AddPrefixes(const Strings& prefixes, const CatalogueReader& catalogue, Tests& tests) {
  AKIN_RETURN_IF_ERROR(CheckSize("prefixes in a filter", prefixes.size(), kMaxBatchSize));
  if (prefixes.empty()) return absl::OkStatus();
  std::vector<std::string> sorted(prefixes.begin(), prefixes.end());
  std::ranges::sort(sorted);
  absl::flat_hash_set<int64_t> sources;
  const std::string* covering = nullptr;
  for (const std::string& prefix : sorted) {
    if (covering != nullptr && prefix.starts_with(*covering)) continue;
    covering = &prefix;
    AKIN_ASSIGN_OR_RETURN(const std::vector<int64_t> ids, catalogue.SourceIdsUnder(prefix));
    sources.insert(ids.begin(), ids.end());
  }
  tests.emplace_back([sources = std::move(sources)](const Facets& track) {
    return sources.contains(track.source_id);
  });
  return absl::OkStatus();
}

template <typename Number>
absl::Status AddRange(const v1::Range& range, Number Facets::*field, Tests& tests) {
  if (!range.has_min() && !range.has_max()) return absl::OkStatus();
  // In the precision of the facets, so that a bound copied from a track includes it.
  const float low = range.has_min() ? static_cast<float>(range.min()) : -INFINITY;
  const float high = range.has_max() ? static_cast<float>(range.max()) : INFINITY;
  if (!(low <= high)) return InvalidArgument("a range in a filter ends before it starts");
  tests.emplace_back([=](const Facets& track) {
    return track.*field != 0 && track.*field >= low && track.*field <= high;
  });
  return absl::OkStatus();
}

absl::StatusOr<Tests> TestsOf(const v1::Criteria& criteria, const CatalogueReader& catalogue) {
  Tests tests;
  AKIN_RETURN_IF_ERROR(AddNames(criteria.artists(), KeyOfArtist, &Facets::artist, tests));
  AKIN_RETURN_IF_ERROR(AddNames(criteria.albums(), KeyOfName, &Facets::album, tests));
  AKIN_RETURN_IF_ERROR(AddNames(criteria.genres(), KeyOfName, &Facets::genre, tests));
  AKIN_RETURN_IF_ERROR(
      AddNames(criteria.predicted_genres(), KeyOfName, &Facets::predicted_genre, tests));
  AKIN_RETURN_IF_ERROR(AddPrefixes(criteria.uri_prefixes(), catalogue, tests));
  AKIN_RETURN_IF_ERROR(AddRange(criteria.year(), &Facets::year, tests));
  AKIN_RETURN_IF_ERROR(AddRange(criteria.duration_seconds(), &Facets::duration_seconds, tests));
  return tests;
}

}  // namespace

absl::StatusOr<TrackFilter> TrackFilter::Create(const v1::Filter& message,
                                                const CatalogueReader& catalogue) {
  TrackFilter filter;
  AKIN_ASSIGN_OR_RETURN(filter.required_, TestsOf(message.include(), catalogue));
  AKIN_ASSIGN_OR_RETURN(filter.forbidden_, TestsOf(message.exclude(), catalogue));
  return filter;
}

bool TrackFilter::Passes(const Facets& track) const {
  const auto holds = [&](const Test& test) { return test(track); };
  return std::ranges::all_of(required_, holds) && std::ranges::none_of(forbidden_, holds);
}

}  // namespace akin
