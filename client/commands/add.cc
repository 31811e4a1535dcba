#include "absl/strings/str_format.h"
#include "client/collection/manifest.h"
#include "client/collection/presence.h"
#include "client/collection/tag_table.h"
#include "client/collection/uploads.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "client/subsonic/add_server.h"
#include "common/files.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<ScanRules> UpdateRules(const Client& client, const AddOptions& options) {
  AKIN_ASSIGN_OR_RETURN(ScanRules rules, ScanRules::Fetch(client));
  bool has_changed = options.cue_encoding.has_value();
  for (const std::string& pattern : options.excluded)
    has_changed |= rules.Exclude(ScanRules::PatternOf(pattern));
  for (const fs::path& path : options.paths) {
    std::error_code error;
    const fs::path real = RealPath(path);
    if (options.cue_encoding)
      rules.SetCueEncoding(fs::is_directory(real, error) ? real : real.parent_path(),
                           *options.cue_encoding);
  }
  if (has_changed && !options.dry_run) AKIN_RETURN_IF_ERROR(rules.Store(client));
  return rules;
}

absl::Status Send(const Client& client, const AddOptions& options, const UploadOptions& upload,
                  const ScanResult& scan, AddSummary& summary) {
  AKIN_ASSIGN_OR_RETURN(const int64_t returned,
                        Mark(client, v1::MarkSourcesRequest::RETURNED, scan.returned));
  summary.returned += returned;
  AKIN_ASSIGN_OR_RETURN(summary.uploads.gone_missing,
                        Mark(client, v1::MarkSourcesRequest::UNREADABLE, scan.unreadable));
  AKIN_RETURN_IF_ERROR(MarkAway(client, options.paths, scan.to_upload));
  return UploadAll(client, scan, upload, summary.uploads);
}

std::string AsJson(const AddOptions& options, AddSummary summary) {
  UploadTotals& uploads = summary.uploads;
  return absl::StrFormat(
      R"({"summary":{"dryRun":%s,"uploaded":%d,"added":%d,"changed":%d,"moved":%d,"unchanged":%d,)"
      R"("failed":%d,"refusedEarlier":%d,"tracksAnalysed":%d,"tracksBack":%d,"tracksGoneMissing":%d,)"
      R"("tracksRelabelled":%d,"linked":%d}})",
      options.dry_run ? "true" : "false", summary.uploaded, uploads.files[v1::AddResponse::ADDED],
      uploads.files[v1::AddResponse::UPDATED], uploads.files[v1::AddResponse::MOVED],
      summary.unchanged, uploads.failed, summary.refused_earlier, uploads.analysed_tracks,
      summary.returned, uploads.gone_missing, summary.relabelled, summary.linked);
}

std::string AsText(const AddOptions& options, AddSummary summary) {
  UploadTotals& uploads = summary.uploads;
  std::string text = Counted(summary.uploaded, "file");
  if (options.dry_run) {
    text += " to upload";
  } else {
    absl::StrAppend(&text, " uploaded (", uploads.files[v1::AddResponse::ADDED], " new, ",
                    uploads.files[v1::AddResponse::UPDATED], " changed, ",
                    uploads.files[v1::AddResponse::MOVED], " moved), ",
                    Counted(uploads.analysed_tracks, "track"), " analysed");
  }
  absl::StrAppend(&text, ", ", summary.unchanged, " unchanged, ", uploads.failed, " failed");
  if (summary.relabelled > 0)
    absl::StrAppend(&text, ", ", Counted(summary.relabelled, "track"), " relabelled");
  if (summary.linked > 0)
    absl::StrAppend(&text, ", ", Counted(summary.linked, "song"), " linked to known tracks");
  if (summary.returned > 0)
    absl::StrAppend(&text, ", ", Counted(summary.returned, "track"), " back");
  if (options.prune || uploads.gone_missing > 0) {
    absl::StrAppend(
        &text, ", ", Counted(uploads.gone_missing, "track"),
        options.dry_run ? " to go missing, unless their files have only moved" : " gone missing");
  }
  return text;
}

