#include "storage/facets.h"

#include <xxhash.h>

#include "common/text.h"
#include "storage/records.h"

namespace akin {

NameKey KeyOf(const Attribute& attribute, const std::string& name) {
  const std::string folded =
      attribute.matching == Attribute::kAsArtist ? FoldArtist(name) : FoldName(name);
  return folded.empty() ? 0 : XXH3_64bits(folded.data(), folded.size());
}

Facets FacetsOf(const Track& track) {
  Facets facets{.id = track.id,
                .source_id = track.source_id,
                .recording = track.recording,
                .uri_hash = XXH3_64bits(track.source.uri.data(), track.source.uri.size())};
  for (const Attribute& attribute : kAttributes) {
    if (attribute.matching == Attribute::kNoFilter) continue;
    const Value& value = track[attribute];
    if (attribute.is_number()) {
      facets.numbers[Facets::SlotOf(attribute)] = static_cast<float>(value.number.value_or(NAN));
    } else {
      facets.names[Facets::SlotOf(attribute)] = KeyOf(attribute, value.text);
    }
  }
  return facets;
}

}  // namespace akin
