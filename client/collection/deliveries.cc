#include "client/collection/deliveries.h"

#include "common/json.h"
#include "common/parallel.h"
#include "common/progress_bar.h"

namespace akin {

absl::StatusOr<std::vector<v1::CheckSourcesResponse::Verdict>> CheckDeliveries(
    const Client& client, std::span<const Delivery> deliveries) {
  std::map<std::string, std::vector<size_t>> by_origin;
  for (size_t i = 0; i < deliveries.size(); ++i)
    by_origin[deliveries[i].source.origin()].push_back(i);
  std::vector<v1::CheckSourcesResponse::Verdict> verdicts(deliveries.size());
  const auto check = [&](std::span<const size_t> batch) -> absl::Status {
    v1::CheckSourcesRequest request;
    request.set_origin(deliveries[batch.front()].source.origin());
    for (const size_t i : batch) {
      v1::CheckSourcesRequest::File& file = *request.add_files();
      file.set_uri(deliveries[i].source.uri());
      file.set_stamp(deliveries[i].stamp);
    }
    AKIN_ASSIGN_OR_RETURN(const v1::CheckSourcesResponse response, client.server.Call(request));
    for (int i = 0; i < std::min(response.verdicts_size(), request.files_size()); ++i)
      verdicts[batch[i]] = response.verdicts(i);
    return absl::OkStatus();
  };
  for (const auto& [origin, positions] : by_origin)
    AKIN_RETURN_IF_ERROR(InBatches(positions, check));
  return verdicts;
}

absl::Status Deliver(const Client& client, std::span<const Delivery> deliveries,
                     std::span<const size_t> chosen, const DeliveryOptions& options,
                     const std::function<absl::StatusOr<v1::AddResponse>(size_t)>& send,
                     AddSummary& summary) {
  summary.uploaded += std::ssize(chosen);
  const bool is_quiet = options.upload.is_quiet;
  if (options.dry_run) {
    for (const size_t i : chosen) {
      if (!is_quiet) Remark("would upload " + deliveries[i].name);
    }
    return absl::OkStatus();
  }
  ProgressBar progress("adding", std::ssize(chosen));
  if (is_quiet) progress.Hide();
  absl::Mutex mutex;
  absl::Status outage;
  ThreadPool(options.upload.jobs).ForEach(chosen.size(), [&](size_t turn) {
    if (const absl::MutexLock lock(&mutex); !outage.ok()) return;
    const absl::StatusOr<v1::AddResponse> response = send(chosen[turn]);
    const absl::MutexLock lock(&mutex);
    progress.Advance();
    if (EndsTheRun(response.status())) {
      outage = response.status();
    } else if (!response.ok()) {
      progress.Print(
          absl::StrCat("akin: ", deliveries[chosen[turn]].name, ": ", response.status().message()));
      ++summary.uploads.failed;
    } else {
      ++summary.uploads.files[response->outcome()];
      summary.uploads.analysed_tracks += response->analysed_count();
      if (client.json && !is_quiet) std::ranges::for_each(response->tracks(), PrintJson);
    }
  });
  return outage;
}

}  // namespace akin
