#include "client/ui/routes.h"

#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include "absl/strings/numbers.h"
#include "client/players/playlist_file.h"
#include "client/rpc/json.h"
#include "client/ui/library_map.h"
#include "client/ui/page_files.h"
#include "common/http.h"
#include "common/role.h"

namespace akin {
namespace {

namespace fs = std::filesystem;
using httplib::Request;
using httplib::Response;

// With the charset, the library does not compress it, which on loopback only takes time.
constexpr char kJson[] = "application/json; charset=utf-8";
constexpr size_t kPieceBytes = 256 << 10;

std::string TypeOf(const fs::path& name) {
  static const std::map<std::string, std::string> kTypes = {
      {".aac", "audio/aac"},      {".css", "text/css"},
      {".flac", "audio/flac"},    {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript"}, {".m4a", "audio/mp4"},
      {".mp3", "audio/mpeg"},     {".oga", "audio/ogg"},
      {".ogg", "audio/ogg"},      {".opus", "audio/ogg"},
      {".svg", "image/svg+xml"},  {".wav", "audio/wav"}};
  const auto type = kTypes.find(FoldName(name.extension().string()));
  return type == kTypes.end() ? "application/octet-stream" : type->second;
}

void Fail(const absl::Status& status, Response& response) {
  response.status = absl::IsNotFound(status)           ? 404
                    : absl::IsPermissionDenied(status) ? 403
                    : IsOutage(status)                 ? 502
                                                       : 400;
  response.set_content(ToValidUtf8(status.message()), "text/plain; charset=utf-8");
}

void Reply(const absl::StatusOr<std::string>& body, Response& response, const char* type = kJson) {
  body.ok() ? response.set_content(*body, type) : Fail(body.status(), response);
}

template <typename Message>
absl::StatusOr<Message> Parse(const Request& request) {
  Message message;
  if (google::protobuf::util::JsonStringToMessage(request.body, &message).ok()) return message;
  return InvalidArgument("the page sent a malformed request");
}

// Passes on one call of akin.proto, as proto3 JSON.
template <typename Message>
void Forward(httplib::Server& http, const std::string& call, const Client& client) {
  const auto ask = [&client](const Request& request) -> absl::StatusOr<std::string> {
    AKIN_ASSIGN_OR_RETURN(const Message message, Parse<Message>(request));
    AKIN_ASSIGN_OR_RETURN(const auto answer, client.server.Call(message));
    return ToJson(answer);
  };
  http.Post("/api/" + call,
            [ask](const Request& request, Response& response) { Reply(ask(request), response); });
}

// Of the track whose id is in the path.
absl::StatusOr<std::pair<v1::Track, UniqueFd>> OpenTrack(const Request& request,
                                                         const Client& client,
                                                         const MusicFolders& music) {
  int64_t id = 0;
  if (!absl::SimpleAtoi(request.matches[1].str(), &id)) return NotFound("there is no such track");
  v1::GetTrackRequest query;
  query.set_id(id);
  AKIN_ASSIGN_OR_RETURN(v1::Track track, client.server.Call(query));
  AKIN_ASSIGN_OR_RETURN(UniqueFd file, music.Open(track.uri()));
  return std::pair(std::move(track), std::move(file));
}

absl::Status SendAudio(const Request& request, Response& response, const Client& client,
                       const MusicFolders& music) {
  const httplib::Ranges ranges = std::exchange(RangesOf(request), {});
  AKIN_ASSIGN_OR_RETURN(auto opened, OpenTrack(request, client, music));
  const auto file = std::make_shared<UniqueFd>(std::move(opened.second));
  const off_t size = lseek(file->get(), 0, SEEK_END);
  if (size <= 0) return NotFound("this track's file is empty");
  // Several ranges get the whole file, as HTTP allows. A missing bound is negative.
  if (ranges.size() == 1) {
    const auto [first, last] = ranges.front();
    const off_t begin = first >= 0 ? first : std::max<off_t>(size - last, 0);
    if (begin >= size) {
      response.status = 416;
      response.set_header("Content-Range", absl::StrCat("bytes */", size));
      return absl::OkStatus();
    }
    RangesOf(request) = {
        {begin, first < 0 || last < 0 ? size - 1 : std::min<off_t>(last, size - 1)}};
  }
  response.set_header("Accept-Ranges", "bytes");
  response.set_content_provider(size, TypeOf(DisplayName(opened.first.uri())),
                                [file](size_t offset, size_t length, httplib::DataSink& sink) {
                                  const absl::StatusOr<std::string> piece =
                                      ReadAt(file->get(), offset, std::min(length, kPieceBytes));
                                  return piece.ok() && !piece->empty() &&
                                         sink.write(piece->data(), piece->size());
                                });
  return absl::OkStatus();
}

absl::StatusOr<std::string> Timeline(const Request& request, const Client& client,
                                     const MusicFolders& music) {
  AKIN_ASSIGN_OR_RETURN(const auto opened, OpenTrack(request, client, music));
  v1::ClassifyAudioRequest::Header header;
  header.set_timeline(true);
  if (const v1::Track& track = opened.first; track.cut_number() != 0) {
    header.mutable_range()->set_start_seconds(track.start_seconds());
    header.mutable_range()->set_end_seconds(track.start_seconds() + track.duration_seconds());
  }
  AKIN_ASSIGN_OR_RETURN(const v1::Classification answer,
                        client.server.Upload(header, PathOfOpenFile(opened.second)));
  return ToJson(answer);
}

// Every descriptor of a dropped file, so that the page can use it as a seed, and its genres.
absl::StatusOr<std::string> Hear(const httplib::ContentReader& read, const Client& client) {
  std::error_code error;
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, CreateUnlinkedFile(fs::temp_directory_path(error)));
  absl::Status writing;
  const bool is_whole = read([&](const char* bytes, size_t size) {
    return (writing = WriteAll(file.get(), {bytes, size})).ok();
  });
  AKIN_RETURN_IF_ERROR(writing);
  if (!is_whole) return InvalidArgument("the file did not arrive whole");
  std::string descriptions;
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Call(v1::GetInfoRequest()));
  for (const v1::ModelInfo& model : info.models()) {
    AKIN_ASSIGN_OR_RETURN(const Role role, RoleNamed(model.role()));
    const auto kind = static_cast<v1::DescriptorKind>(DescriptorKindOf(role));
    v1::DescribeRequest::Header header;
    header.set_kind(kind);
    AKIN_ASSIGN_OR_RETURN(const v1::Description description,
                          client.server.Upload(header, PathOfOpenFile(file)));
    absl::StrAppend(&descriptions, descriptions.empty() ? "\"" : ",\"",
                    v1::DescriptorKind_Name(kind), "\":", ToJson(description));
  }
  v1::ClassifyAudioRequest::Header header;
  header.set_timeline(true);
  AKIN_ASSIGN_OR_RETURN(const v1::Classification genres,
                        client.server.Upload(header, PathOfOpenFile(file)));
  return absl::StrCat("{\"descriptions\":{", descriptions, "},\"classification\":", ToJson(genres),
                      "}");
}

}  // namespace

