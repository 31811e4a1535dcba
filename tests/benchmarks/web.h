#pragma once

#include "tests/benchmarks/benchmarks.h"

namespace akin {

// HTTP beside gRPC, and lists of allowed tracks. The server has `--http`, and a large library of
// `size` tracks under `folder`.
void MeasureWeb(Bench& bench, TestServer& server, size_t size, const std::string& folder);

}  // namespace akin
