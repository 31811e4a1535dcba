#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "client/commands/seeds.h"
#include "client/rpc/batches.h"
#include "common/table.h"

namespace akin {
namespace {

void Show(const Client& client, const v1::SimilarResponse& response) {
  if (client.json) return PrintJson(response);
  if (response.neighbours().empty())
    return Remark(
        "No other track in the library fits. Widen any filter, or add more with `akin add "
        "FOLDER`.");
  Table table(TrackHeadings(client, {">DISTANCE", ">SIMILARITY"}));
  for (const v1::Neighbour& neighbour : response.neighbours()) {
    table.AddRow(TrackCells(client, neighbour.track(),
                            {absl::StrFormat("%.3f", neighbour.distance()),
                             absl::StrFormat("%.2f", neighbour.similarity())}));
  }
  Print(table.ToString());
}

// Every seed gets a line of JSON, an empty one if it failed, so that lines and seeds correspond.
absl::Status ShowEach(const Client& client, const SearchOptions& options) {
  SearchOptions one = options;
  const auto query_of = [&](int i) {
    one.seeds = {options.seeds[i]};
    return MakeQuery(client, one);
  };
  absl::Status outcome;
  const auto take = [&](int i, const absl::StatusOr<v1::SimilarResponse>& answer) {
    const std::string& seed = options.seeds[i];
    if (!answer.ok()) {
      // MakeQuery has named the seed already.
      const absl::string_view cause = absl::StripPrefix(answer.status().message(), seed + ": ");
      Remark(absl::StrCat("akin: ", seed, ": ", cause));
      outcome = ReportedFailure();
    } else if (!client.json) {
      Print((i == 0 ? "" : "\n") + Printable(seed) + "\n");
    }
    if (answer.ok() || client.json) Show(client, answer.value_or(v1::SimilarResponse()));
  };
  AKIN_RETURN_IF_ERROR(AskEach(client, static_cast<int>(options.seeds.size()), query_of, take));
  return outcome;
}

absl::Status AskForGroups(const Client& client, const v1::SimilarRequest& query,
                          v1::SimilarGroupsRequest::By by) {
  v1::SimilarGroupsRequest request;
  *request.mutable_query() = query;
  request.set_by(by);
  AKIN_ASSIGN_OR_RETURN(const v1::SimilarGroupsResponse response, client.server.Call(request));
  const bool are_albums = by == v1::SimilarGroupsRequest::ALBUM;
  Table table({">DISTANCE", "ARTIST", are_albums ? "ALBUM" : "NEAREST SONG", ">TRACK ID"});
  for (const v1::SimilarGroupsResponse::Group& group : response.groups()) {
    table.AddRow({absl::StrFormat("%.3f", group.distance()), group.artist(),
                  are_albums ? group.album() : group.track().title(),
                  absl::StrCat(group.track().id())});
  }
  if (client.json) {
    PrintJson(response);
  } else if (response.groups().empty()) {
    Remark(absl::StrCat("No other track with an ", are_albums ? "album" : "artist", " tag fits."));
  } else {
    Print(table.ToString());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunSimilar(const Client& client, const SearchOptions& options) {
  if (options.each) return ShowEach(client, options);
  AKIN_ASSIGN_OR_RETURN(const v1::SimilarRequest query, MakeQuery(client, options));
  if (options.by) return AskForGroups(client, query, *options.by);
  AKIN_ASSIGN_OR_RETURN(const v1::SimilarResponse response, client.server.Call(query));
  Show(client, response);
  return absl::OkStatus();
}

absl::Status RunDescribe(const Client& client, const SearchOptions& options) {
  return ForEachArgument(options.seeds, [&](const std::string& argument) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const auto located, Locate(client, argument, options.range, true));
    AKIN_ASSIGN_OR_RETURN(const v1::Description description,
                          Describe(client, std::get<LocalAudio>(located), options.kind));
    client.json ? PrintJson(description) : Print(absl::StrJoin(description.values(), " ") + "\n");
    return absl::OkStatus();
  });
}

}  // namespace akin
