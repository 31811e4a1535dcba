#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/limits.h"
#include "server/library/filters.h"
#include "server/library/messages.h"
#include "server/library/text_search.h"
#include "server/queries/queries.h"

namespace akin {
namespace {

using Request = v1::ListTracksRequest;

// Of a match: minus its score, and then its id. The best is the lowest.
using Rank = std::pair<int64_t, TrackId>;

// What a page token holds.
struct Bookmark {
  // An id, or among the tracks that were named a position.
  int64_t after = 0;
  // The last rank of a first page that held the best matches.
  Rank shown_up_to = {INT64_MIN, 0};

  static absl::StatusOr<Bookmark> Parse(const std::string& token) {
    Bookmark mark;
    const std::vector<std::string> parts = absl::StrSplit(token, ' ', absl::SkipEmpty());
    const std::array numbers = {&mark.after, &mark.shown_up_to.first, &mark.shown_up_to.second};
    for (size_t i = 0; i < parts.size(); ++i) {
      if (i == numbers.size() || !absl::SimpleAtoi(parts[i], numbers.at(i)))
        return InvalidArgument("the page token did not come from this call");
    }
    return mark;
  }
  std::string ToToken() const {
    return absl::StrCat(after, " ", shown_up_to.first, " ", shown_up_to.second);
  }
};

// One page of ListTracks.
class Page {
 public:
  Page(const Library& library, const CatalogueReader& catalogue, const Request& request,
       const Filter& filter, TextQuery text)
      : library_(library),
        catalogue_(catalogue),
        request_(request),
        sieve_(filter),
        text_(std::move(text)) {}

  absl::StatusOr<v1::ListTracksResponse> Fill() {
    AKIN_ASSIGN_OR_RETURN(size_,
                          ParseCount("the page size", request_.page_size(), 100, kMaxBatchSize));
    if (!Request::Presence_IsValid(request_.presence()))
      return InvalidArgument("there is no presence numbered ", request_.presence());
    AKIN_ASSIGN_OR_RETURN(mark_, Bookmark::Parse(request_.page_token()));
    if (request_.has_kind()) {
      AKIN_ASSIGN_OR_RETURN(role_, RoleOfDescriptorKind(request_.kind()));
      AKIN_ASSIGN_OR_RETURN(model_, library_.Model(role_));
    }
    if (request_.only_awaiting_reindex() && library_.next_analyser() == nullptr) return response_;

    if (request_.has_source() || request_.ids_size() + request_.sources_size() > 0) {
      AKIN_RETURN_IF_ERROR(FillWithNamed());
    } else if (request_.best_first() && !text_.empty() && request_.page_token().empty()) {
      AKIN_RETURN_IF_ERROR(FillWithBest());
    } else {
      AKIN_RETURN_IF_ERROR(catalogue_.ScanTracks(
          mark_.after, [&](const Track& track) { return Offer(track, track.id); }));
    }
    AKIN_RETURN_IF_ERROR(failure_);
    return std::move(response_);
  }

 private:
  // 0 for a track that is not asked for.
  int ScoreOf(const Track& track) const {
    if (request_.presence() == (track.is_missing ? Request::NOT_MISSING : Request::ONLY_MISSING) ||
        (request_.only_awaiting_reindex() && !catalogue_.AwaitsReindex(track.id).value_or(true))) {
      return 0;
    }
    return sieve_.Passes(track) ? text_.Score(track) : 0;
  }

  // Whether the page takes more.
  bool Offer(const Track& track, int64_t position) {
    const int score = ScoreOf(track);
    if (score == 0 || Rank(-score, track.id) <= mark_.shown_up_to) return true;
    if (bytes_ > kMaxReplyBytes || static_cast<size_t>(response_.tracks_size()) == size_) {
      response_.set_next_page_token(mark_.ToToken());
      return false;
    }
    mark_.after = position;
    return (failure_ = Append(track)).ok();
  }

