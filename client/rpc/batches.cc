#include "client/rpc/batches.h"

#include "common/limits.h"

namespace akin {
namespace {

// With one more query, both stay within what a call and its reply may hold.
constexpr size_t kQueryBytesPerCall = 1 << 20;
constexpr int kNeighboursPerCall = 4000;

absl::StatusOr<v1::SimilarResponse> AnswerOf(const Client& client, const v1::SimilarRequest& query,
                                             const v1::SimilarBatchResponse::Result& result) {
  const absl::Status status(static_cast<absl::StatusCode>(result.code()), result.message());
  // The batch's reply had no room for it.
  if (absl::IsResourceExhausted(status)) return client.server.Call(query);
  AKIN_RETURN_IF_ERROR(status);
  return result.response();
}

}  // namespace

absl::Status AskEach(
    const Client& client, int count,
    const std::function<absl::StatusOr<v1::SimilarRequest>(int)>& query_of,
    const std::function<void(int, const absl::StatusOr<v1::SimilarResponse>&)>& take) {
  for (int first = 0, end = 0; first < count; first = end) {
    v1::SimilarBatchRequest request;
    std::vector<absl::Status> faults;
    size_t bytes = 0;
    int neighbours = 0;
    while (end < count && end - first < kMaxBatchQueries && bytes < kQueryBytesPerCall &&
           neighbours < kNeighboursPerCall) {
      absl::StatusOr<v1::SimilarRequest> query = query_of(end++);
      faults.push_back(query.status());
      const auto& added = *request.add_queries() = std::move(query).value_or(v1::SimilarRequest());
      bytes += added.ByteSizeLong();
      neighbours += added.k();
    }
    AKIN_ASSIGN_OR_RETURN(const v1::SimilarBatchResponse response, client.server.Call(request));
    for (int i = 0; i < std::min(response.results_size(), request.queries_size()); ++i) {
      take(first + i,
           faults[i].ok() ? AnswerOf(client, request.queries(i), response.results(i)) : faults[i]);
    }
  }
  return absl::OkStatus();
}

}  // namespace akin
