#include "client/commands/output.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "common/attribute_fields.h"
#include "common/table.h"
#include "common/uri.h"

namespace akin {
namespace {

std::string Shortened(const std::string& text, size_t max_bytes) {
  const std::string whole = CleanText(text, text.size() * 3);
  return whole.size() <= max_bytes ? whole : CleanText(whole, max_bytes - 1) + "…";
}

}  // namespace

std::string ShownValue(const v1::Track& track, const Attribute& attribute) {
  const Value value = FieldOf(track, attribute);
  if (!value.number || attribute.type == Attribute::kInteger) return value.ToString();
  if (attribute.type == Attribute::kSeconds) return FormatDuration(*value.number);
  return absl::StrFormat("%.*f", attribute.most == 1 ? 2 : 1, *value.number);
}

std::vector<std::string> TrackHeadings(const Client& client, std::vector<std::string> leading) {
  leading.insert(leading.end(), {">ID", "ARTIST", "TITLE", "GENRE", ">LENGTH"});
  for (const Attribute* column : client.columns)
    leading.push_back((column->is_number() ? ">" : "") + absl::AsciiStrToUpper(column->label));
  return leading;
}

std::vector<std::string> TrackCells(const Client& client, const v1::Track& track,
                                    std::vector<std::string> leading) {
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
  for (const Attribute* column : client.columns)
    leading.push_back(Shortened(ShownValue(track, *column), 32));
  return leading;
}

std::string TrackTable(const Client& client,
                       const google::protobuf::RepeatedPtrField<v1::Track>& tracks) {
  Table table(TrackHeadings(client));
  for (const v1::Track& track : tracks) table.AddRow(TrackCells(client, track));
  return table.ToString();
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
