#include <cmath>

#include "common/text.h"
#include "models/distance/vote.h"
#include "server/library/messages.h"
#include "server/library/named_sources.h"
#include "server/queries/audition.h"
#include "server/queries/descriptions.h"
#include "server/queries/queries.h"

namespace akin {
namespace {

constexpr double kMomentSeconds = 10;

absl::Status Vote(Library& library, const v1::ClassifyOptions& options, const v1::Seed& seed,
                  v1::Classification& answer) {
  AKIN_ASSIGN_OR_RETURN(const size_t k, ParseCount("k", options.k(), 10, kMaxVoters));
  v1::SimilarRequest query;
  *query.add_seeds() = seed;
  query.set_kind(options.kind());
  *query.mutable_filter() = options.filter();
  AKIN_ASSIGN_OR_RETURN(const SeededSearch search, SeededSearch::Create(library, query));
  Audition heard(search, {});
  std::vector<Found> voters;
  for (bool exhausted = false; voters.size() < k && !exhausted;) {
    AKIN_ASSIGN_OR_RETURN(std::vector<Found> nearest,
                          search.Nearest(2 * k, [&](const Facets& track) {
                            return track.name(kGenre) != 0 && !heard.WasOffered(track.recording);
                          }));
    exhausted = nearest.size() < 2 * k;
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, search.library().Read());
    for (Found& found : nearest) {
      if (voters.size() == k) break;
      AKIN_ASSIGN_OR_RETURN(const bool is_new, heard.Offer(*snapshot, found));
      if (is_new && !found.track[kGenre].Names().empty()) voters.push_back(std::move(found));
    }
  }
  if (voters.empty()) {
    return FailedPrecondition("no other track in the library has a genre tag to vote with");
  }
  std::vector<NameKey> genres;
  genres.reserve(voters.size());
  const auto first_genre = [](const Found& voter) { return voter.track[kGenre].Names().front(); };
  for (const Found& voter : voters) genres.push_back(KeyOf(kGenre, first_genre(voter)));
  for (const Tally& tally : CountVotes<NameKey>(genres)) {
    v1::GenreScore& genre = *answer.add_genres();
    genre.set_name(ToValidUtf8(first_genre(voters[tally.first_voter])));
    genre.set_votes(static_cast<int>(tally.votes));
    genre.set_probability(static_cast<double>(tally.votes) / voters.size());
  }
  answer.set_unsure(answer.genres(0).probability() <= 0.5);
  answer.set_music_probability(1);
  return absl::OkStatus();
}

// `message` is a Classification or a Moment.
template <typename Message>
void SetGenres(const GenrePrediction& prediction, Message& message) {
  for (const GenreGuess& guess : prediction.genres) {
    v1::GenreScore& genre = *message.add_genres();
    genre.set_name(guess.name);
    genre.set_probability(guess.probability);
    genre.set_votes(guess.votes);
  }
  message.set_unsure(prediction.IsUnsure());
}

absl::Status AskModel(const Analyser& analyser, const Upload& upload,
                      const v1::ClassifyAudioRequest::Header& header, v1::Classification& answer) {
  AKIN_ASSIGN_OR_RETURN(const TimeRange range, ParseRange(header.range()));
  Heard heard;
  const auto choose = [&](const SourceInfo& info) -> absl::StatusOr<std::vector<TimeRange>> {
    AKIN_RETURN_IF_ERROR(CheckStart(range, info));
    heard.info = info;
    heard.recording = RecordingKey(info.audio_hash, range);
    std::vector<TimeRange> stretches = {range};
    const double start = range.start_seconds;
    const double end = std::min(range.end_seconds, info.duration_seconds);
    // A remainder of under half a window joins the last one.
    const int64_t count =
        header.timeline() ? std::max(1LL, std::llround((end - start) / kMomentSeconds)) : 0;
    for (int64_t i = 0; i < count; ++i) {
      v1::Moment& moment = *answer.add_timeline();
      moment.set_start_seconds(start + i * kMomentSeconds);
      moment.set_end_seconds(i + 1 < count ? start + (i + 1) * kMomentSeconds : end);
      stretches.push_back({moment.start_seconds(), moment.end_seconds()});
    }
    return stretches;
  };
  const auto hear = [&](size_t index, const absl::StatusOr<Sounds>& sound) -> absl::Status {
    if (index > 0) {
      SetGenres(sound.ok() ? analyser.PredictGenre(*sound) : GenrePrediction(),
                *answer.mutable_timeline(static_cast<int>(index - 1)));
      return absl::OkStatus();
    }
    AKIN_RETURN_IF_ERROR(sound.status());
    if (header.describe()) {
      AKIN_ASSIGN_OR_RETURN(heard.analysis, analyser.Analyse(*sound));
    } else {
      heard.analysis.genre = analyser.PredictGenre(*sound);
    }
    SetGenres(heard.analysis.genre, answer);
    answer.set_music_probability(heard.analysis.genre.music_probability);
    for (const auto& [role, descriptor] : heard.analysis.descriptors)
      *answer.add_descriptions() =
          DescriptionOf(analyser, heard, role, header.source(), header.range());
    return absl::OkStatus();
  };
  return upload({choose, hear, analyser.excerptings(), header.describe()});
}

absl::StatusOr<bool> UsesModel(const Library& library, const v1::ClassifyOptions& options) {
  if (!v1::ClassifyOptions::Method_IsValid(options.method())) {
    return InvalidArgument("there is no method numbered ", options.method());
  }
  if (options.method() != v1::ClassifyOptions::MODEL) return false;
  AKIN_RETURN_IF_ERROR(library.CheckPredictsGenres());
  return true;
}

}  // namespace

