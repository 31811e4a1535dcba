#include "client/collection/presence.h"
#include "client/collection/uploads.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "common/files.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<v1::Info> Start(const Client& client, const ReindexOptions& options) {
  v1::StartReindexRequest::Header header;
  header.set_shipped(options.shipped);
  std::vector<fs::path> files;
  if (!options.models.empty()) {
    AKIN_ASSIGN_OR_RETURN(files, FindModelFiles(options.models));
  }
  for (const fs::path& file : files) {
    std::error_code error;
    header.add_file_sizes(static_cast<int64_t>(fs::file_size(file, error)));
    if (error) return absl::ErrnoToStatus(error.value(), file.string());
  }
  return client.server.Upload(header, files);
}

absl::Status ForEachAwaiting(const Client& client,
                             const std::function<void(const v1::Track&)>& visit) {
  v1::ListTracksRequest request;
  request.set_only_awaiting_reindex(true);
  return client.server.ForEachPage(request, [&](const v1::ListTracksResponse& page) {
    std::ranges::for_each(page.tracks(), visit);
    return absl::OkStatus();
  });
}

// Why this machine cannot send a track's audio, if it cannot.
std::optional<std::string> Obstacle(const Client& client, const v1::Track& track) {
  if (!PathOfUri(track.uri())) return "another program added it, and must add it again";
  if (track.origin() != client.origin)
    return "run `akin reindex` on \"" + track.origin() + "\", which added it";
  if (IsGone(track.uri())) return "the file is gone";
  return std::nullopt;
}

absl::Status SendAgain(const Client& client, const v1::Info& server) {
  AKIN_RETURN_IF_ERROR(CheckKeepsMissingTracks(server));
  std::set<fs::path> files;
  AKIN_RETURN_IF_ERROR(ForEachAwaiting(client, [&](const v1::Track& track) {
    if (!Obstacle(client, track)) files.insert(DisplayName(track.uri()));
  }));
  const auto report = [](const fs::path& path, const absl::Status& cause) {
    Remark(absl::StrCat("akin: ", path.string(), ": ", cause.message()));
  };
  AKIN_ASSIGN_OR_RETURN(const ScanResult scan,
                        Scan(client, {files.begin(), files.end()}, {}, Resend::kAll, report));
  UploadTotals totals;
  // Only the tracks that are left over go to standard output.
  AKIN_RETURN_IF_ERROR(UploadAll({client.server, client.origin, false}, scan,
                                 {JobsToKeepBusy(client, server)}, totals));
  Remark(Counted(totals.analysed_tracks, "track") + " analysed");
  return absl::OkStatus();
}

absl::StatusOr<int64_t> ListLeftOver(const Client& client) {
  int64_t count = 0;
  AKIN_RETURN_IF_ERROR(ForEachAwaiting(client, [&](const v1::Track& track) {
    ++count;
    if (client.json) return PrintJson(track);
    Print(Printable(absl::StrCat(track.id(), " ", DisplayName(track.uri()), ": ",
                                 Obstacle(client, track).value_or("it could not be added again"))) +
          "\n");
  }));
  return count;
}

absl::Status Finish(const Client& client, v1::FinishReindexRequest::Ending ending,
                    const std::string& remark) {
  v1::FinishReindexRequest request;
  request.set_ending(ending);
  AKIN_RETURN_IF_ERROR(client.server.Call(request).status());
  Remark(remark);
  return absl::OkStatus();
}

}  // namespace

absl::Status RunReindex(const Client& client, const ReindexOptions& options) {
  using Request = v1::FinishReindexRequest;
  if (options.cancel) return Finish(client, Request::CANCEL, "the library keeps its models");
  const bool names_models = options.shipped || !options.models.empty();
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, names_models
                                                 ? Start(client, options)
                                                 : client.server.Call(v1::GetInfoRequest()));
  if (!info.has_reindex() && !names_models) {
    return FailedPrecondition(
        "no reindex is under way; name the new models with --models FOLDER or --shipped");
  }
  if (!info.has_reindex()) {
    Remark("the library has these models already");
    return absl::OkStatus();
  }
  AKIN_RETURN_IF_ERROR(SendAgain(client, info));
  AKIN_ASSIGN_OR_RETURN(const int64_t left_over, ListLeftOver(client));
  if (left_over == 0) return Finish(client, Request::SWITCH, "the library now has the new models");
  if (options.anyway) {
    return Finish(client, Request::SWITCH_ANYWAY,
                  absl::StrCat("the library now has the new models, which will not find the ",
                               Counted(left_over, "track"), " listed until added again"));
  }
  return FailedPrecondition(
      "the old models go on answering, for the sake of the ", Counted(left_over, "track"),
      " listed. `akin add --prune` finds moved files and sets lost ones aside; then run "
      "`akin reindex` again. Or switch now with `akin reindex --anyway`");
}

}  // namespace akin
