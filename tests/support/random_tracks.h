#pragma once

#include "absl/strings/str_cat.h"
#include "models/math/random.h"
#include "storage/filter.h"

namespace akin {

template <typename Item, size_t kCount>
Item AnyOf(const Item (&items)[kCount], Random& random) {
  return items[random.Below(kCount)];
}

inline std::string RandomName(Random& random) {
  return AnyOf<const char*>({"", "Björk", "Jay-Z", "The Kinks", "kinks; björk", "Jay feat. Kinks",
                             "!!!", "U2", "東京 事変"},
                            random);
}

// Its source has its id.
inline Track RandomTrack(TrackId id, Random& random) {
  Track track;
  track.id = track.source_id = id;
  track.source.uri = absl::StrCat("file:///", id % 3, "/", id, ".mp3");
  track.recording = random.Next();
  for (const Attribute* name : {&kTitle, &kArtist, &kGenre, &kPredictedGenre})
    track.own[*name] = Value::OfTag(*name, RandomName(random));
  // More than one byte can number.
  track.own[kAlbum] = Value::OfName(absl::StrCat("Vol. ", random.Below(400)));
  if (random.Chance(0.8)) track.own[kYear].number = 1950 + random.Below(70);
  track.source.origin = id % 4 == 0 ? "nas" : "";
  if (random.Chance(0.5))
    track.labels["region"] = AnyOf<const char*>({"de", "fr", "de; fr"}, random);
  if (random.Chance(0.5)) track.labels["plays"] = absl::StrCat(random.Below(500));
  return track;
}

// Made ready for such tracks with ids up to 100,000.
inline Sieve RandomSieve(Random& random) {
  Filter filter;
  for (Filter::Criteria* side : {&filter.include, &filter.exclude}) {
    if (random.Chance(0.3))
      side->conditions.push_back({&kArtist, {RandomName(random), RandomName(random)}});
    if (random.Chance(0.2))
      side->conditions.push_back(
          {&kGenre, {RandomName(random)}, {}, random.Chance(0.5) ? &kPredictedGenre : nullptr});
    if (random.Chance(0.1))
      side->conditions.push_back({&kAlbum, {absl::StrCat("vol ", random.Below(400))}});
    if (random.Chance(0.3))
      side->conditions.push_back({&kYear, {}, {{1960, random.Between(1960, 2020)}}});
    if (random.Chance(0.1)) side->untagged = {&kTitle, &kYear};
    if (random.Chance(0.1)) side->origins = {"nas"};
    if (random.Chance(0.1)) side->labels.push_back({"region", {"de"}});
    if (random.Chance(0.1)) side->labels.push_back({"plays", {}, Filter::Bounds{100, 400}});
    if (random.Chance(0.1)) {
      Filter::Listed& listed = side->listed.emplace();
      for (TrackId id = 1; id < 3000; id += 5) {
        listed.ids.push_back(id);
        listed.uris.push_back(absl::StrCat("file:///", (id + 1) % 3, "/", id + 1, ".mp3"));
      }
    }
    if (random.Chance(0.2)) side->uri_prefixes = {"file:///1/"};
  }
  static const auto under = [] {
    auto sources = std::make_shared<SourceSet>();
    for (int64_t id = 1; id <= 100'000; id += 3) sources->Add(id);
    return sources;
  }();
  Sieve sieve(filter);
  sieve.FindSources([](const auto& /*prefixes*/) { return under; }).IgnoreError();
  return sieve;
}

}  // namespace akin