absl::StatusOr<v1::Classification> Classify(Library& library, const v1::ClassifyRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const bool uses_model, UsesModel(library, request.options()));
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const Track track, request.has_source()
                                               ? TrackOfSource(*snapshot, request.source())
                                               : snapshot->GetPresentTrack(request.track_id()));
  v1::Classification answer;
  answer.set_uri(ToValidUtf8(track.source.uri));
  if (uses_model) {
    AKIN_ASSIGN_OR_RETURN(const GenrePrediction prediction,
                          snapshot->GetPrediction(track.id, Stage::kCurrent));
    if (prediction.genres.empty()) return NeedsAnalysis(track.id);
    SetGenres(prediction, answer);
    answer.set_music_probability(prediction.music_probability);
    return answer;
  }
  v1::Seed seed;
  seed.set_track_id(track.id);
  AKIN_RETURN_IF_ERROR(Vote(library, request.options(), seed, answer));
  return answer;
}

absl::StatusOr<v1::Classification> ClassifyAudio(Library& library,
                                                 const v1::ClassifyAudioRequest::Header& header,
                                                 const Upload& upload) {
  v1::Classification answer;
  answer.set_uri(header.source().uri());
  AKIN_ASSIGN_OR_RETURN(const bool uses_model, UsesModel(library, header.options()));
  if (uses_model) {
    AKIN_RETURN_IF_ERROR(AskModel(library.analyser(), upload, header, answer));
    return answer;
  }
  if (header.timeline()) return InvalidArgument("only the model gives a timeline, not k-NN");
  if (header.describe()) return InvalidArgument("only the model gives descriptions, not k-NN");
  v1::DescribeRequest::Header describe;
  describe.set_kind(header.options().kind());
  *describe.mutable_source() = header.source();
  *describe.mutable_range() = header.range();
  v1::Seed seed;
  AKIN_ASSIGN_OR_RETURN(*seed.mutable_description(), Describe(library, describe, upload));
  AKIN_RETURN_IF_ERROR(Vote(library, header.options(), seed, answer));
  return answer;
}

}  // namespace akin
