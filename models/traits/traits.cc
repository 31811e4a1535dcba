#include "models/traits/traits.h"

#include <cmath>
#include <complex>
#include <numbers>

namespace akin {
namespace {

constexpr float kBpmPerUnit = 256;
// A key is a point on the circle of fifths, and a step for the mode. The centre is no key.
constexpr float kKeyRadius = 0.1F;
constexpr float kMinorStep = 0.05F;
constexpr float kRadiansPerFifth = std::numbers::pi_v<float> / 6;

Value Rounded(const Attribute& attribute, double number, double steps_per_unit) {
  return Value::OfNumber(attribute, std::round(number * steps_per_unit) / steps_per_unit);
}

}  // namespace

std::vector<float> Traits::ToDescriptor() const {
  const std::complex<float> place =
      key ? std::polar(kKeyRadius, kRadiansPerFifth * key->fifths()) : 0;
  return {energy,
          valence,
          instrumental,
          bpm.value_or(0) / kBpmPerUnit,
          place.real(),
          place.imag(),
          key && key->is_minor ? kMinorStep : 0};
}

std::optional<Traits> Traits::OfDescriptor(std::span<const float> descriptor) {
  if (descriptor.size() != kDimensions) return std::nullopt;
  Traits traits{descriptor[0], descriptor[1], descriptor[2], std::nullopt, std::nullopt};
  if (descriptor[3] > 0) traits.bpm = descriptor[3] * kBpmPerUnit;
  if (const std::complex place(descriptor[4], descriptor[5]); std::abs(place) > kKeyRadius / 2) {
    traits.key = MusicalKey::AtFifths(
        static_cast<int>(std::lround(std::arg(place) / kRadiansPerFifth)), descriptor[6] > 0);
  }
  return traits;
}

void SetTraitAttributes(std::span<const float> descriptor, Attributes& attributes) {
  for (const Attribute* trait :
       {&kEnergy, &kValence, &kInstrumental, &kMood, &kPredictedBpm, &kPredictedKey})
    attributes[*trait] = {};
  const std::optional<Traits> traits = Traits::OfDescriptor(descriptor);
  if (!traits) return;
  attributes[kEnergy] = Rounded(kEnergy, traits->energy, 100);
  attributes[kValence] = Rounded(kValence, traits->valence, 100);
  attributes[kInstrumental] = Rounded(kInstrumental, traits->instrumental, 100);
  const size_t mood =
      (attributes[kEnergy].number >= 0.5 ? 2 : 0) + (attributes[kValence].number >= 0.5 ? 1 : 0);
  attributes[kMood] = Value::OfName(std::string(kMoods.at(mood)));
  attributes[kPredictedBpm] = Rounded(kPredictedBpm, traits->bpm.value_or(0), 10);
  if (traits->key) attributes[kPredictedKey] = Value::OfName(traits->key->Name());
}

}  // namespace akin
