#pragma once

#include "common/parallel.h"
#include "models/embedding/encoder.h"
#include "models/training/embedding/material.h"

namespace akin {

// Makes `encoder` the teacher of all the material, so that learning something else does not make it
// forget.
void TeachBy(const Encoder& encoder, ThreadPool& pool, Material& material);

// Brings the teacher's vectors, in place, to the scale that the objective expects, and gives that
// scaling; it is empty without a teacher. The last `probability_count` values become their square
// roots first, and then weigh half as much as the others together.
absl::StatusOr<Standardiser> ScaleTeacher(size_t probability_count, Material& material);

}  // namespace akin
