#include "absl/strings/match.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "client/commands/seeds.h"
#include "common/files.h"

namespace akin {
namespace {

absl::Status Deliver(const Client& client, const v1::TrackList& list, const ListOutput& output) {
  if (list.tracks().empty()) return NotFound("no track in the library fits");
  M3uOptions format = output.format;
  if (output.relative) {
    format.relative_to = RealPath(output.file.parent_path() / ".");
  }
  // The library has canonical paths.
  for (auto& [from, to] : format.prefix_map) from = RealPath(from);
  const std::string text = ToM3u(list, format);
  if (!output.file.empty()) AKIN_RETURN_IF_ERROR(WriteFileAtomically(output.file, text));
  if (client.json) {
    PrintJson(list);
  } else {
    Print(output.file.empty() ? text : TrackTable(list.tracks()));
  }
  if (output.relative && absl::StrContains("\n" + text, "\nfile://"))
    Remark("Players would misread some names as relative paths, so those are absolute URIs.");
  double seconds = 0;
  for (const v1::Track& track : list.tracks()) seconds += track.duration_seconds();
  Remark(absl::StrCat(Counted(list.tracks_size(), "track"), ", ", FormatDuration(seconds)));
  return absl::OkStatus();
}

}  // namespace

absl::Status RunPlaylist(const Client& client, const PlaylistOptions& options) {
  v1::PlaylistRequest request;
  AKIN_ASSIGN_OR_RETURN(*request.mutable_query(), MakeQuery(client, options.search));
  request.set_minutes(options.minutes);
  request.set_artist_spacing(options.artist_spacing);
  request.set_with_seeds(options.with_seeds);
  AKIN_ASSIGN_OR_RETURN(const v1::TrackList list, client.server.Call(request));
  return Deliver(client, list, options.output);
}

absl::Status RunPath(const Client& client, const PlaylistOptions& options) {
  AKIN_ASSIGN_OR_RETURN(const v1::SimilarRequest query, MakeQuery(client, options.search));
  v1::PathRequest request;
  *request.mutable_from() = query.seeds(0);
  *request.mutable_to() = query.seeds(1);
  request.set_count(query.k());
  request.set_kind(query.kind());
  *request.mutable_filter() = query.filter();
  AKIN_ASSIGN_OR_RETURN(const v1::TrackList list, client.server.Call(request));
  return Deliver(client, list, options.output);
}

}  // namespace akin
