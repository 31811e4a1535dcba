#include "models/math/half.h"

#include <Eigen/Core>
#include <bit>
#include <cstring>

namespace akin {

static_assert(std::endian::native == std::endian::little);

std::string EncodeHalves(std::span<const float> values) {
  std::string bytes(2 * values.size(), '\0');
  for (size_t i = 0; i < values.size(); ++i) {
    const auto bits = Eigen::numext::bit_cast<uint16_t>(Eigen::half(values[i]));
    std::memcpy(&bytes[2 * i], &bits, 2);
  }
  return bytes;
}

std::vector<float> DecodeHalves(absl::string_view bytes) {
  std::vector<float> values(bytes.size() / 2);
  for (size_t i = 0; i < values.size(); ++i) {
    uint16_t bits = 0;
    std::memcpy(&bits, &bytes[2 * i], 2);
    values[i] = Eigen::numext::bit_cast<Eigen::half>(bits);
  }
  return values;
}

}  // namespace akin
