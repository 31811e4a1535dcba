#include "models/training/files/npy.h"

#include <cstring>
#include <regex>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/files.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

constexpr size_t kMaxNpyBytes = size_t{8} << 30;
constexpr size_t kMaxHeaderBytes = 4096;

template <typename Number>
Number NumberAt(const char* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

// The format is that of NumPy's numpy.lib.format, versions 1 to 3.
absl::StatusOr<Matrix> ParseNpy(absl::string_view bytes) {
  if (bytes.size() < 12 || !absl::StartsWith(bytes, "\x93NUMPY")) {
    return InvalidArgument("not a NumPy array; write it with numpy.save");
  }
  const size_t start = bytes[6] == 1 ? 10 + size_t{NumberAt<uint16_t>(&bytes[8])}
                                     : 12 + size_t{NumberAt<uint32_t>(&bytes[8])};
  const std::string header(bytes.substr(0, std::min(start, kMaxHeaderBytes)));
  std::smatch type;
  if (!std::regex_search(header, type, std::regex("'descr': *'<f([248])'"))) {
    return InvalidArgument("the array must hold float16, float32 or float64");
  }
  std::smatch shape;
  size_t rows = 0;
  size_t cols = 0;
  if (!std::regex_search(header, shape, std::regex(R"('shape': *\((\d{1,9}), *(\d{1,9}),? *\))")) ||
      !absl::SimpleAtoi(shape.str(1), &rows) || !absl::SimpleAtoi(shape.str(2), &cols) ||
      rows * cols == 0) {
    return InvalidArgument("the array must have two dimensions, with a vector in each row");
  }
  const size_t width = type.str(1).front() - '0';
  if (bytes.size() != start + rows * cols * width) {
    return InvalidArgument("its size is not that of ", rows, " rows of ", cols, " values");
  }
  const bool is_by_column = std::regex_search(header, std::regex("'fortran_order': *True"));
  Matrix matrix = is_by_column ? Matrix(cols, rows) : Matrix(rows, cols);
  const char* data = &bytes[start];
  if (width == 2) {
    WidenHalves(data, matrix.values());
  } else {
    for (float& value : matrix.values()) {
      value = width == 4 ? NumberAt<float>(data) : static_cast<float>(NumberAt<double>(data));
      data += width;
    }
  }
  if (!AllFinite(matrix.values())) return InvalidArgument("the array holds NaN or infinity");
  return is_by_column ? Transpose(matrix) : std::move(matrix);
}

}  // namespace

absl::StatusOr<Matrix> ReadNpy(const std::filesystem::path& path) {
  AKIN_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxNpyBytes));
  absl::StatusOr<Matrix> matrix = ParseNpy(bytes);
  AKIN_RETURN_IF_ERROR(WithContext(matrix.status(), path.string()));
  return matrix;
}

}  // namespace akin
