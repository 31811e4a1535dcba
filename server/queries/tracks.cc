#include "absl/strings/numbers.h"
#include "common/limits.h"
#include "server/library/messages.h"
#include "server/library/text_search.h"
#include "server/queries/queries.h"

namespace akin {
namespace {

using Request = v1::ListTracksRequest;

// One page of ListTracks.
class Page {
 public:
  Page(const Library& library, const CatalogueReader& catalogue, const Request& request)
      : library_(library), catalogue_(catalogue), request_(request) {}

  absl::StatusOr<v1::ListTracksResponse> Fill() {
    AKIN_ASSIGN_OR_RETURN(const int size,
                          ParseCount("the page size", request_.page_size(), 100, kMaxBatchSize));
    if (!Request::Presence_IsValid(request_.presence()))
      return InvalidArgument("there is no presence numbered ", request_.presence());
    // An id, or among the tracks of one file a position.
    int64_t after = 0;
    if (!request_.page_token().empty() && !absl::SimpleAtoi(request_.page_token(), &after)) {
      return InvalidArgument("the page token did not come from this call");
    }
    AKIN_ASSIGN_OR_RETURN(const Filter filter, ParseFilter(request_.filter()));
    AKIN_ASSIGN_OR_RETURN(const TextQuery text, TextQuery::Create(request_.text()));
    if (request_.has_kind()) {
      AKIN_ASSIGN_OR_RETURN(role_, RoleOfDescriptorKind(request_.kind()));
      AKIN_ASSIGN_OR_RETURN(model_, library_.Model(role_));
    }
    if (request_.only_awaiting_reindex() && library_.next_analyser() == nullptr) return response_;

    const Sieve sieve(filter);
    absl::Status failure;
    const auto offer = [&](const Track& track, int64_t position) {
      if (!IsAskedFor(track) || !sieve.Passes(track) || !text.Fits(track)) return true;
      if (bytes_ > kMaxReplyBytes || (response_.tracks_size() == size && !request_.has_source())) {
        response_.set_next_page_token(absl::StrCat(after));
        return false;
      }
      after = position;
      return (failure = Append(track)).ok();
    };
    if (request_.has_source()) {
      AKIN_ASSIGN_OR_RETURN(const SourceName name, ParseSource(request_.source()));
      AKIN_ASSIGN_OR_RETURN(const std::vector<Track> tracks, catalogue_.TracksOf(name));
      for (size_t i = after; i < tracks.size(); ++i) {
        if (!offer(tracks[i], i + 1)) break;
      }
    } else {
      AKIN_RETURN_IF_ERROR(
          catalogue_.ScanTracks(after, [&](const Track& track) { return offer(track, track.id); }));
    }
    AKIN_RETURN_IF_ERROR(failure);
    return std::move(response_);
  }

 private:
  bool IsAskedFor(const Track& track) const {
    if (request_.presence() == (track.is_missing ? Request::NOT_MISSING : Request::ONLY_MISSING))
      return false;
    return !request_.only_awaiting_reindex() || catalogue_.AwaitsReindex(track.id).value_or(true);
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
  return Page(library, *snapshot, request).Fill();
}

}  // namespace akin
