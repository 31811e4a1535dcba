#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "common/files.h"

namespace akin {

namespace fs = std::filesystem;

absl::Status RunBackup(const Client& client, const BackupOptions& options) {
  std::error_code error;
  if (fs::exists(RealPath(options.file) += "-wal", error)) {
    return FailedPrecondition(options.file.string(), " is a database in use; name another file");
  }
  if (!options.replace && fs::is_regular_file(options.file, error)) {
    return absl::AlreadyExistsError(options.file.string() +
                                    " exists; write over it with --replace");
  }
  AtomicFile file(options.file, kPrivateMode);
  size_t bytes = 0;
  AKIN_RETURN_IF_ERROR(client.server.Call(v1::BackupRequest(), [&](const v1::BackupPiece& piece) {
    file.Append(piece.data());
    bytes += piece.data().size();
  }));
  AKIN_RETURN_IF_ERROR(file.Commit());
  Remark(
      absl::StrCat("backed up ", (bytes + 999'999) / 1'000'000, " MB to ", options.file.string()));
  return absl::OkStatus();
}

absl::Status RunRestore(const Client& client, const BackupOptions& options) {
  std::error_code error;
  if (const uintmax_t log_bytes = fs::file_size(RealPath(options.file) += "-wal", error);
      !error && log_bytes > 0) {
    return FailedPrecondition(
        options.file.string(),
        " has its latest changes in the -wal file beside it; serve it, and use `akin backup`");
  }
  v1::RestoreRequest::Header header;
  header.set_size_bytes(static_cast<int64_t>(fs::file_size(options.file, error)));
  if (error) return absl::ErrnoToStatus(error.value(), options.file.string());
  header.set_replace(options.replace);
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Upload(header, options.file));
  if (client.json) PrintJson(info);
  Remark("restored " + Counted(info.track_count(), "track"));
  return absl::OkStatus();
}

absl::Status RunCheck(const Client& client) {
  AKIN_ASSIGN_OR_RETURN(const v1::LibraryReport report,
                        client.server.Call(v1::CheckLibraryRequest()));
  if (client.json) {
    PrintJson(report);
  } else {
    for (const std::string& fault : report.faults()) Print(Printable(fault) + "\n");
  }
  Remark(absl::StrCat(Counted(report.track_count(), "track"), " checked, ",
                      Counted(report.fault_count(), "fault")));
  if (report.fault_count() == 0) return absl::OkStatus();
  Remark(
      "`akin add --again FILE` mends a track, and `akin restore --replace BACKUP` a damaged "
      "database file.");
  return ReportedFailure();
}

}  // namespace akin
