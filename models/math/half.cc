#include "models/math/half.h"

#include <Eigen/Core>
#include <bit>
#include <cstring>

#include "models/math/kernels.h"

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
  WidenHalves(bytes.data(), values);
  return values;
}

}  // namespace akin
