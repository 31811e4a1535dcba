#include "server/library/filters.h"

#include "absl/strings/str_join.h"
#include "common/musical_key.h"
#include "common/text.h"
#include "server/library/messages.h"

namespace akin {
namespace {

absl::Status CheckMeansSomething(const Attribute& attribute, std::string& name) {
  if (attribute.type == Attribute::kKey) {
    AKIN_ASSIGN_OR_RETURN(const Value key, Value::Parse(attribute, name));
    name = key.text;
  } else if (&attribute == &kMood && std::ranges::count(kMoods, FoldName(name)) == 0) {
    return InvalidArgument(
        "the mood \"", CleanText(name, 100), "\" is none of ",
        absl::StrJoin(std::vector<std::string>(kMoods.begin(), kMoods.end()), ", "));
  }
  return absl::OkStatus();
}

absl::StatusOr<Filter::Bounds> ParseBounds(const v1::Range& range) {
  Filter::Bounds bounds;
  if (range.has_min()) bounds.least = range.min();
  if (range.has_max()) bounds.most = range.max();
  if (bounds.least <= bounds.most) return bounds;
  return InvalidArgument("a range in a filter ends before it starts");
}

absl::StatusOr<Filter::LabelCondition> ParseLabelTest(const v1::LabelTest& message) {
  AKIN_RETURN_IF_ERROR(CheckSize("values of a label", message.values_size(), kMaxBatchSize));
  Filter::LabelCondition test{.name = message.name(), .any_value = message.any_value()};
  for (const std::string& several : message.values())
    std::ranges::move(LabelValues(several), std::back_inserter(test.values));
  if (message.has_range()) {
    AKIN_ASSIGN_OR_RETURN(test.range, ParseBounds(message.range()));
  }
  if (test.name == kAnyLabel && test.any_value) return test;
  AKIN_ASSIGN_OR_RETURN(test.name, ParseLabelName(test.name));
  return test;
}

// The criteria that go by what the caller has named.
absl::Status ParseOwnNames(const v1::Criteria& message, Filter::Criteria& criteria) {
  AKIN_RETURN_IF_ERROR(CheckSize("origins in a filter", message.origins_size(), kMaxBatchSize));
  criteria.origins.assign(message.origins().begin(), message.origins().end());
  AKIN_RETURN_IF_ERROR(CheckSize("labels in a filter", message.labels_size(), kMaxLabels));
  for (const v1::LabelTest& test : message.labels()) {
    AKIN_ASSIGN_OR_RETURN(criteria.labels.emplace_back(), ParseLabelTest(test));
  }
  if (!message.has_listed()) return absl::OkStatus();
  const v1::TrackSet& set = message.listed();
  AKIN_RETURN_IF_ERROR(
      CheckSize("ids and URIs in a filter", set.ids_size() + set.uris_size(), kMaxListedTracks));
  criteria.listed = {{set.ids().begin(), set.ids().end()}, {set.uris().begin(), set.uris().end()}};
  return absl::OkStatus();
}

absl::Status ParseCondition(const v1::Criteria& message, const Attribute& attribute,
                            Filter::Criteria& criteria) {
  const auto& reflection = *v1::Criteria::GetReflection();
  const auto* field = v1::Criteria::descriptor()->FindFieldByName(attribute.criterion);
  Filter::Condition condition{&attribute};
  if (attribute.is_number()) {
    const auto& range = static_cast<const v1::Range&>(reflection.GetMessage(message, field));
    if (!range.has_min() && !range.has_max()) return absl::OkStatus();
    AKIN_ASSIGN_OR_RETURN(const Filter::Bounds bounds, ParseBounds(range));
    condition.ranges.push_back(bounds);
    if (attribute.most == 1 && bounds.least > 1)
      return InvalidArgument(attribute.name, " goes from 0 to 1");
  } else {
    const int count = reflection.FieldSize(message, field);
    AKIN_RETURN_IF_ERROR(CheckSize("names in a filter", count, kMaxBatchSize));
    if (count == 0) return absl::OkStatus();
    for (int i = 0; i < count; ++i) {
      AKIN_RETURN_IF_ERROR(CheckMeansSomething(
          attribute,
          condition.names.emplace_back(reflection.GetRepeatedString(message, field, i))));
    }
  }
  criteria.conditions.push_back(std::move(condition));
  return absl::OkStatus();
}

absl::StatusOr<Filter::Criteria> ParseCriteria(const v1::Criteria& message) {
  AKIN_RETURN_IF_ERROR(
      CheckSize("prefixes in a filter", message.uri_prefixes_size(), kMaxBatchSize));
  AKIN_RETURN_IF_ERROR(CheckSize("tags in a filter", message.untagged_size(), kMaxBatchSize));
  Filter::Criteria criteria{{}, {message.uri_prefixes().begin(), message.uri_prefixes().end()}};
  for (const Attribute& attribute : kAttributes) {
    if (attribute.matching != Attribute::kNoFilter)
      AKIN_RETURN_IF_ERROR(ParseCondition(message, attribute, criteria));
  }
  for (const std::string& name : message.untagged()) {
    AKIN_ASSIGN_OR_RETURN(const Attribute* tag, FindAttribute(name));
    if (tag->source != Attribute::kTag) return InvalidArgument(tag->name, " is not a tag");
    criteria.untagged.push_back(tag);
  }
  AKIN_RETURN_IF_ERROR(ParseOwnNames(message, criteria));
  return criteria;
}

absl::Status AddSeedConditions(const Library& library, const v1::Filter& message,
                               std::span<const Track> seeds, Filter::Criteria& criteria) {
  const v1::Criteria& only = message.include();
  const v1::Criteria& never = message.exclude();
  if (message.half_or_double() && !message.has_seed_bpm_percent() && !only.has_bpm() &&
      !never.has_bpm())
    return InvalidArgument("half or double needs a tempo to filter by");
  const bool by_seed_key = message.seed_key() || (message.compatible_keys() &&
                                                  only.keys().empty() && never.keys().empty());
  if (!message.has_seed_bpm_percent() && !by_seed_key) return absl::OkStatus();
  if (seeds.empty())
    return InvalidArgument("this question has no seed to take a tempo or key from");
  const double share = message.seed_bpm_percent() / 100;
  if (!(share >= 0 && share <= 1)) return InvalidArgument("the percentage must be from 0 to 100");
  AKIN_RETURN_IF_ERROR(CheckHasTraits(library));
  Filter::Condition tempo{&kBpm};
  Filter::Condition key{&kMusicalKey};
  for (const Track& seed : seeds) {
    if (const std::optional<double>& bpm = seed[kBpm].number)
      tempo.ranges.push_back({*bpm * (1 - share), *bpm * (1 + share)});
    if (seed[kMusicalKey].is_known()) key.names.push_back(seed[kMusicalKey].text);
  }
  if (message.has_seed_bpm_percent()) {
    if (tempo.ranges.empty())
      return FailedPrecondition("the seed has no steady beat, and no tempo tag");
    criteria.conditions.push_back(std::move(tempo));
  }
  if (by_seed_key) {
    if (key.names.empty()) return FailedPrecondition("the seed has no clear key, and no key tag");
    criteria.conditions.push_back(std::move(key));
  }
  return absl::OkStatus();
}

void Widen(const v1::Filter& message, Filter::Condition& condition) {
  if (condition.attribute == &kGenre && message.genre_or_predicted())
    condition.or_else = &kPredictedGenre;
  if (condition.attribute == &kBpm && message.half_or_double()) {
    for (const auto& [least, most] : std::vector(condition.ranges)) {
      for (const double factor : {0.5, 2.0})
        condition.ranges.push_back({factor * least, factor * most});
    }
  }
  if (condition.attribute == &kMusicalKey && message.compatible_keys()) {
    for (const std::string& name : std::exchange(condition.names, {})) {
      const std::optional<MusicalKey> key = MusicalKey::Parse(name);
      if (!key) continue;
      for (const MusicalKey& other : key->Compatible()) condition.names.push_back(other.Name());
    }
  }
}

}  // namespace

absl::StatusOr<Filter> ParseFilter(const Library& library, const v1::Filter& message,
                                   std::span<const Track> seeds) {
  Filter filter;
  AKIN_ASSIGN_OR_RETURN(filter.include, ParseCriteria(message.include()));
  AKIN_ASSIGN_OR_RETURN(filter.exclude, ParseCriteria(message.exclude()));
  AKIN_RETURN_IF_ERROR(AddSeedConditions(library, message, seeds, filter.include));
  for (Filter::Criteria* criteria : {&filter.include, &filter.exclude}) {
    for (Filter::Condition& condition : criteria->conditions) {
      if (std::ranges::count(kTraitAttributes, condition.attribute) > 0)
        AKIN_RETURN_IF_ERROR(CheckHasTraits(library));
      Widen(message, condition);
    }
  }
  return filter;
}

absl::Status CheckHasTraits(const Library& library) {
  return WithContext(library.Model(Role::kTraits).status(),
                     "tempo, key and mood are not known yet");
}

}  // namespace akin
