#include "models/distance/vote.h"
#include "server/messages.h"
#include "server/operations.h"
#include "server/seeds.h"

namespace akin {
namespace {

absl::Status Vote(Library& library, const v1::ClassifyOptions& options, const SeedMessages& seeds,
                  v1::Classification& answer) {
  AKIN_ASSIGN_OR_RETURN(const size_t k, ParseCount("k", options.k(), 10, kMaxVoters));
  AKIN_ASSIGN_OR_RETURN(const SeededSearch search,
                        SeededSearch::Create(library, options.kind(), seeds, options.filter()));
  const uint64_t own_recording = search.seeds().front().probe.recording;
  AKIN_ASSIGN_OR_RETURN(const std::vector<Found> voters,
                        search.Nearest(k, [&](const Facets& track) {
                          return track.genre != 0 && track.recording != own_recording;
                        }));
  if (voters.empty()) {
    return FailedPrecondition("no other track in the library has a genre tag to vote with");
  }
  std::vector<NameKey> genres;
  genres.reserve(voters.size());
  for (const Found& voter : voters) genres.push_back(voter.match.track.genre);
  for (const Tally& tally : CountVotes<NameKey>(genres)) {
    v1::GenreScore& genre = *answer.add_genres();
    genre.set_name(voters[tally.first_voter].track.tags.genre);
    genre.set_votes(static_cast<int>(tally.votes));
    genre.set_probability(static_cast<double>(tally.votes) / voters.size());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Classification> Classify(Library& library, const v1::ClassifyRequest& request) {
  v1::Classification answer;
  {
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
    AKIN_ASSIGN_OR_RETURN(const Track track, snapshot->GetTrack(request.track_id()));
    answer.set_uri(track.source.uri);
  }
  SeedMessages seeds;
  seeds.Add()->set_track_id(request.track_id());
  AKIN_RETURN_IF_ERROR(Vote(library, request.options(), seeds, answer));
  return answer;
}

absl::StatusOr<v1::Classification> ClassifyAudio(Library& library,
                                                 const v1::ClassifyAudioRequest::Header& header,
                                                 const Upload& upload) {
  v1::Classification answer;
  answer.set_uri(header.source().uri());
  v1::DescribeRequest::Header describe;
  describe.set_kind(header.options().kind());
  *describe.mutable_source() = header.source();
  SeedMessages seeds;
  AKIN_ASSIGN_OR_RETURN(*seeds.Add()->mutable_description(), Describe(library, describe, upload));
  AKIN_RETURN_IF_ERROR(Vote(library, header.options(), seeds, answer));
  return answer;
}

}  // namespace akin
