#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_format.h"

namespace akin {

// The bytes that numpy.save writes for an array with these fields.
template <typename Number>
std::string Npy(const std::vector<Number>& values, const std::string& type,
                const std::string& shape, const std::string& is_by_column = "False") {
  const std::string fields = absl::StrFormat("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }",
                                             type, is_by_column, shape);
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + absl::StrFormat("%-117s\n", fields) +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number));
}

}  // namespace akin
