#include "models/training/corpus/feature_cache.h"

#include "models/training/files/sealed_files.h"

namespace akin {

namespace fs = std::filesystem;

std::string CacheKeyOf(const fs::path& file) {
  std::error_code error;
  return absl::StrCat(file.string(), " ", fs::file_size(file, error), " ",
                      fs::last_write_time(file, error).time_since_epoch().count());
}

absl::StatusOr<v1::CachedFeatures> Cached(
    const fs::path& folder, const std::string& key,
    const std::function<absl::Status(v1::CachedFeatures&)>& compute) {
  const fs::path path = folder / (Digest(AKIN_VERSION " " + key) + ".features");
  v1::CachedFeatures features;
  if (!folder.empty() && ReadSealed(path, features).ok()) return features;
  AKIN_RETURN_IF_ERROR(compute(features));
  // A full disk is reported by the store; here it would pass for a fault of this file.
  if (!folder.empty()) WriteSealed(path, features).IgnoreError();
  return features;
}

absl::StatusOr<ReadFileResult> Keeping(absl::StatusOr<v1::CachedFeatures> features,
                                       std::function<void(const v1::CachedFeatures&)> keep) {
  AKIN_RETURN_IF_ERROR(features.status());
  const auto shared = std::make_shared<const v1::CachedFeatures>(*std::move(features));
  return ReadFileResult{shared->audio_hash(), shared->seconds(),
                        [shared, keep = std::move(keep)] { keep(*shared); }, shared->fingerprint()};
}

}  // namespace akin
