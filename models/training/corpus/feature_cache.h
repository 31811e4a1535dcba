#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "akin/v1/training.pb.h"
#include "models/training/corpus/corpus.h"

namespace akin {

// Changes when the file does.
std::string CacheKeyOf(const std::filesystem::path& file);

// What `compute` gave for this key in an earlier run, or gives now. An empty folder keeps nothing.
absl::StatusOr<v1::CachedFeatures> Cached(
    const std::filesystem::path& folder, const std::string& key,
    const std::function<absl::Status(v1::CachedFeatures&)>& compute);

// For ReadFiles: `keep` runs in the corpus's order, for features that could be had.
absl::StatusOr<ReadFileResult> Keeping(absl::StatusOr<v1::CachedFeatures> features,
                                       std::function<void(const v1::CachedFeatures&)> keep);

}  // namespace akin
