#include "storage/facets.h"

#include <xxhash.h>

#include <bit>

#include "absl/strings/numbers.h"
#include "common/names.h"
#include "storage/records.h"

namespace akin {
namespace {

NameKey KeyOfComparable(const std::string& name) { return name.empty() ? 0 : ExactKeyOf(name); }

// Adds nothing for one plain name, and the key 0 for nobody.
void AddParts(const Attribute& attribute, const Value& value, NameKey whole,
              std::vector<NamePart>& parts) {
  const std::vector<std::string> names = value.Names();
  for (const std::string& name : names) {
    const NameKey key = attribute.matching == Attribute::kAsArtist
                            ? KeyOfComparable(LeadArtist(name))
                            : KeyOf(attribute, name);
    if (key != whole || names.size() > 1) parts.push_back({Facets::SlotOf(attribute), key});
  }
}

NameParts Shared(std::vector<NamePart> parts) {
  return parts.empty() ? nullptr : std::make_shared<decltype(parts)>(std::move(parts));
}

NameParts PartsOfLabels(const TrackLabels& labels) {
  std::vector<NamePart> parts;
  for (const auto& [name, whole] : labels) {
    const size_t slot = ExactKeyOf(name);
    std::vector<std::string> values = LabelValues(whole);
    if (values.empty()) values.push_back(whole);
    for (const std::string& value : values) {
      parts.push_back({slot, ExactKeyOf(value)});
      if (double number = 0; absl::SimpleAtod(value, &number))
        parts.push_back({~slot, std::bit_cast<NameKey>(number)});
    }
  }
  return Shared(std::move(parts));
}

bool IsUntagged(const Track& track, const Attribute& tag) {
  const Attribute* stand_in = tag.stand_in();
  const bool counts_stand_in = stand_in != nullptr && stand_in->source == Attribute::kTag;
  return !(counts_stand_in ? track[tag] : track.Tagged(tag)).is_known();
}

}  // namespace

NameKey ExactKeyOf(const std::string& text) { return XXH3_64bits(text.data(), text.size()); }

NameKey KeyOf(const Attribute& attribute, const std::string& name) {
  if (name.empty() || attribute.type == Attribute::kKey) return KeyOfComparable(name);
  return KeyOfComparable(attribute.matching == Attribute::kAsArtist ? ComparableArtist(name)
                                                                    : ComparableName(name));
}

NameKeys Facets::Each(const Attribute& attribute) const {
  NameKeys keys;
  bool has_parts = false;
  for (size_t i = 0; parts != nullptr && i < parts->size(); ++i) {
    const auto [slot, key] = (*parts)[i];
    has_parts |= slot == SlotOf(attribute);
    if (slot == SlotOf(attribute) && key != 0) keys.push_back(key);
  }
  if (!has_parts && name(attribute) != 0) keys.push_back(name(attribute));
  return keys;
}

NameKey Facets::album() const {
  if (name(kAlbum) == 0) return 0;
  const NameKeys artists = Each(name(kAlbumArtist) != 0 ? kAlbumArtist : kArtist);
  return name(kAlbum) + (artists.empty() ? 0 : 3 * artists.front());
}

Facets FacetsOf(const Track& track) {
  Facets facets{.id = track.id,
                .source_id = track.source_id,
                .recording = track.recording,
                .uri_hash = ExactKeyOf(track.source.uri),
                .labels = PartsOfLabels(track.labels),
                .origin = ExactKeyOf(track.source.origin)};
  std::vector<NamePart> parts;
  for (const Attribute& attribute : kAttributes) {
    if (attribute.source == Attribute::kTag && IsUntagged(track, attribute))
      facets.untagged |= 1U << attribute.index();
    if (attribute.matching == Attribute::kNoFilter) continue;
    const Value& value = track[attribute];
    if (attribute.is_number()) {
      facets.numbers[Facets::SlotOf(attribute)] = static_cast<float>(value.number.value_or(NAN));
    } else {
      const NameKey whole = facets.names[Facets::SlotOf(attribute)] = KeyOf(attribute, value.text);
      if (attribute.type == Attribute::kNames) AddParts(attribute, value, whole, parts);
    }
  }
  facets.parts = Shared(std::move(parts));
  return facets;
}

}  // namespace akin
