#include "absl/strings/str_format.h"
#include "client/commands.h"
#include "client/output.h"
#include "client/seeds.h"
#include "common/table.h"
#include "common/text.h"

namespace akin {
namespace {

absl::StatusOr<v1::Classification> Ask(const Client& client, const v1::ClassifyOptions& options,
                                       const std::string& argument) {
  AKIN_ASSIGN_OR_RETURN(const Named named, ParseArgument(argument));
  if (const auto* file = std::get_if<std::filesystem::path>(&named)) {
    v1::ClassifyAudioRequest::Header header;
    *header.mutable_options() = options;
    *header.mutable_source() = client.SourceOf(*file);
    return client.server.Upload(header, *file);
  }
  v1::ClassifyRequest request;
  *request.mutable_options() = options;
  request.set_track_id(std::get<int64_t>(named));
  return client.server.Call(request);
}

void PrintTable(const v1::Classification& answer) {
  Table table({"  GENRE", ">PROBABILITY", ">VOTES"});
  for (const v1::GenreScore& genre : answer.genres()) {
    table.AddRow({"  " + genre.name(), absl::StrFormat("%.0f%%", 100 * genre.probability()),
                  absl::StrCat(genre.votes())});
  }
  Print(Printable(DisplayName(answer.uri())) + "\n" + table.ToString());
}

}  // namespace

absl::Status RunClassify(const Client& client, const ClassifyOptions& options) {
  v1::ClassifyOptions asked;
  asked.set_method(options.method);
  asked.set_k(options.search.k);
  asked.set_kind(options.search.kind);
  *asked.mutable_filter() = options.search.filter;
  return ForEachArgument(options.search.seeds, [&](const std::string& argument) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const v1::Classification answer, Ask(client, asked, argument));
    client.json ? PrintJson(answer) : PrintTable(answer);
    return absl::OkStatus();
  });
}

}  // namespace akin
