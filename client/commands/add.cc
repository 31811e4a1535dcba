#include "client/collection/presence.h"
#include "client/collection/uploads.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "client/commands/tag.h"

namespace akin {

absl::Status RunAdd(const Client& client, const AddOptions& options) {
  std::vector<Label> labels;
  if (!options.labels.empty()) {
    AKIN_ASSIGN_OR_RETURN(labels, ReadLabelsFile(options.labels));
  }
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Call(v1::GetInfoRequest()));
  AKIN_RETURN_IF_ERROR(CheckKeepsMissingTracks(info));
  UploadTotals totals;
  const auto report = [&](const std::filesystem::path& path, const absl::Status& cause) {
    Remark(absl::StrCat("akin: ", path.string(), ": ", cause.message()));
    ++totals.failed;
  };
  const Resend resend = options.again   ? Resend::kAll
                        : options.retry ? Resend::kRefused
                                        : Resend::kNone;
  AKIN_ASSIGN_OR_RETURN(const ScanResult scan, Scan(client, options.paths, resend, report));

  std::string summary;
  int64_t returned = 0;
  if (options.dry_run) {
    for (const ScannedFile& file : scan.to_upload) Remark("would upload " + file.path.string());
    summary = absl::StrCat(Counted(scan.to_upload.size(), "file"), " to upload");
  } else {
    AKIN_ASSIGN_OR_RETURN(returned, Mark(client, v1::MarkSourcesRequest::RETURNED, scan.returned));
    AKIN_ASSIGN_OR_RETURN(totals.gone_missing,
                          Mark(client, v1::MarkSourcesRequest::UNREADABLE, scan.unreadable));
    AKIN_RETURN_IF_ERROR(MarkAway(client, options.paths, scan.to_upload));
    AKIN_RETURN_IF_ERROR(
        UploadAll(client, scan, options.jobs > 0 ? options.jobs : JobsToKeepBusy(info), totals));
    AKIN_RETURN_IF_ERROR(ImportLabels(client, labels).status());
    summary = absl::StrCat(Counted(scan.to_upload.size(), "file"), " uploaded (",
                           totals.files[v1::AddResponse::ADDED], " new, ",
                           totals.files[v1::AddResponse::UPDATED], " changed, ",
                           totals.files[v1::AddResponse::MOVED], " moved), ",
                           Counted(totals.analysed_tracks, "track"), " analysed");
  }
  absl::StrAppend(&summary, ", ", scan.unchanged_count, " unchanged, ", totals.failed, " failed");
  if (returned > 0) absl::StrAppend(&summary, ", ", Counted(returned, "track"), " back");
  if (options.prune) {
    AKIN_ASSIGN_OR_RETURN(const int64_t pruned, Prune(client, options.paths, options.dry_run));
    totals.gone_missing += pruned;
  }
  if (options.prune || totals.gone_missing > 0) {
    absl::StrAppend(
        &summary, ", ", Counted(totals.gone_missing, "track"),
        options.dry_run ? " to go missing, unless their files have only moved" : " gone missing");
  }
  if (scan.refused_count > 0) {
    Remark(Counted(scan.refused_count, "file") +
           " refused earlier and unchanged since: see `akin failures`");
  }
  Remark(summary);
  return totals.failed > 0 ? ReportedFailure() : absl::OkStatus();
}

absl::Status RunFailures(const Client& client) {
  v1::ListSourcesRequest request;
  request.set_origin(client.origin);
  request.set_only_failed(true);
  return client.server.ForEachPage(request, [&](const v1::ListSourcesResponse& page) {
    for (const v1::SourceState& source : page.sources()) {
      client.json ? PrintJson(source)
                  : Print(Printable(DisplayName(source.uri()) + ": " + source.failure()) + "\n");
    }
    return absl::OkStatus();
  });
}

}  // namespace akin