void Tell(const Client& client, const AddOptions& options, const AddSummary& summary) {
  if (!summary.uploads.advice.empty()) Remark(summary.uploads.advice);
  if (client.json) Print(AsJson(options, summary) + "\n");
  if (options.quiet) return;
  if (summary.refused_earlier > 0)
    Remark(Counted(summary.refused_earlier, "file") +
           " refused earlier and unchanged since: see `akin failures`");
  Remark(AsText(options, summary));
}

absl::Status AddFolders(const Client& client, const AddOptions& options,
                        const DeliveryOptions& delivery, AddSummary& summary) {
  std::vector<TagRow> labels;
  if (!options.labels.empty()) {
    AKIN_ASSIGN_OR_RETURN(labels, ReadTagTable(options.labels));
  }
  AKIN_ASSIGN_OR_RETURN(const ScanRules rules, UpdateRules(client, options));
  const auto report = [&](const fs::path& path, const absl::Status& cause) {
    Remark(absl::StrCat("akin: ", path.string(), ": ", cause.message()));
    ++summary.uploads.failed;
  };
  AKIN_ASSIGN_OR_RETURN(ScanResult scan,
                        Scan(client, options.paths, rules, delivery.resend, report));
  AKIN_ASSIGN_OR_RETURN(summary.returned,
                        SettleTouched(client, options.dry_run, options.quiet, scan));
  if (!options.quiet) std::ranges::for_each(scan.old_complaints, Remark);
  summary.uploaded = std::ssize(scan.to_upload);
  summary.unchanged = scan.unchanged_count;
  summary.refused_earlier = scan.refused_count;

  if (!options.dry_run) {
    AKIN_RETURN_IF_ERROR(Send(client, options, delivery.upload, scan, summary));
    AKIN_RETURN_IF_ERROR(ApplyTagTable(client, labels).status());
  } else if (!options.quiet) {
    for (const ScannedFile& file : scan.to_upload) Remark("would upload " + file.path.string());
  }
  if (options.prune) {
    const auto tell = [&](const std::string& uri) {
      if (!options.quiet)
        Remark((options.dry_run ? "would go missing: " : "missing: ") + DisplayName(uri));
    };
    AKIN_ASSIGN_OR_RETURN(const int64_t pruned,
                          Prune(client, options.paths, rules, options.dry_run, tell));
    summary.uploads.gone_missing += pruned;
  }
  return absl::OkStatus();
}

absl::Status AddEverything(const Client& client, const AddOptions& options,
                           const DeliveryOptions& delivery, AddSummary& summary) {
  if (!options.paths.empty()) AKIN_RETURN_IF_ERROR(AddFolders(client, options, delivery, summary));
  if (!options.manifest.empty())
    AKIN_RETURN_IF_ERROR(AddManifest(client, options.manifest, delivery, summary));
  for (const std::string& url : options.subsonic_urls) {
    AKIN_ASSIGN_OR_RETURN(const SubsonicApi api, SubsonicApi::Connect(url, options.login));
    AKIN_RETURN_IF_ERROR(AddServer(client, api, delivery, summary));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunAdd(const Client& client, const AddOptions& options) {
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Call(v1::GetInfoRequest()));
  AKIN_RETURN_IF_ERROR(CheckKeepsMissingTracks(info));
  const DeliveryOptions delivery{
      {options.jobs > 0 ? options.jobs : JobsToKeepBusy(client, info), options.quiet},
      options.again   ? Resend::kAll
      : options.retry ? Resend::kRefused
                      : Resend::kNone,
      options.dry_run};
  AddSummary summary;
  const absl::Status status = AddEverything(client, options, delivery, summary);
  if (absl::IsUnavailable(status))
    return WithContext(status,
                       "stopped; what was added stays, and the same command goes on from there");
  AKIN_RETURN_IF_ERROR(status);
  summary.linked += summary.uploads.files[v1::AddResponse::KNOWN];
  Tell(client, options, summary);
  return summary.uploads.failed > 0 ? ReportedFailure() : absl::OkStatus();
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
