#pragma once

#include <array>
#include <span>
#include <vector>

namespace akin {

// A place in the square from 0 to 1 for each of some unit vectors, given back to back, such that
// near vectors get near places. Up to 1,500 of them are laid out by t-SNE (van der Maaten and
// Hinton, 2008), and each of the others among its nearest of those, so the time is linear. The same
// input gives the same places.
std::vector<std::array<float, 2>> LayOutMap(std::span<const float> vectors, size_t dimensions);

}  // namespace akin
