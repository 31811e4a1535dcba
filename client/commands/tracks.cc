#include "absl/strings/str_join.h"
#include "client/collection/lookup.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "client/commands/seeds.h"
#include "common/files.h"
#include "common/progress_bar.h"
#include "common/table.h"
#include "common/text.h"

namespace akin {
namespace {

std::string Whereabouts(const v1::Track& track) {
  if (track.cut_number() == 0) return DisplayName(track.uri());
  return absl::StrCat(DisplayName(track.uri()), ", track ", track.cut_number(), " at ",
                      FormatDuration(track.start_seconds()));
}

// Of a refused file, or of those under a folder.
absl::StatusOr<bool> ForgetFailures(const Client& client, const std::string& argument) {
  const std::filesystem::path path = RealPath(argument);
  v1::ListSourcesRequest listing;
  listing.set_origin(client.origin);
  listing.set_uri_prefix(FileUri(path));
  listing.set_only_failed(true);
  bool forgot_any = false;
  AKIN_RETURN_IF_ERROR(client.server.ForEachPage(listing, [&](const v1::ListSourcesResponse& page) {
    v1::DeleteSourcesRequest removal;
    removal.set_origin(client.origin);
    for (const v1::SourceState& source : page.sources()) {
      const bool is_named =
          source.uri() == FileUri(path) || source.uri().starts_with(FileUri(path / ""));
      if (is_named && source.track_count() + source.missing_count() == 0)
        removal.add_uris(source.uri());
    }
    forgot_any |= !removal.uris().empty();
    return client.server.Call(removal).status();
  }));
  return forgot_any;
}

void PrintServerInfo(const Client& client, const v1::Info& info) {
  Print(Printable(absl::StrCat("akin-server ", info.version(), " at ", client.server.address(),
                               ", ", Counted(info.track_count(), "track"))) +
        "\n\n");
  if (info.missing_count() > 0)
    Print(Counted(info.missing_count(), "track") + " missing: see `akin list --missing`\n\n");
  if (info.failed_count() > 0)
    Print(Counted(info.failed_count(), "file") + " refused: see `akin failures`\n\n");
  if (info.has_reindex()) {
    Print("Moving to new models, with " + Counted(info.reindex().awaiting_count(), "track") +
          " to go: see `akin reindex`\n\n");
  }
  if (!info.model_advice().empty()) Print(Printable(info.model_advice()) + "\n\n");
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
  table.AddRow({"file", Whereabouts(track)});
  table.AddRow({"origin", track.origin()});
  for (const Attribute& attribute : kAttributes) {
    const std::string value = ShownValue(track, attribute);
    if (!value.empty()) table.AddRow({attribute.label, value});
  }
  for (const auto& [name, value] : TrackLabels(track.labels().begin(), track.labels().end()))
    table.AddRow({kLabelHeading + name, value});
  Print(table.ToString() + "\n");
}

std::string FileTable(const google::protobuf::RepeatedPtrField<v1::Track>& tracks) {
  Table table({">ID", ">LENGTH", "FILE"});
  for (const v1::Track& track : tracks) {
    table.AddRow(
        {absl::StrCat(track.id()), FormatDuration(track.duration_seconds()), Whereabouts(track)});
  }
  return table.ToString();
}

absl::Status CheckServer(const Client& client) {
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Call(v1::GetInfoRequest()));
  return CheckKeepsMissingTracks(info);
}

// They cannot be looked up in any other way, so this shows both what and where each was.
std::string MissingTable(const Client& client,
                         const google::protobuf::RepeatedPtrField<v1::Track>& tracks) {
  std::vector<std::string> headings = TrackHeadings(client);
  headings.emplace_back("FILE");
  Table table(headings);
  for (const v1::Track& track : tracks) {
    std::vector<std::string> cells = TrackCells(client, track);
    cells.push_back(Whereabouts(track));
    table.AddRow(cells);
  }
  return table.ToString();
}

absl::Status Forget(const Client& client, const std::vector<v1::Track>& tracks) {
  return InBatches(tracks, [&](std::span<const v1::Track> batch) -> absl::Status {
    v1::DeleteTracksRequest request;
    for (const v1::Track& track : batch) request.add_ids(track.id());
    AKIN_RETURN_IF_ERROR(client.server.Call(request).status());
    OverlookDamageOf(client, batch);
    for (const v1::Track& track : batch) {
      if (client.json) PrintJson(track);
      Remark(absl::StrCat("removed ", track.id(), ": ", Whereabouts(track)));
    }
    return absl::OkStatus();
  });
}

absl::Status ForgetMissing(const Client& client, const std::string& argument) {
  const auto found = FindTracks(client, argument, v1::ListTracksRequest::ONLY_MISSING);
  std::error_code error;
  // Having nothing to forget in a folder is no failure, whereas an unknown id is.
  if (!absl::IsNotFound(found.status()) || !std::filesystem::is_directory(argument, error))
    return found.ok() ? Forget(client, *found) : found.status();
  Remark("no missing track to forget");
  return absl::OkStatus();
}

absl::Status ForgetAllMissing(const Client& client) {
  v1::ListTracksRequest request;
  request.set_presence(v1::ListTracksRequest::ONLY_MISSING);
  request.mutable_filter()->mutable_include()->add_origins(client.origin);
  AKIN_ASSIGN_OR_RETURN(const std::vector<v1::Track> tracks, ListAll(client, request));
  if (tracks.empty()) Remark("no missing track to forget");
  return Forget(client, tracks);
}

absl::Status ForgetAll(const Client& client, const std::string& argument) {
  const auto found = FindTracks(client, argument, v1::ListTracksRequest::ALL);
  if (!absl::IsNotFound(found.status())) AKIN_RETURN_IF_ERROR(found.status());
  if (found.ok()) AKIN_RETURN_IF_ERROR(Forget(client, *found));
  if (std::error_code error; found.ok() && std::filesystem::is_directory(argument, error))
    Remark("A scan will add this folder again, unless you `akin exclude` it.");
  AKIN_ASSIGN_OR_RETURN(const bool forgot_any, ForgetFailures(client, argument));
  return forgot_any ? absl::OkStatus() : found.status();
}

}  // namespace

