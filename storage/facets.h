#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "common/attributes.h"

namespace akin {

// Positive, and never used again once its track is forgotten.
using TrackId = int64_t;

// Stands for a name in comparisons: equal for names that the attribute matches, 0 for an empty one.
using NameKey = uint64_t;
NameKey KeyOf(const Attribute& attribute, const std::string& name);
using NameKeys = absl::InlinedVector<NameKey, 2>;

// Where each attribute that can be filtered by stands among the names or the numbers of Facets.
struct FacetSlots {
  std::array<size_t, kAttributes.size()> of{};
  size_t name_count = 0;
  size_t number_count = 0;
};
inline constexpr FacetSlots kFacetSlots = [] {
  FacetSlots slots;
  for (const Attribute& attribute : kAttributes) {
    if (attribute.matching != Attribute::kNoFilter)
      slots.of[attribute.index()] =
          (attribute.is_number() ? slots.number_count : slots.name_count)++;
  }
  return slots;
}();

// Of a text that is compared exactly.
NameKey ExactKeyOf(const std::string& text);

// One of the names in the text at a slot. Of a label, the slot is the exact key of its name and the
// key that of a value; or else they are the complement of that slot, and the bits of a double.
struct NamePart {
  size_t slot;
  NameKey key;
};
// Null for none.
using NameParts = std::shared_ptr<const std::vector<NamePart>>;

// What a search needs to know of a track to choose or pass over it, small enough to keep in memory.
struct Facets {
  TrackId id = 0;
  int64_t source_id = 0;
  uint64_t recording = 0;
  // Orders copies of one recording the same way whichever was added first.
  uint64_t uri_hash = 0;
  // Of the whole text.
  std::array<NameKey, kFacetSlots.name_count> names{};
  // NaN when unknown.
  std::array<float, kFacetSlots.number_count> numbers{};
  // A bit for the index of each tag that neither its file nor an edit gives it.
  uint32_t untagged = 0;
  // The names in those texts that are not simply one. Null for most tracks.
  NameParts parts = nullptr;
  NameParts labels = nullptr;
  NameKey origin = 0;

  static constexpr size_t SlotOf(const Attribute& attribute) {
    return kFacetSlots.of[attribute.index()];
  }
  NameKey name(const Attribute& attribute) const { return names[SlotOf(attribute)]; }
  float number(const Attribute& attribute) const { return numbers[SlotOf(attribute)]; }
  // Of the names in it. For an artist, those whom it counts for: see LeadArtist.
  NameKeys Each(const Attribute& attribute) const;
  // Equal for the tracks of one album: its name, with its album artist or else its first artist. 0
  // for a track without one.
  NameKey album() const;
};
static_assert(kAttributes.size() <= 32);

}  // namespace akin
