#include "absl/strings/str_format.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "client/commands/seeds.h"
#include "common/table.h"

namespace akin {
namespace {

absl::StatusOr<v1::Classification> Ask(const Client& client, const ClassifyOptions& options,
                                       const std::string& argument) {
  v1::ClassifyOptions asked;
  asked.set_method(options.method);
  asked.set_k(options.search.k);
  asked.set_kind(options.search.kind);
  *asked.mutable_filter() = options.search.filter;
  AKIN_ASSIGN_OR_RETURN(const auto located,
                        Locate(client, argument, options.search.range, options.timeline));
  if (const auto* audio = std::get_if<LocalAudio>(&located)) {
    v1::ClassifyAudioRequest::Header header;
    *header.mutable_options() = asked;
    *header.mutable_source() = client.SourceOf(audio->file);
    *header.mutable_range() = audio->range;
    header.set_timeline(options.timeline);
    return client.server.Upload(header, audio->file);
  }
  v1::ClassifyRequest request;
  *request.mutable_options() = asked;
  request.set_track_id(std::get<int64_t>(located));
  return client.server.Call(request);
}

std::string Percent(double probability) { return absl::StrFormat("%.0f%%", 100 * probability); }

std::string Verdict(const v1::Classification& answer) {
  if (answer.music_probability() <= 0.5) return "unsure, probably not music";
  return answer.unsure() || answer.genres().empty() ? "unsure" : answer.genres(0).name();
}

void PrintTables(const v1::Classification& answer) {
  Table table({"  GENRE", ">PROBABILITY", ">VOTES"});
  for (int rank = 0; rank < answer.genres_size(); ++rank) {
    const v1::GenreScore& genre = answer.genres(rank);
    if (rank >= 3 && (genre.probability() < 0.02 || answer.music_probability() <= 0.5)) break;
    table.AddRow({"  " + genre.name(), Percent(genre.probability()), absl::StrCat(genre.votes())});
  }
  Print(Printable(DisplayName(answer.uri()) + ": " + Verdict(answer)) + "\n" + table.ToString());
  if (answer.timeline().empty()) return;

  Table timeline({">  FROM", "GENRE", ">PROBABILITY"});
  for (const v1::Moment& moment : answer.timeline()) {
    const std::string from = FormatDuration(moment.start_seconds());
    if (moment.genres().empty()) {
      timeline.AddRow({from, "(silence)"});
    } else {
      timeline.AddRow({from, moment.genres(0).name() + (moment.unsure() ? "?" : ""),
                       Percent(moment.genres(0).probability())});
    }
  }
  Print("\n" + timeline.ToString());
}

}  // namespace

absl::Status RunClassify(const Client& client, const ClassifyOptions& options) {
  return ForEachArgument(options.search.seeds, [&](const std::string& argument) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const v1::Classification answer, Ask(client, options, argument));
    client.json ? PrintJson(answer) : PrintTables(answer);
    return absl::OkStatus();
  });
}

}  // namespace akin
