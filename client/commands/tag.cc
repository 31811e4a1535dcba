#include "client/commands/tag.h"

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
    }
    return client.server.Call(request).status();
  }));
  if (options.reset) OverlookDamageOf(client, tracks);
  Remark(Counted(tracks.size(), "track") + " tagged");
  return client.json ? RunInfo(client, {argument}) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<size_t> ImportLabels(const Client& client, std::span<const Label> labels) {
  size_t missing = 0;
  AKIN_RETURN_IF_ERROR(InBatches(labels, [&](std::span<const Label> batch) -> absl::Status {
    v1::EditTagsRequest request;
    for (const Label& label : batch) {
      v1::EditTagsRequest::Edit& edit = *request.add_edits();
      *edit.mutable_source() = client.SourceOf(label.path);
      for (const Attribute& tag : kAttributes) {
        if (label.tags[tag].is_known()) SetField(tag, label.tags[tag], *edit.mutable_tags());
      }
    }
    AKIN_ASSIGN_OR_RETURN(const v1::EditTagsResponse response, client.server.Call(request));
    for (const size_t i : response.unmatched()) {
      if (i < batch.size())
        Remark(
            absl::StrCat("akin: ", batch[i].path.string(), ": labelled, but not in the library"));
      ++missing;
    }
    return absl::OkStatus();
  }));
  return missing;
}

absl::Status RunTag(const Client& client, const TagOptions& options) {
  if (options.labels.empty())
    return ForEachArgument(options.tracks, std::bind_front(Edit, std::cref(client), options));
  AKIN_ASSIGN_OR_RETURN(const std::vector<Label> labels, ReadLabelsFile(options.labels));
  AKIN_ASSIGN_OR_RETURN(const size_t missing, ImportLabels(client, labels));
  Remark(Counted(labels.size() - missing, "file") + " tagged");
  return missing == 0 ? absl::OkStatus() : ReportedFailure();
}

}  // namespace akin