void AddRoutes(httplib::Server& http, const Client& client, const MusicFolders& music) {
  Forward<v1::ClassifyRequest>(http, "Classify", client);
  Forward<v1::GetInfoRequest>(http, "GetInfo", client);
  Forward<v1::GetTrackRequest>(http, "GetTrack", client);
  Forward<v1::ListTracksRequest>(http, "ListTracks", client);
  Forward<v1::PathRequest>(http, "Path", client);
  Forward<v1::PlaylistRequest>(http, "Playlist", client);
  Forward<v1::SimilarRequest>(http, "Similar", client);
  http.Post("/api/map", [&, map = std::make_shared<LibraryMap>()](const Request& /*request*/,
                                                                  Response& response) {
    Reply(map->Get(client.server), response);
  });
  http.Post("/api/m3u", [](const Request& request, Response& response) {
    const absl::StatusOr<v1::TrackList> list = Parse<v1::TrackList>(request);
    list.ok() ? Reply(ToM3u(*list, {}), response, "audio/x-mpegurl")
              : Fail(list.status(), response);
  });
  http.Post(R"(/api/timeline/(\d{1,19}))", [&](const Request& request, Response& response) {
    Reply(Timeline(request, client, music), response);
  });
  http.Post(kDropPath,
            [&](const Request& /*request*/, Response& response,
                const httplib::ContentReader& read) { Reply(Hear(read, client), response); });
  http.Get("/audio/([^/]{0,30})", [&](const Request& request, Response& response) {
    if (const absl::Status status = SendAudio(request, response, client, music); !status.ok())
      Fail(status, response);
  });
  http.Get(R"(/([a-z.]{0,30}))", [](const Request& request, Response& response) {
    const auto file =
        PageFiles().find(request.path == "/" ? "index.html" : request.matches[1].str());
    if (file == PageFiles().end()) return Fail(NotFound("there is no such page"), response);
    response.set_content(file->second.data(), file->second.size(), TypeOf(file->first));
  });
}

}  // namespace akin
