#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/commands.h"
#include "client/output.h"
#include "client/seeds.h"
#include "common/table.h"

namespace akin {

absl::Status RunSimilar(const Client& client, const SearchOptions& options) {
  v1::SimilarRequest request;
  request.set_k(options.k);
  request.set_kind(options.kind);
  *request.mutable_filter() = options.filter;
  AKIN_RETURN_IF_ERROR(AddSeeds(client, options.seeds, options.kind, *request.mutable_seeds()));
  AKIN_ASSIGN_OR_RETURN(const v1::SimilarResponse response, client.server.Call(request));
  if (client.json) {
    PrintJson(response);
  } else if (response.neighbours().empty()) {
    Remark("No other track in the library fits. Add more with `akin add FOLDER`.");
  } else {
    Table table(TrackHeadings({">DISTANCE", ">SIMILARITY"}));
    for (const v1::Neighbour& neighbour : response.neighbours()) {
      table.AddRow(
          TrackCells(neighbour.track(), {absl::StrFormat("%.3f", neighbour.distance()),
                                         absl::StrFormat("%.2f", neighbour.similarity())}));
    }
    Print(table.ToString());
  }
  return absl::OkStatus();
}

absl::Status RunDescribe(const Client& client, const SearchOptions& options) {
  return ForEachArgument(options.seeds, [&](const std::string& argument) -> absl::Status {
    std::error_code error;
    const std::filesystem::path file = std::filesystem::canonical(argument, error);
    AKIN_RETURN_IF_ERROR(absl::ErrnoToStatus(error.value(), "cannot open"));
    AKIN_ASSIGN_OR_RETURN(const v1::Description description,
                          DescribeFile(client, file, options.kind));
    client.json ? PrintJson(description) : Print(absl::StrJoin(description.values(), " ") + "\n");
    return absl::OkStatus();
  });
}

}  // namespace akin
