#include "client/collection/tag_table.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "client/commands/seeds.h"
#include "common/attribute_fields.h"

namespace akin {
namespace {

absl::Status Edit(const Client& client, const TagOptions& options, const std::string& argument) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<v1::Track> tracks, FindTracks(client, argument));
  AKIN_RETURN_IF_ERROR(InBatches(tracks, [&](std::span<const v1::Track> batch) {
    v1::EditTagsRequest request;
    for (const v1::Track& track : batch) {
      v1::EditTagsRequest::Edit& edit = *request.add_edits();
      edit.set_track_id(track.id());
      edit.set_reset(options.reset);
      SetEdits(options.edits, *edit.mutable_tags());
      edit.mutable_labels()->insert(options.label_changes.begin(), options.label_changes.end());
      edit.set_clear_labels(options.clear_labels);
    }
    return client.server.Call(request).status();
  }));
  if (options.reset) OverlookDamageOf(client, tracks);
  Remark(Counted(tracks.size(), "track") + " tagged");
  return client.json ? RunInfo(client, {argument}) : absl::OkStatus();
}

// The tracks that have no genre and a sure prediction, or those whose prediction was accepted.
absl::StatusOr<std::vector<v1::Track>> TracksToAccept(const Client& client,
                                                      const AcceptOptions& options) {
  v1::ListTracksRequest request;
  *request.mutable_filter() = options.filter;
  if (options.undo) request.set_presence(v1::ListTracksRequest::ALL);
  std::vector<v1::Track> tracks;
  AKIN_RETURN_IF_ERROR(client.server.ForEachPage(request, [&](const v1::ListTracksResponse& page) {
    std::ranges::copy_if(page.tracks(), std::back_inserter(tracks), [&](const v1::Track& track) {
      return options.undo ? !track.accepted_genre().empty()
                          : track.genre().empty() && !track.predicted_genre().empty();
    });
    return absl::OkStatus();
  }));
  return tracks;
}

}  // namespace

absl::Status RunTag(const Client& client, const TagOptions& options) {
  if (options.labels.empty())
    return ForEachArgument(options.tracks, std::bind_front(Edit, std::cref(client), options));
  AKIN_ASSIGN_OR_RETURN(const std::vector<TagRow> rows, ReadTagTable(options.labels));
  AKIN_ASSIGN_OR_RETURN(const TableEdits edits, ApplyTagTable(client, rows));
  std::ranges::for_each(edits.replacements, Remark);
  Remark(absl::StrCat(Counted(std::ssize(rows), "row"), " read, ",
                      Counted(edits.changed_tracks, "track"), " tagged"));
  return edits.unmatched_rows == 0 ? absl::OkStatus() : ReportedFailure();
}

absl::Status RunAccept(const Client& client, const AcceptOptions& options) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<v1::Track> tracks, TracksToAccept(client, options));
  if (!options.dry_run) {
    AKIN_RETURN_IF_ERROR(InBatches(tracks, [&](std::span<const v1::Track> batch) {
      v1::EditTagsRequest request;
      for (const v1::Track& track : batch) {
        v1::EditTagsRequest::Edit& edit = *request.add_edits();
        edit.set_track_id(track.id());
        edit.mutable_tags()->set_accepted_genre(options.undo ? "" : track.predicted_genre());
      }
      return client.server.Call(request).status();
    }));
  }
  if (client.json) {
    std::ranges::for_each(tracks, PrintJson);
  } else if (!tracks.empty()) {
    Print(TrackTable(client, {tracks.begin(), tracks.end()}));
  }
  Remark(absl::StrCat(Counted(std::ssize(tracks), "predicted genre"),
                      options.dry_run ? " would be" : "",
                      options.undo ? " taken back" : " accepted",
                      options.undo || options.dry_run || tracks.empty()
                          ? ""
                          : "; `akin accept --undo` is the way back"));
  return absl::OkStatus();
}

}  // namespace akin
