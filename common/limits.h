#pragma once

#include <cstddef>
#include <cstdint>

// The limits and defaults that akin.proto states.

namespace akin {

// Of one message: a piece of 4 MiB with a header at every limit fits, and so does a list of 100,000
// URIs of 150 bytes.
inline constexpr int kMaxRequestBytes = 16 << 20;
// Of an error. It travels percent-encoded in gRPC's metadata, which is limited to 8 KiB.
inline constexpr size_t kMaxErrorBytes = 2000;
inline constexpr int64_t kMaxUploadBytes = int64_t{8} << 30;
inline constexpr double kMaxDurationSeconds = 24 * 3600;
inline constexpr size_t kMaxModelBytes = 512 << 20;
// Longer tags in files are cut to this.
inline constexpr size_t kMaxTagBytes = 1024;
inline constexpr int64_t kMaxBackupBytes = int64_t{256} << 30;
inline constexpr size_t kMaxUriBytes = 16'384;
inline constexpr size_t kMaxOriginBytes = 255;
inline constexpr size_t kMaxStampBytes = 255;
inline constexpr int kMaxEarlierUris = 100;
inline constexpr size_t kMaxLabels = 32;
inline constexpr size_t kMaxLabelNameBytes = 64;
inline constexpr int kMaxCuts = 999;
inline constexpr int kMaxBatchSize = 1000;
inline constexpr int kMaxNeighbours = 1000;
inline constexpr int kMaxSeeds = 100;
inline constexpr int kMaxListedTracks = 100'000;
inline constexpr size_t kMaxScanRulesBytes = 256 << 10;
inline constexpr int kMaxBatchQueries = 100;
inline constexpr int kMaxBatchNeighbours = 10'000;
inline constexpr int kUsualArtistSpacing = 3;
inline constexpr int kMaxArtistSpacing = 100;
inline constexpr int kMaxPathTracks = 100;
// A page or a batch ends here, which leaves room for one more track below the 4 MiB that gRPC
// clients accept by default.
inline constexpr size_t kMaxReplyBytes = (4 << 20) - (256 << 10);

}  // namespace akin
