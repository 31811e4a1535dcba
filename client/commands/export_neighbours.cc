#include "client/commands/export_neighbours.h"

#include "absl/strings/str_join.h"
#include "client/commands/output.h"
#include "client/rpc/batches.h"
#include "common/files.h"
#include "common/progress_bar.h"
#include "common/table.h"

namespace akin {
namespace {

std::string NeighbourRows(const v1::Track& track, const v1::SimilarResponse& answer) {
  std::string rows;
  int rank = 0;
  for (const v1::Neighbour& near : answer.neighbours()) {
    absl::StrAppend(&rows, track.id(), ",", CsvCell(track.uri()), ",", ++rank, ",",
                    near.track().id(), ",", CsvCell(near.track().uri()), ",", near.distance(), ",",
                    near.similarity(), "\r\n");
  }
  return rows;
}

std::string NeighbourLine(const v1::Track& track, const v1::SimilarResponse& answer) {
  const auto append = [](std::string* json, const v1::Neighbour& near) {
    absl::StrAppend(json, R"({"id":")", near.track().id(), R"(","uri":)",
                    QuotedJson(near.track().uri()), R"(,"distance":)", near.distance(),
                    R"(,"similarity":)", near.similarity(), "}");
  };
  std::string json = ToJson(track);
  json.insert(json.size() - 1,
              R"(,"neighbours":[)" + absl::StrJoin(answer.neighbours(), ",", append) + "]");
  return json + "\n";
}

}  // namespace

absl::Status ExportNeighbours(const Client& client, const ExportOptions& options) {
  const bool is_csv = options.format == ExportFormat::kCsv;
  std::optional<AtomicFile> file;
  if (!options.file.empty()) file.emplace(options.file);
  const auto write = [&](const std::string& text) { file ? file->Append(text) : Print(text); };
  if (is_csv) write("id,uri,rank,neighbour_id,neighbour_uri,distance,similarity\r\n");

  v1::SimilarRequest query;
  query.set_k(options.neighbour_count);
  query.set_kind(options.kind.value_or(v1::DESCRIPTOR_DEFAULT));
  *query.mutable_filter() = options.filter;
  query.add_seeds();
  v1::ListTracksRequest listing;
  *listing.mutable_filter() = options.filter;
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Call(v1::GetInfoRequest()));
  std::optional<ProgressBar> bar(std::in_place, "exporting", info.track_count());
  if (!file || options.filter.ByteSizeLong() > 0) bar->Hide();
  int64_t count = 0;
  absl::Status outcome;
  AKIN_RETURN_IF_ERROR(client.server.ForEachPage(listing, [&](const v1::ListTracksResponse& page) {
    const auto query_of = [&](int i) {
      query.mutable_seeds(0)->set_track_id(page.tracks(i).id());
      return query;
    };
    const auto take = [&](int i, const absl::StatusOr<v1::SimilarResponse>& answer) {
      bar->Advance();
      if (answer.ok()) {
        write((is_csv ? NeighbourRows : NeighbourLine)(page.tracks(i), *answer));
        ++count;
        return;
      }
      bar->Print(absl::StrCat("akin: track ", page.tracks(i).id(),
                              " is left out: ", answer.status().message()));
      outcome = ReportedFailure();
    };
    return AskEach(client, page.tracks_size(), query_of, take);
  }));
  bar.reset();
  if (file) AKIN_RETURN_IF_ERROR(file->Commit());
  Remark("the neighbours of " + Counted(count, "track") + " exported");
  return outcome;
}

}  // namespace akin
