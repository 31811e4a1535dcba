#include "models/analysis/packing.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/math/half.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kMaxFineDimensions = 512;
constexpr size_t kStepsHeaderBytes = 5;

// A step is a power of two, so that every multiple in the range is a half-precision number.
std::string InSteps(std::span<const float> values) {
  const auto [least, most] = std::ranges::minmax(values);
  float step = 0x1p-24F;
  while (std::round(most / step) - std::round(least / step) > 255) step *= 2;
  const float lowest_steps = std::round(least / step);
  std::string bytes = EncodeHalves(std::array{lowest_steps * step, step});
  const size_t padding = values.size() % 2;
  bytes.append(1 + padding, static_cast<char>(padding));
  for (const float value : values)
    bytes += static_cast<char>(static_cast<uint8_t>(std::round(value / step) - lowest_steps));
  return bytes;
}

bool IsCoarse(std::span<const float> values) {
  return values.size() > kMaxFineDimensions && AllFinite(values);
}

}  // namespace

std::vector<float> RoundDescriptor(std::span<const float> values) {
  std::vector<float> halves = DecodeHalves(EncodeHalves(values));
  return IsCoarse(halves) ? UnpackDescriptor(InSteps(halves)) : halves;
}

std::string PackDescriptor(std::span<const float> values) {
  if (IsCoarse(values)) {
    std::string steps = InSteps(values);
    if (std::ranges::equal(UnpackDescriptor(steps), values)) return steps;
  }
  return EncodeHalves(values);
}

std::vector<float> UnpackDescriptor(absl::string_view bytes) {
  if (bytes.size() % 2 == 0 || bytes.size() <= kStepsHeaderBytes) return DecodeHalves(bytes);
  const std::vector<float> scale = DecodeHalves(bytes.substr(0, kStepsHeaderBytes - 1));
  bytes.remove_prefix(kStepsHeaderBytes + (bytes[kStepsHeaderBytes - 1] == 0 ? 0 : 1));
  std::vector<float> values(bytes.size());
  std::ranges::transform(bytes, values.begin(), [lowest = scale[0], step = scale[1]](char steps) {
    return lowest + step * static_cast<uint8_t>(steps);
  });
  return values;
}

}  // namespace akin