absl::Status RunList(const Client& client, const ListOptions& options) {
  v1::ListTracksRequest request;
  request.set_text(ToValidUtf8(absl::StrJoin(options.words, " ")));
  request.set_best_first(true);
  *request.mutable_filter() = options.filter;
  if (options.missing) {
    AKIN_RETURN_IF_ERROR(CheckServer(client));
    request.set_presence(v1::ListTracksRequest::ONLY_MISSING);
  }
  const bool asks_for_all = request.text().empty() && options.filter.ByteSizeLong() == 0;
  const char* if_none =
      options.missing ? "No track is missing." : "No tracks. Add some with `akin add FOLDER`.";
  return client.server.ForEachPage(request, [&](const v1::ListTracksResponse& page) {
    if (client.json) {
      for (const v1::Track& track : page.tracks()) PrintJson(track);
    } else if (!page.tracks().empty()) {
      Print(options.missing ? MissingTable(client, page.tracks())
                            : TrackTable(client, page.tracks()));
    } else if (!page.has_damage()) {
      Remark(asks_for_all ? if_none : "No track fits.");
    }
    return absl::OkStatus();
  });
}

absl::Status RunDuplicates(const Client& client, const v1::Filter& filter) {
  v1::FindDuplicatesRequest request;
  *request.mutable_filter() = filter;
  request.set_with_progress(true);
  std::optional<ProgressBar> bar(std::in_place, "Comparing", 100);
  int percent = 0;
  int64_t count = 0;
  AKIN_RETURN_IF_ERROR(client.server.Call(request, [&](const v1::TrackList& group) {
    if (group.has_percent_done()) {
      if (bar) bar->Advance(group.percent_done() - std::exchange(percent, group.percent_done()));
      return;
    }
    bar.reset();
    ++count;
    client.json ? PrintJson(group) : Print(FileTable(group.tracks()) + "\n");
  }));
  bar.reset();
  Remark(Counted(count, "recording") + " found more than once");
  return absl::OkStatus();
}

absl::Status RunRemove(const Client& client, const RemoveOptions& options) {
  if (options.missing) AKIN_RETURN_IF_ERROR(CheckServer(client));
  if (options.missing && options.tracks.empty()) return ForgetAllMissing(client);
  return ForEachArgument(
      options.tracks,
      std::bind_front(options.missing ? ForgetMissing : ForgetAll, std::cref(client)));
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
