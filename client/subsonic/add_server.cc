#include "client/subsonic/add_server.h"

#include <set>

#include "client/collection/lookup.h"
#include "client/collection/presence.h"
#include "client/subsonic/links.h"
#include "client/subsonic/same_files.h"
#include "common/text.h"

namespace akin {
namespace {

class ServerScan {
 public:
  ServerScan(const Client& client, const SubsonicApi& api, const DeliveryOptions& options,
             AddSummary& summary)
      : client_(client), api_(api), options_(options), summary_(summary), links_(client, site_) {
    as_server_.origin = site_.name();
  }

  absl::Status Run() {
    AKIN_ASSIGN_OR_RETURN(songs_, ListSongs(api_));
    v1::ListTracksRequest listing;
    listing.set_presence(v1::ListTracksRequest::ALL);
    site_.RequireLink(*listing.mutable_filter()->mutable_include());
    AKIN_ASSIGN_OR_RETURN(known_, ListAll(client_, listing));
    AKIN_RETURN_IF_ERROR(AskForUnlisted());
    if (songs_.empty()) Remark(site_.origin() + " lists no songs");
    for (const SubsonicSong& song : songs_) {
      v1::Source source;
      source.set_origin(site_.name());
      source.set_uri("subsonic:" + song.digest);
      current_uris_.insert(source.uri());
      deliveries_.push_back({song.name(), std::move(source), song.digest});
    }
    AKIN_RETURN_IF_ERROR(FindTracksOfDigests());
    AKIN_ASSIGN_OR_RETURN(std::vector<size_t> to_fetch, LinkUnchanged());
    AKIN_RETURN_IF_ERROR(LinkSameFiles(to_fetch));
    if (!options_.dry_run) AKIN_RETURN_IF_ERROR(links_.Store());
    AKIN_RETURN_IF_ERROR(Deliver(client_, deliveries_, to_fetch, options_,
                                 std::bind_front(&ServerScan::Fetch, this), summary_));
    // The tracks of a song that could not be fetched anew stay as they are.
    for (const size_t i : to_fetch) {
      if (is_fetched_[i] == 0) ids_in_doubt_.insert(songs_[i].id);
    }
    return DropTheRest();
  }

 private:
  bool IsFetched(const v1::Track& track) const { return track.origin() == site_.name(); }

  // A listing can come back short, so only getSong tells that a song is gone.
  absl::Status AskForUnlisted() {
    SetDigests(songs_);
    std::set<std::string> ids;
    std::set<std::string> digests;
    for (const SubsonicSong& song : songs_) {
      ids.insert(song.id);
      digests.insert(song.digest);
    }
    const auto is_listed = [&](const std::string& digest) { return digests.contains(digest); };
    for (const v1::Track& track : known_) {
      if ((IsFetched(track) && track.missing()) ||
          std::ranges::all_of(IdsInLabel(track, site_.digest_label()), is_listed))
        continue;
      for (const std::string& id : IdsInLabel(track, site_.name())) {
        if (!ids.insert(id).second) continue;
        absl::StatusOr<SubsonicSong> song = GetSong(api_, id);
        if (IsOutage(song.status())) return song.status();
        if (song.ok()) {
          if (song->id == id || ids.insert(song->id).second) songs_.push_back(*std::move(song));
        } else if (!absl::IsNotFound(song.status())) {
          Remark(absl::StrCat("akin: song ", id, ": ", song.status().message()));
          ++summary_.uploads.failed;
          ids_in_doubt_.insert(id);
        }
      }
    }
    SetDigests(songs_);
    is_fetched_.resize(songs_.size());
    return absl::OkStatus();
  }

  // A fetched track gives way to the same file, once the library has that from disk.
  absl::Status FindTracksOfDigests() {
    for (const v1::Track& track : known_) {
      for (const std::string& digest : IdsInLabel(track, site_.digest_label()))
        by_digest_[digest].push_back(&track);
    }
    const auto is_fetched = [&](const v1::Track* track) { return IsFetched(*track); };
    std::vector<const SubsonicSong*> fetched;
    for (const SubsonicSong& song : songs_) {
      const auto& tracks = by_digest_[song.digest];
      if (!tracks.empty() && std::ranges::all_of(tracks, is_fetched)) fetched.push_back(&song);
    }
    AKIN_ASSIGN_OR_RETURN(files_of_fetched_, FindSameFiles(client_, fetched));
    for (size_t i = 0; i < fetched.size(); ++i) {
      for (const v1::Track& track : files_of_fetched_[i])
        by_digest_[fetched[i]->digest].push_back(&track);
    }
    for (auto& [digest, tracks] : by_digest_) {
      if (!std::ranges::all_of(tracks, is_fetched)) std::erase_if(tracks, is_fetched);
    }
    return absl::OkStatus();
  }

