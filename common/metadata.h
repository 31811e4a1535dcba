#pragma once

// The keys of the gRPC metadata that akin.proto describes.

namespace akin {

inline constexpr char kAuthorizationKey[] = "authorization";
inline constexpr char kBearerPrefix[] = "Bearer ";
inline constexpr char kCatalogueAwayKey[] = "akin-database-away";
inline constexpr char kHatchKey[] = "akin-hatch";
inline constexpr char kLoanKey[] = "akin-loan";
inline constexpr char kRetryAfterKey[] = "grpc-retry-pushback-ms";

}  // namespace akin
