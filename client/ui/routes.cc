#include "client/ui/routes.h"

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "client/players/playlist_file.h"
#include "client/ui/page_files.h"
#include "client/ui/send_file.h"
#include "common/http/json_api.h"
#include "common/limits.h"

namespace akin {
namespace {

using Forwarder = absl::StatusOr<std::string> (*)(const Client&, HttpCall&);

// Passes on one call of akin.proto, at the path and in the form that the server's own port has.
template <typename Request>
std::pair<std::string, Forwarder> Forwarded() {
  return {absl::StrCat("/v1/", v1::CallOf<Request>::kName),
          [](const Client& client, HttpCall& call) -> absl::StatusOr<std::string> {
            Request request;
            AKIN_RETURN_IF_ERROR(ReadJsonBody(call, request));
            AKIN_ASSIGN_OR_RETURN(const auto answer, client.server.Call(request));
            return ToJson(answer);
          }};
}

absl::Status Reply(HttpCall& call, const absl::StatusOr<std::string>& json) {
  if (json.ok()) call.Respond(200, kJsonType, *json);
  return json.status();
}

}  // namespace

absl::StatusOr<v1::Track> Routes::TrackWithId(absl::string_view id) const {
  int64_t number = 0;
  if (!absl::SimpleAtoi(id, &number)) return NotFound("there is no such track");
  v1::GetTrackRequest query;
  query.set_id(number);
  return client_.server.Call(query);
}

absl::StatusOr<std::string> Routes::Timeline(absl::string_view id) const {
  AKIN_ASSIGN_OR_RETURN(const v1::Track track, TrackWithId(id));
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, music_.Open(track.uri()));
  v1::ClassifyAudioRequest::Header header;
  header.set_timeline(true);
  if (track.cut_number() != 0) {
    header.mutable_range()->set_start_seconds(track.start_seconds());
    header.mutable_range()->set_end_seconds(track.start_seconds() + track.duration_seconds());
  }
  AKIN_ASSIGN_OR_RETURN(const auto answer, client_.server.Upload(header, PathOfOpenFile(file)));
  return ToJson(answer);
}

absl::StatusOr<std::string> Routes::ClassifyDropped(HttpCall& call) const {
  v1::ClassifyAudioRequest::Header header;
  AKIN_RETURN_IF_ERROR(SetFromQuery(call.query(), header));
  if (call.stated_bytes().value_or(UINT64_MAX) > kMaxUploadBytes)
    return absl::OutOfRangeError("the file is larger than the limit of 8 GiB");
  std::error_code error;
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file,
                        CreateUnlinkedFile(std::filesystem::temp_directory_path(error)));
  for (bool has_more = true; has_more;) {
    AKIN_ASSIGN_OR_RETURN(const std::string piece, call.ReadPiece());
    AKIN_RETURN_IF_ERROR(WriteAll(file.get(), piece));
    has_more = !piece.empty();
  }
  AKIN_ASSIGN_OR_RETURN(const auto answer, client_.server.Upload(header, PathOfOpenFile(file)));
  return ToJson(answer);
}

absl::Status Routes::AnswerGet(HttpCall& call) const {
  absl::string_view rest = call.path();
  if (absl::ConsumePrefix(&rest, "/audio/")) {
    AKIN_ASSIGN_OR_RETURN(const v1::Track track, TrackWithId(rest));
    AKIN_ASSIGN_OR_RETURN(const UniqueFd file, music_.Open(track.uri()));
    return SendFile(call, file, TypeOfFile(DisplayName(track.uri())));
  }
  if (absl::ConsumePrefix(&rest, "/cover/")) {
    AKIN_ASSIGN_OR_RETURN(const v1::Track track, TrackWithId(rest));
    AKIN_ASSIGN_OR_RETURN(const MusicFolders::Cover cover, music_.OpenCover(track.uri()));
    return SendFile(call, cover.file, TypeOfFile(cover.name));
  }
  absl::ConsumePrefix(&rest, "/");
  const auto file = PageFiles().find(rest.empty() ? "index.html" : std::string(rest));
  if (file == PageFiles().end()) return NotFound("there is no such page");
  call.Respond(200, TypeOfFile(file->first), {file->second.data(), file->second.size()});
  return absl::OkStatus();
}

absl::Status Routes::AnswerPost(HttpCall& call) {
  static const std::map<std::string, Forwarder> kQuestions = {
      Forwarded<v1::ClassifyRequest>(), Forwarded<v1::GetInfoRequest>(),
      Forwarded<v1::GetTrackRequest>(), Forwarded<v1::ListTracksRequest>(),
      Forwarded<v1::PathRequest>(),     Forwarded<v1::PlaylistRequest>(),
      Forwarded<v1::SimilarRequest>()};
  absl::string_view rest = call.path();
  if (kQuestions.contains(call.path()))
    return Reply(call, kQuestions.at(call.path())(client_, call));
  if (rest == "/v1/ClassifyAudio") return Reply(call, ClassifyDropped(call));
  if (rest == "/page/map") return Reply(call, map_.Get(client_.server));
  if (absl::ConsumePrefix(&rest, "/page/timeline/")) return Reply(call, Timeline(rest));
  if (rest != "/page/m3u") return NotFound("the page has no such call");
  v1::TrackList list;
  AKIN_RETURN_IF_ERROR(ReadJsonBody(call, list));
  call.Respond(200, "audio/x-mpegurl", ToM3u(list, {}));
  return absl::OkStatus();
}

absl::Status Routes::Answer(HttpCall& call) {
  if (call.method() == "GET") return AnswerGet(call);
  return call.method() == "POST" ? AnswerPost(call) : NotFound("there is no such page");
}

}  // namespace akin
