#include "client/output.h"

#include <google/protobuf/util/json_util.h>

#include <cstdio>

#include "absl/strings/str_format.h"
#include "client/connection.h"
#include "common/table.h"
#include "common/uri.h"

namespace akin {
namespace {

std::string Shortened(const std::string& text, size_t max_bytes) {
  const std::string whole = CleanText(text, text.size() * 3);
  return whole.size() <= max_bytes ? whole : CleanText(whole, max_bytes - 1) + "…";
}

}  // namespace

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  std::string json;
  // Only an Any of an unknown type can fail, and the API has none.
  std::ignore = google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

void Print(absl::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

std::string DisplayName(const std::string& uri) { return PathOfUri(uri).value_or(uri).string(); }

std::vector<std::string> TrackHeadings(std::vector<std::string> leading) {
  leading.insert(leading.end(), {">ID", "ARTIST", "TITLE", "GENRE", ">LENGTH"});
  return leading;
}

std::vector<std::string> TrackCells(const v1::Track& track, std::vector<std::string> leading) {
  const std::string title =
      track.title().empty() ? std::filesystem::path(DisplayName(track.uri())).filename().string()
                            : track.title();
  leading.insert(leading.end(),
                 {absl::StrCat(track.id()), Shortened(track.artist(), 32), Shortened(title, 56),
                  Shortened(track.genre().empty() && !track.predicted_genre().empty()
                                ? "(" + track.predicted_genre() + ")"
                                : track.genre(),
                            20),
                  FormatDuration(track.duration_seconds())});
  return leading;
}

std::string TrackTable(const google::protobuf::RepeatedPtrField<v1::Track>& tracks) {
  Table table(TrackHeadings());
  for (const v1::Track& track : tracks) table.AddRow(TrackCells(track));
  return table.ToString();
}

std::string Counted(int64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

absl::Status ForEachArgument(const std::vector<std::string>& arguments,
                             const std::function<absl::Status(const std::string&)>& work) {
  absl::Status outcome;
  for (const std::string& argument : arguments) {
    absl::Status status = work(argument);
    if (IsOutage(status)) return status;
    if (status.ok()) continue;
    Remark(absl::StrCat("akin: ", argument, ": ", status.message()));
    outcome = ReportedFailure();
  }
  return outcome;
}

}  // namespace akin
