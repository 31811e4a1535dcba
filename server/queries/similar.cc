#include "common/limits.h"
#include "common/parallel.h"
#include "server/library/messages.h"
#include "server/queries/queries.h"
#include "server/queries/seeds.h"

namespace akin {
namespace {

constexpr int kBatchThreads = 16;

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
  // Several at once, so that they share passes over the index.
  std::vector<absl::StatusOr<v1::SimilarResponse>> answers(request.queries_size());
  ThreadPool(std::min(request.queries_size(), kBatchThreads))
      .ForEach(answers.size(), [&](size_t i) {
        answers[i] = Similar(library, request.queries(static_cast<int>(i)));
      });
  v1::SimilarBatchResponse response;
  for (absl::StatusOr<v1::SimilarResponse>& answer : answers) {
    if (absl::IsCancelled(answer.status()) || Library::IsOutdated(answer.status()))
      return answer.status();
    v1::SimilarBatchResponse::Result& result = *response.add_results();
    result.set_code(answer.status().raw_code());
    result.set_message(std::string(answer.status().message()));
    if (answer.ok()) *result.mutable_response() = *std::move(answer);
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
  AKIN_ASSIGN_OR_RETURN(const Role role, ParseKind(header.kind()));
  AKIN_RETURN_IF_ERROR(ParseSource(header.source()).status());
  AKIN_ASSIGN_OR_RETURN(const TimeRange range, ParseRange(header.range()));
  AKIN_ASSIGN_OR_RETURN(const Heard heard, Listen(library.analyser(), upload, range));
  const ModelSummary& model = library.analyser().models().at(role);
  const std::vector<float>& values = heard.analysis.descriptors.at(role);
  v1::Description description;
  description.set_model_id(model.id);
  description.mutable_values()->Assign(values.begin(), values.end());
  description.set_metric(model.space.metric() == Metric::kL1 ? "l1" : "cosine");
  description.set_recording(heard.recording);
  description.set_fingerprint(heard.analysis.fingerprint.bytes());
  description.set_artist(heard.info.tags.artist);
  *description.mutable_source() = header.source();
  *description.mutable_range() = header.range();
  return description;
}

}  // namespace akin
