#pragma once

#include <cstdint>
#include <span>

// Vector loops, compiled for several instruction sets and chosen at run time. Spans of one call
// have equal lengths.

// Gives a function with plain loops twins for AVX2 and AVX-512, chosen when the program is loaded.
// Sanitizers are not ready by then, and clang cannot parse the attribute on every kind of function.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#define AKIN_VECTOR_LOOPS \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define AKIN_VECTOR_LOOPS
#endif

namespace akin {

// y += scale x
void AddScaled(std::span<const float> x, float scale, std::span<float> y);
// y += scale x²
void AddSquares(std::span<const float> x, float scale, std::span<float> y);
// y *= x
void MultiplyBy(std::span<const float> x, std::span<float> y);
void Scale(float scale, std::span<float> x);
float Dot(std::span<const float> x, std::span<const float> y);
float Sum(std::span<const float> x);
bool AllFinite(std::span<const float> x);
// Leaves a vector of zeros alone.
void ScaleToUnitLength(std::span<float> x);
// Reads x.size() numbers in IEEE 754 half precision, which need no alignment.
void WidenHalves(const char* halves, std::span<float> x);

// x = 1 / (1 + exp(-x))
void Sigmoid(std::span<float> x);
// y += ln(1 + exp(x))
void AddSoftplus(std::span<const float> x, std::span<float> y);
// x = ln(|x| + floor), for a positive floor.
void LogMagnitude(float floor, std::span<float> x);

}  // namespace akin
