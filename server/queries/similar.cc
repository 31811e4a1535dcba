#include <semaphore>

#include "common/limits.h"
#include "common/parallel.h"
#include "server/library/messages.h"
#include "server/queries/descriptions.h"
#include "server/queries/queries.h"
#include "server/queries/seeded_search.h"

namespace akin {
namespace {

// Threads that answer a batch beside its caller, so that its queries share passes over the index.
// All batches draw on these few.
class SpareThreads {
 public:
  explicit SpareThreads(int wanted) {
    while (count_ < wanted && Free().try_acquire()) ++count_;
  }
  SpareThreads(const SpareThreads&) = delete;
  ~SpareThreads() { Free().release(count_); }

  int count() const { return count_; }

 private:
  static std::counting_semaphore<>& Free() {
    static std::counting_semaphore<> free(15);
    return free;
  }

  int count_ = 0;
};

}  // namespace

absl::StatusOr<v1::SimilarResponse> Similar(Library& library, const v1::SimilarRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const size_t k, ParseCount("k", request.k(), 10, kMaxNeighbours));
  AKIN_ASSIGN_OR_RETURN(const SeededSearch search, SeededSearch::Create(library, request));
  AKIN_ASSIGN_OR_RETURN(const std::vector<Found> nearest,
                        search.Nearest(k, [](const Facets& /*track*/) { return true; }));
  v1::SimilarResponse response;
  for (const Found& found : nearest) {
    v1::Neighbour& neighbour = *response.add_neighbours();
    ToMessage(found.track, *neighbour.mutable_track());
    neighbour.set_distance(ScoreToDistance(found.match.score));
    neighbour.set_similarity(found.match.similarity);
  }
  return response;
}

absl::StatusOr<v1::SimilarBatchResponse> SimilarBatch(Library& library,
                                                      const v1::SimilarBatchRequest& request) {
  AKIN_RETURN_IF_ERROR(CheckSize("queries", request.queries_size(), kMaxBatchQueries));
  int neighbours = 0;
  for (const v1::SimilarRequest& query : request.queries())
    neighbours += std::clamp(query.k(), 0, kMaxNeighbours);
  AKIN_RETURN_IF_ERROR(CheckSize("neighbours", neighbours, kMaxBatchNeighbours));
  const SpareThreads spare(request.queries_size() - 1);
  std::vector<absl::StatusOr<v1::SimilarResponse>> answers(request.queries_size());
  ThreadPool(1 + spare.count()).ForEach(answers.size(), [&](size_t i) {
    answers[i] = Similar(library, request.queries(static_cast<int>(i)));
  });
  v1::SimilarBatchResponse response;
  size_t bytes = 0;
  for (absl::StatusOr<v1::SimilarResponse>& answer : answers) {
    if (absl::IsCancelled(answer.status()) || Library::IsOutdated(answer.status()))
      return answer.status();
    if (answer.ok() && bytes + answer->ByteSizeLong() > kMaxReplyBytes) {
      answer = absl::ResourceExhaustedError("the reply has no room for this answer; ask it alone");
    }
    v1::SimilarBatchResponse::Result& result = *response.add_results();
    result.set_code(answer.status().raw_code());
    result.set_message(std::string(answer.status().message()));
    if (answer.ok()) *result.mutable_response() = *std::move(answer);
    bytes += result.ByteSizeLong();
  }
  return response;
}

absl::StatusOr<v1::SimilarResponse> SimilarToAudio(Library& library,
                                                   const v1::SimilarToAudioRequest::Header& header,
                                                   const Upload& upload) {
  v1::DescribeRequest::Header describe;
  describe.set_kind(header.query().kind());
  *describe.mutable_source() = header.source();
  *describe.mutable_range() = header.range();
  v1::SimilarRequest request = header.query();
  AKIN_ASSIGN_OR_RETURN(*request.add_seeds()->mutable_description(),
                        Describe(library, describe, upload));
  return Similar(library, request);
}

absl::StatusOr<v1::Description> Describe(Library& library,
                                         const v1::DescribeRequest::Header& header,
                                         const Upload& upload) {
  AKIN_ASSIGN_OR_RETURN(const Role role, RoleOfDescriptorKind(header.kind()));
  AKIN_RETURN_IF_ERROR(ParseSource(header.source()).status());
  AKIN_ASSIGN_OR_RETURN(const TimeRange range, ParseRange(header.range()));
  AKIN_RETURN_IF_ERROR(library.Model(role).status());
  AKIN_ASSIGN_OR_RETURN(const Heard heard, Listen(library.analyser(), upload, range));
  return DescriptionOf(library.analyser(), heard, role, header.source(), header.range());
}

}  // namespace akin
