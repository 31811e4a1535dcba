#include "server/messages.h"
#include "server/operations.h"
#include "server/request_limits.h"
#include "server/seeds.h"

namespace akin {

absl::StatusOr<v1::SimilarResponse> Similar(Library& library, const v1::SimilarRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const size_t k, ParseCount("k", request.k(), 10, kMaxNeighbours));
  AKIN_ASSIGN_OR_RETURN(
      const SeededSearch search,
      SeededSearch::Create(library, request.kind(), request.seeds(), request.filter()));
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

absl::StatusOr<v1::SimilarResponse> SimilarToAudio(Library& library,
                                                   const v1::SimilarToAudioRequest::Header& header,
                                                   const Upload& upload) {
  v1::DescribeRequest::Header describe;
  describe.set_kind(header.query().kind());
  *describe.mutable_source() = header.source();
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
  AKIN_ASSIGN_OR_RETURN(const Heard heard, Listen(library.analyser(), upload));
  const ModelSummary& model = library.analyser().models().at(role);
  const std::vector<float>& values = heard.analysis.descriptors.at(role);
  v1::Description description;
  description.set_model_id(model.id);
  description.mutable_values()->Assign(values.begin(), values.end());
  description.set_metric(model.space.metric() == Metric::kL1 ? "l1" : "cosine");
  description.set_recording(heard.recording);
  description.set_artist(heard.info.tags.artist);
  *description.mutable_source() = header.source();
  return description;
}

}  // namespace akin