  absl::StatusOr<std::vector<Track>> NamedTracks(int number) const {
    if (number < request_.ids_size()) {
      absl::StatusOr<Track> track = catalogue_.GetTrack(request_.ids(number));
      if (absl::IsNotFound(track.status())) return std::vector<Track>();
      AKIN_RETURN_IF_ERROR(track.status());
      return std::vector{*std::move(track)};
    }
    number -= request_.ids_size();
    AKIN_ASSIGN_OR_RETURN(const SourceName name,
                          ParseSource(number < request_.sources_size() ? request_.sources(number)
                                                                       : request_.source()));
    return catalogue_.TracksOf(name);
  }

  absl::Status FillWithNamed() {
    const int count =
        request_.ids_size() + request_.sources_size() + (request_.has_source() ? 1 : 0);
    AKIN_RETURN_IF_ERROR(CheckSize("ids and sources", count, kMaxBatchSize));
    size_ = SIZE_MAX;
    int64_t position = 0;
    for (int number = 0; number < count; ++number) {
      AKIN_ASSIGN_OR_RETURN(const std::vector<Track> tracks, NamedTracks(number));
      for (const Track& track : tracks) {
        if (++position > mark_.after && !Offer(track, position)) return absl::OkStatus();
      }
    }
    return absl::OkStatus();
  }

  absl::Status FillWithBest() {
    // One more than a page tells that there is another.
    std::set<Rank> best;
    AKIN_RETURN_IF_ERROR(catalogue_.ScanTracks(0, [&](const Track& track) {
      if (const int score = ScoreOf(track); score > 0) best.emplace(-score, track.id);
      if (best.size() > size_ + 1) best.erase(std::prev(best.end()));
      return true;
    }));
    for (const Rank& rank : best) {
      AKIN_ASSIGN_OR_RETURN(const Track track, catalogue_.GetTrack(rank.second));
      if (!Offer(track, 0)) break;
      mark_.shown_up_to = rank;
    }
    return absl::OkStatus();
  }

  absl::Status Append(const Track& track) {
    ToMessage(track, *response_.add_tracks());
    bytes_ += response_.tracks().rbegin()->ByteSizeLong();
    if (model_ == nullptr) return absl::OkStatus();
    AKIN_ASSIGN_OR_RETURN(
        const std::vector<float> values,
        OrNoted(library_, track.id, ReadDescriptor(catalogue_, track.id, role_, model_->space)));
    response_.add_descriptors()->mutable_values()->Assign(values.begin(), values.end());
    bytes_ += sizeof(float) * values.size();
    return absl::OkStatus();
  }

  const Library& library_;
  const CatalogueReader& catalogue_;
  const Request& request_;
  const Sieve sieve_;
  const TextQuery text_;
  size_t size_ = 0;
  Bookmark mark_;
  absl::Status failure_;
  Role role_ = Role::kDefault;
  // Null unless descriptors are asked for.
  const ModelSummary* model_ = nullptr;
  v1::ListTracksResponse response_;
  size_t bytes_ = 0;
};

absl::StatusOr<Track> Find(const CatalogueReader& catalogue, const v1::GetTrackRequest& request) {
  if (request.has_text()) return FindByText(catalogue, request.text());
  return request.even_if_missing() ? catalogue.GetTrack(request.id())
                                   : catalogue.GetPresentTrack(request.id());
}

}  // namespace

absl::StatusOr<v1::Track> GetTrack(Library& library, const v1::GetTrackRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const Track track, Find(*snapshot, request));
  v1::Track message;
  ToMessage(track, message);
  return message;
}

absl::StatusOr<v1::ListTracksResponse> ListTracks(Library& library, const Request& request) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const Filter filter, ParseFilter(library, request.filter()));
  AKIN_ASSIGN_OR_RETURN(TextQuery text, TextQuery::Create(request.text()));
  return Page(library, *snapshot, request, filter, std::move(text)).Fill();
}

}  // namespace akin
