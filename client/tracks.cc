#include "absl/strings/str_join.h"
#include "client/commands.h"
#include "client/output.h"
#include "client/seeds.h"
#include "common/table.h"
#include "common/text.h"

namespace akin {
namespace {

void PrintServerInfo(const Client& client, const v1::Info& info) {
  Print(Printable(absl::StrCat("akin-server ", info.version(), " at ", client.server.address(),
                               ", ", Counted(info.track_count(), "track"))) +
        "\n\n");
  Table table({"MODEL", "ID", ">DIMENSIONS", "TRAINED ON"});
  for (const v1::ModelInfo& model : info.models()) {
    table.AddRow({model.role(), model.id(), absl::StrCat(model.dimensions()), model.trained_on()});
  }
  Print(table.ToString());
  for (const v1::ModelInfo& model : info.models()) {
    if (!model.genres().empty())
      Print("\nGenres: " + Printable(absl::StrJoin(model.genres(), ", ")) + "\n");
  }
}

void PrintTrackInfo(const v1::Track& track) {
  Table table({"id", absl::StrCat(track.id())});
  table.AddRow({"file", DisplayName(track.uri())});
  table.AddRow({"origin", track.origin()});
  table.AddRow({"title", track.title()});
  table.AddRow({"artist", track.artist()});
  table.AddRow({"album", track.album()});
  table.AddRow({"year", track.year() == 0 ? "" : absl::StrCat(track.year())});
  table.AddRow({"genre", track.genre()});
  table.AddRow({"predicted", track.predicted_genre()});
  table.AddRow({"length", FormatDuration(track.duration_seconds())});
  Print(table.ToString() + "\n");
}

}  // namespace

absl::Status RunList(const Client& client) {
  return client.server.ForEachPage(v1::ListTracksRequest(),
                                   [&](const v1::ListTracksResponse& page) {
                                     if (client.json) {
                                       for (const v1::Track& track : page.tracks())
                                         PrintJson(track);
                                     } else if (page.tracks().empty()) {
                                       Remark("No tracks. Add some with `akin add FOLDER`.");
                                     } else {
                                       Table table(TrackHeadings());
                                       for (const v1::Track& track : page.tracks())
                                         table.AddRow(TrackCells(track));
                                       Print(table.ToString());
                                     }
                                     return absl::OkStatus();
                                   });
}

absl::Status RunRemove(const Client& client, const std::vector<std::string>& tracks) {
  return ForEachArgument(tracks, [&](const std::string& argument) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const std::vector<v1::Track> found, FindTracks(client, argument));
    v1::DeleteTracksRequest request;
    for (const v1::Track& track : found) request.add_ids(track.id());
    AKIN_RETURN_IF_ERROR(client.server.Call(request).status());
    for (const v1::Track& track : found) {
      if (client.json) PrintJson(track);
      Remark(absl::StrCat("removed ", track.id(), ": ", DisplayName(track.uri())));
    }
    return absl::OkStatus();
  });
}

absl::Status RunInfo(const Client& client, const std::vector<std::string>& tracks) {
  if (tracks.empty()) {
    AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Call(v1::GetInfoRequest()));
    client.json ? PrintJson(info) : PrintServerInfo(client, info);
  }
  return ForEachArgument(tracks, [&](const std::string& argument) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const std::vector<v1::Track> found, FindTracks(client, argument));
    for (const v1::Track& track : found) client.json ? PrintJson(track) : PrintTrackInfo(track);
    return absl::OkStatus();
  });
}

}  // namespace akin