  // Gives the positions of the other songs.
  absl::StatusOr<std::vector<size_t>> LinkUnchanged() {
    AKIN_ASSIGN_OR_RETURN(const auto verdicts, CheckDeliveries(client_, deliveries_));
    std::vector<size_t> others;
    std::vector<Sighting> returned;
    for (size_t i = 0; i < songs_.size(); ++i) {
      const std::vector<const v1::Track*>& tracks = by_digest_[songs_[i].digest];
      const v1::CheckSourcesResponse::Verdict& verdict = verdicts[i];
      const bool is_stored = !tracks.empty() && options_.resend != Resend::kAll &&
                             (verdict.is_current() || verdict.may_return());
      if (is_stored || (!tracks.empty() && !IsFetched(*tracks.front()))) {
        for (const v1::Track* track : tracks) links_.Link(*track, songs_[i]);
        if (verdict.may_return() && IsFetched(*tracks.front()))
          returned.push_back({deliveries_[i].source.uri(), deliveries_[i].stamp});
        ++summary_.unchanged;
      } else if (!verdict.failure().empty() && options_.resend == Resend::kNone) {
        if (!options_.upload.is_quiet)
          Remark(songs_[i].name() + ": refused earlier: " + verdict.failure());
      } else {
        others.push_back(i);
      }
    }
    if (options_.dry_run) return others;
    AKIN_ASSIGN_OR_RETURN(const int64_t count,
                          Mark(as_server_, v1::MarkSourcesRequest::RETURNED, returned));
    summary_.returned += count;
    return others;
  }

  absl::Status LinkSameFiles(std::vector<size_t>& positions) {
    std::vector<const SubsonicSong*> fresh;
    for (const size_t i : positions) {
      if (by_digest_[songs_[i].digest].empty()) fresh.push_back(&songs_[i]);
    }
    AKIN_ASSIGN_OR_RETURN(const auto same, FindSameFiles(client_, fresh));
    std::set<const SubsonicSong*> linked;
    for (size_t i = 0; i < fresh.size(); ++i) {
      for (const v1::Track& track : same[i]) links_.Link(track, *fresh[i]);
      if (!same[i].empty()) linked.insert(fresh[i]);
    }
    summary_.linked += std::ssize(linked);
    std::erase_if(positions, [&](size_t i) { return linked.contains(&songs_[i]); });
    return absl::OkStatus();
  }

  absl::StatusOr<v1::AddResponse> Fetch(size_t position) {
    const SubsonicSong& song = songs_[position];
    AKIN_ASSIGN_OR_RETURN(const UniqueFd file, api_.Fetch(song.id, song.size_bytes));
    v1::AddRequest::Header header;
    *header.mutable_source() = deliveries_[position].source;
    header.set_stamp(song.digest);
    *header.mutable_own_tags() = song.tags;
    const TrackLabels labels = links_.LabelsFor(std::array{&song});
    header.mutable_labels()->insert(labels.begin(), labels.end());
    header.set_unless_known(true);
    header.set_ask_about_moves(true);
    AKIN_ASSIGN_OR_RETURN(v1::AddResponse response,
                          client_.server.Upload(header, PathOfOpenFile(file)));
    if (response.outcome() == v1::AddResponse::UNDECIDED) {
      // Its earlier version, unless that is another song's which is still there.
      for (const std::string& uri : response.same_audio_uris()) {
        if (!current_uris_.contains(uri)) header.add_moved_from(uri);
      }
      header.set_ask_about_moves(false);
      AKIN_ASSIGN_OR_RETURN(response, client_.server.Upload(header, PathOfOpenFile(file)));
      if (response.outcome() == v1::AddResponse::MOVED)
        response.set_outcome(v1::AddResponse::UPDATED);
    }
    for (const v1::Track& track : response.tracks()) links_.Link(track, song);
    AKIN_RETURN_IF_ERROR(links_.Store());
    is_fetched_[position] = 1;
    return response;
  }

  absl::Status DropTheRest() {
    const auto is_in_doubt = [&](const std::string& id) { return ids_in_doubt_.contains(id); };
    std::vector<Sighting> gone;
    for (const v1::Track& track : known_) {
      if (links_.IsLinked(track.id()) ||
          std::ranges::any_of(IdsInLabel(track, site_.name()), is_in_doubt))
        continue;
      if (!IsFetched(track)) {
        links_.Unlink(track);
      } else if (!track.missing()) {
        gone.push_back({track.uri(), ""});
        if (!options_.upload.is_quiet)
          Remark((options_.dry_run ? "would go missing: " : "missing: ") + track.title());
      }
    }
    summary_.uploads.gone_missing += std::ssize(gone);
    if (options_.dry_run) return absl::OkStatus();
    AKIN_RETURN_IF_ERROR(links_.Store());
    return Mark(as_server_, v1::MarkSourcesRequest::MISSING, gone).status();
  }

  const Client& client_;
  const SubsonicApi& api_;
  const SubsonicSite& site_ = api_.site();
  const DeliveryOptions& options_;
  AddSummary& summary_;
  // With the origin of the fetched tracks.
  Client as_server_ = client_;
  SongLinks links_;

  // The tracks that were linked before this run.
  std::vector<v1::Track> known_;
  std::vector<std::vector<v1::Track>> files_of_fetched_;
  std::map<std::string, std::vector<const v1::Track*>> by_digest_;
  // These three are in the same order. Threads write the last.
  std::vector<SubsonicSong> songs_;
  std::vector<Delivery> deliveries_;
  std::vector<uint8_t> is_fetched_;
  std::set<std::string> current_uris_;
  std::set<std::string> ids_in_doubt_;
};

}  // namespace

absl::Status AddServer(const Client& client, const SubsonicApi& api, const DeliveryOptions& options,
                       AddSummary& summary) {
  return ServerScan(client, api, options, summary).Run();
}

}  // namespace akin
