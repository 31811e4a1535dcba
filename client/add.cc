#include <map>
#include <mutex>

#include "client/commands.h"
#include "client/output.h"
#include "client/prune.h"
#include "client/scan.h"
#include "client/tag.h"
#include "common/parallel.h"
#include "common/progress_bar.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// As akin.proto states it. Checking here spares sending the first 8 GiB.
constexpr int64_t kMaxUploadBytes = int64_t{8} << 30;

// The server cannot look at files, so it takes two turns to tell a move from a copy.
absl::StatusOr<v1::AddResponse> Upload(const Client& client, const ScannedFile& file) {
  AKIN_ASSIGN_OR_RETURN(const FileState state, StateOf(file));
  if (state.size_bytes > kMaxUploadBytes) return InvalidArgument("larger than the limit of 8 GiB");
  v1::AddRequest::Header header;
  *header.mutable_source() = client.SourceOf(file.path);
  header.set_size_bytes(state.size_bytes);
  header.set_stamp(state.stamp);
  header.mutable_cuts()->Add(file.cuts.begin(), file.cuts.end());
  header.set_ask_about_moves(true);
  AKIN_ASSIGN_OR_RETURN(v1::AddResponse response, client.server.Upload(header, file.path));
  if (response.outcome() != v1::AddResponse::UNDECIDED) return response;

  header.set_ask_about_moves(false);
  // One at a time, or two moved copies would both claim the same earlier name.
  static std::mutex claims_mutex;
  static std::set<std::string> claimed;
  for (const std::string& uri : response.same_audio_uris()) {
    if (const std::lock_guard lock(claims_mutex); IsGone(uri) && claimed.insert(uri).second) {
      header.set_moved_from(uri);
      break;
    }
  }
  return client.server.Upload(header, file.path);
}

struct Totals {
  std::map<v1::AddResponse::Outcome, int64_t> files;
  int64_t analysed_tracks = 0;
  int64_t failed = 0;
  // A failure that may not come again, after which a moved file could pass for a lost one.
  bool is_incomplete = false;
};

absl::Status UploadAll(const Client& client, const std::vector<ScannedFile>& files, int jobs,
                       Totals& totals) {
  ProgressBar progress("adding", files.size());
  std::mutex mutex;
  absl::Status outage;
  ThreadPool(jobs).ForEach(files.size(), [&](size_t i) {
    if (const std::lock_guard lock(mutex); !outage.ok()) return;
    const absl::StatusOr<v1::AddResponse> response = Upload(client, files[i]);
    const std::lock_guard lock(mutex);
    progress.Advance();
    const absl::Status& status = response.status();
    if (absl::IsUnavailable(status)) {
      outage = status;
    } else if (!status.ok()) {
      progress.Print(absl::StrCat("akin: ", files[i].path.string(), ": ", status.message()));
      ++totals.failed;
      totals.is_incomplete |= !absl::IsInvalidArgument(status) && !absl::IsPermissionDenied(status);
    } else {
      ++totals.files[response->outcome()];
      totals.analysed_tracks += response->analysed_count();
      for (const std::string& cause : response->skipped_cuts()) {
        progress.Print(absl::StrCat(files[i].path.string(), ": left out ", cause));
      }
      for (const v1::Track& track : response->tracks()) {
        if (client.json) PrintJson(track);
      }
    }
  });
  return outage;
}

}  // namespace

absl::Status RunAdd(const Client& client, const AddOptions& options) {
  std::vector<Label> labels;
  if (!options.labels.empty()) {
    AKIN_ASSIGN_OR_RETURN(labels, ReadLabelsFile(options.labels));
  }
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Call(v1::GetInfoRequest()));
  Totals totals;
  const auto report = [&](const fs::path& path, const absl::Status& cause) {
    Remark(absl::StrCat("akin: ", path.string(), ": ", cause.message()));
    ++totals.failed;
  };
  AKIN_ASSIGN_OR_RETURN(const ScanResult scan, Scan(client, options.paths, options.retry, report));

  std::string summary;
  if (options.dry_run) {
    for (const ScannedFile& file : scan.to_upload) Remark("would upload " + file.path.string());
    summary = absl::StrCat(Counted(scan.to_upload.size(), "file"), " to upload");
  } else {
    AKIN_RETURN_IF_ERROR(UploadAll(client, scan.to_upload,
                                   options.jobs > 0 ? options.jobs : info.analysis_slots() + 1,
                                   totals));
    AKIN_RETURN_IF_ERROR(ImportLabels(client, labels).status());
    summary = absl::StrCat(Counted(scan.to_upload.size(), "file"), " uploaded (",
                           totals.files[v1::AddResponse::ADDED], " new, ",
                           totals.files[v1::AddResponse::UPDATED], " changed, ",
                           totals.files[v1::AddResponse::MOVED], " moved), ",
                           Counted(totals.analysed_tracks, "track"), " analysed");
  }
  absl::StrAppend(&summary, ", ", scan.unchanged_count, " unchanged, ", totals.failed, " failed");
  if (options.prune && totals.is_incomplete) {
    summary += "; nothing was pruned, since some uploads did not finish";
  } else if (options.prune) {
    AKIN_ASSIGN_OR_RETURN(const int64_t removed, Prune(client, options.paths, options.dry_run));
    absl::StrAppend(
        &summary, ", ", Counted(removed, "track"),
        options.dry_run ? " to remove, unless their files have only moved" : " removed");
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
