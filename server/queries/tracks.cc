#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/limits.h"
#include "models/math/random.h"
#include "server/library/filters.h"
#include "server/library/messages.h"
#include "server/library/named_sources.h"
#include "server/library/text_search.h"
#include "server/queries/queries.h"
#include "storage/search/descriptor_index.h"
#include "storage/search/tag_index.h"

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
    if (request_.for_inner_product()) {
      if (model_ == nullptr || !model_->space.HasInnerProductForm())
        return FailedPrecondition("only the default descriptor has a form for inner products");
      AKIN_ASSIGN_OR_RETURN(hubs_, library_.Index(role_));
    }
    if (request_.only_awaiting_reindex() && library_.next_analyser() == nullptr) return response_;

    if (request_.has_source() || request_.ids_size() + request_.sources_size() > 0) {
      AKIN_RETURN_IF_ERROR(FillWithNamed());
    } else if (request_.best_first() && !text_.empty() && request_.page_token().empty()) {
      AKIN_RETURN_IF_ERROR(FillWithBest());
    } else if (text_.empty() && sieve_.PassesAll() && request_.one_in() <= 1 &&
               request_.presence() != Request::ONLY_MISSING) {
      AKIN_RETURN_IF_ERROR(catalogue_.ScanTracks(
          mark_.after, [&](const Track& track) { return Offer(track, track.id); }));
    } else {
      AKIN_RETURN_IF_ERROR(
          Find(mark_.after, [&](const TagIndex::Hit& hit) { return Offer(hit.id, hit.id); }));
    }
    AKIN_RETURN_IF_ERROR(failure_);
    return std::move(response_);
  }

 private:
  bool IsAskedFor(TrackId id, bool is_missing) const {
    return request_.presence() != (is_missing ? Request::NOT_MISSING : Request::ONLY_MISSING) &&
           (request_.one_in() <= 1 || Random(id).Below(request_.one_in()) == 0) &&
           (!request_.only_awaiting_reindex() || catalogue_.AwaitsReindex(id).value_or(true));
  }

  // 0 for a track that is not asked for.
  int ScoreOf(const Track& track) const {
    if (!IsAskedFor(track.id, track.is_missing) || !sieve_.Passes(track)) return 0;
    return text_.empty() ? 1 : text_.Score(SearchTextOf(track));
  }

  // What the index finds may be a moment older or newer than the reader's tracks.
  absl::Status Find(TrackId after, const std::function<bool(const TagIndex::Hit&)>& visit) {
    AKIN_ASSIGN_OR_RETURN(const auto index, library_.Tags());
    AKIN_RETURN_IF_ERROR(library_.FindSources(sieve_));
    index->Find(text_, sieve_, after, [&](const TagIndex::Hit& hit) {
      return !IsAskedFor(hit.id, hit.is_missing) || visit(hit);
    });
    return absl::OkStatus();
  }

  bool Offer(TrackId id, int64_t position) {
    const absl::StatusOr<Track> track = catalogue_.GetTrack(id);
    if (track.ok()) return Offer(*track, position);
    if (absl::IsDataLoss(track.status())) {
      library_.damage_log().NoteTrack(id);
    } else if (!absl::IsNotFound(track.status())) {
      failure_ = track.status();
    }
    return failure_.ok();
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
    AKIN_RETURN_IF_ERROR(Find(0, [&](const TagIndex::Hit& hit) {
      if (const Rank rank(-hit.score, hit.id); best.size() <= size_ || rank < *best.rbegin())
        best.insert(rank);
      if (best.size() > size_ + 1) best.erase(std::prev(best.end()));
      return true;
    }));
    const bool has_more = best.size() > size_;
    for (const Rank& rank : best) {
      if (!Offer(rank.second, 0)) break;
      mark_.shown_up_to = rank;
    }
    if (has_more) response_.set_next_page_token(mark_.ToToken());
    return absl::OkStatus();
  }

  absl::Status Append(const Track& track) {
    ToMessage(track, *response_.add_tracks());
    bytes_ += response_.tracks().rbegin()->ByteSizeLong();
    if (model_ == nullptr) return absl::OkStatus();
    AKIN_ASSIGN_OR_RETURN(
        const std::vector<float> values,
        OrNoted(library_, track.id, ReadDescriptor(catalogue_, track.id, role_, model_->space)));
    auto& given = *response_.add_descriptors()->mutable_values();
    given.Assign(values.begin(), values.end());
    if (hubs_ != nullptr && !values.empty()) {
      given.Add(model_->space.InnerProductValue(values,
                                                hubs_->RefinedSpreadOf({values, track.recording})));
    }
    bytes_ += sizeof(float) * values.size();
    return absl::OkStatus();
  }

  const Library& library_;
  const CatalogueReader& catalogue_;
  const Request& request_;
  Sieve sieve_;
  const TextQuery text_;
  size_t size_ = 0;
  Bookmark mark_;
  absl::Status failure_;
  Role role_ = Role::kDefault;
  // Null unless descriptors are asked for.
  const ModelSummary* model_ = nullptr;
  // Null unless they are for inner products.
  std::shared_ptr<const DescriptorIndex> hubs_;
  v1::ListTracksResponse response_;
  size_t bytes_ = 0;
};

absl::StatusOr<Track> TrackOf(const Library& library, const v1::GetTrackRequest& request) {
  if (request.has_text()) return FindByText(library, request.text());
  if (!request.has_source() && !request.has_id())
    return InvalidArgument("name the track by `id`, `source.uri` or `text`");
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  if (request.has_source())
    return TrackOfSource(*snapshot, request.source(), request.even_if_missing());
  return request.even_if_missing() ? snapshot->GetTrack(request.id())
                                   : snapshot->GetPresentTrack(request.id());
}

}  // namespace

absl::StatusOr<v1::Track> GetTrack(Library& library, const v1::GetTrackRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const Track track, TrackOf(library, request));
  v1::Track message;
  ToMessage(track, message);
  return message;
}

absl::StatusOr<v1::ListTracksResponse> ListTracks(Library& library, const Request& request) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const Filter filter, ParseFilter(library, request.filter()));
  AKIN_ASSIGN_OR_RETURN(TextQuery text, ParseTextQuery(request.text()));
  return Page(library, *snapshot, request, filter, std::move(text)).Fill();
}

}  // namespace akin
