#include "client/seeds.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<v1::Seed> MakeSeed(const Client& client, const std::string& argument,
                                  v1::DescriptorKind kind) {
  AKIN_ASSIGN_OR_RETURN(const Named named, ParseArgument(argument));
  v1::Seed seed;
  if (const auto* id = std::get_if<int64_t>(&named)) {
    seed.set_track_id(*id);
  } else {
    AKIN_ASSIGN_OR_RETURN(*seed.mutable_description(),
                          DescribeFile(client, std::get<fs::path>(named), kind));
  }
  return seed;
}

}  // namespace

absl::StatusOr<Named> ParseArgument(const std::string& argument) {
  std::error_code error;
  const fs::path path = fs::canonical(argument, error);
  const bool is_folder = !error && fs::is_directory(path, error);
  if (!error && !is_folder) return path;
  if (int64_t id = 0;
      std::ranges::all_of(argument, absl::ascii_isdigit) && absl::SimpleAtoi(argument, &id)) {
    return id;
  }
  if (is_folder) return InvalidArgument("a folder, where a file or a track id is needed");
  return absl::ErrnoToStatus(error.value(), "cannot open");
}

absl::StatusOr<v1::Description> DescribeFile(const Client& client, const fs::path& file,
                                             v1::DescriptorKind kind) {
  v1::DescribeRequest::Header header;
  header.set_kind(kind);
  *header.mutable_source() = client.SourceOf(file);
  return client.server.Upload(header, file);
}

absl::Status AddSeeds(const Client& client, const std::vector<std::string>& arguments,
                      v1::DescriptorKind kind,
                      google::protobuf::RepeatedPtrField<v1::Seed>& seeds) {
  for (const std::string& argument : arguments) {
    absl::StatusOr<v1::Seed> seed = MakeSeed(client, argument, kind);
    if (absl::IsUnavailable(seed.status())) return seed.status();
    if (!seed.ok()) return WithContext(seed.status(), argument);
    seeds.Add(*std::move(seed));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<v1::Track>> FindTracks(const Client& client,
                                                  const std::string& argument) {
  if (const auto named = ParseArgument(argument); named.ok() && named->index() == 1) {
    v1::GetTrackRequest request;
    request.set_id(std::get<int64_t>(*named));
    AKIN_ASSIGN_OR_RETURN(v1::Track track, client.server.Call(request));
    return std::vector{std::move(track)};
  }
  std::error_code error;
  v1::ListTracksRequest request;
  *request.mutable_source() =
      client.SourceOf(fs::weakly_canonical(fs::absolute(argument, error), error));
  AKIN_ASSIGN_OR_RETURN(const v1::ListTracksResponse response, client.server.Call(request));
  if (response.tracks().empty()) return NotFound("the library has no such file");
  return std::vector(response.tracks().begin(), response.tracks().end());
}

absl::StatusOr<LocalTrack> FindLocalTrack(const Client& client, int64_t id) {
  v1::GetTrackRequest request;
  request.set_id(id);
  AKIN_ASSIGN_OR_RETURN(v1::Track track, client.server.Call(request));
  const std::optional<fs::path> file = PathOfUri(track.uri());
  if (!file || track.origin() != client.origin) {
    return FailedPrecondition(
        "this needs the track's audio, which was not added from this machine");
  }
  return LocalTrack{std::move(track), *file};
}

}  // namespace akin
