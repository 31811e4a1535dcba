#pragma once

#include <functional>

#include "client/collection/uploads.h"

// Adds files that are listed with names of their own, and not found by a scan.

namespace akin {

struct DeliveryOptions {
  UploadOptions upload;
  Resend resend = Resend::kNone;
  bool dry_run = false;
};

struct Delivery {
  // For messages.
  std::string name;
  v1::Source source;
  std::string stamp;
};

// What the library has of each, in the same order.
absl::StatusOr<std::vector<v1::CheckSourcesResponse::Verdict>> CheckDeliveries(
    const Client& client, std::span<const Delivery> deliveries);

// Calls `send` for the positions in `chosen`, on several threads and with a progress bar. It counts
// the outcomes, names each failure, and fails only as UploadAll does.
absl::Status Deliver(const Client& client, std::span<const Delivery> deliveries,
                     std::span<const size_t> chosen, const DeliveryOptions& options,
                     const std::function<absl::StatusOr<v1::AddResponse>(size_t)>& send,
                     AddSummary& summary);

}  // namespace akin
