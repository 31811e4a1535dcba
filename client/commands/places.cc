// The commands that say where music is, and where not to look.

#include "client/collection/scan_rules.h"
#include "client/commands/commands.h"
#include "client/commands/output.h"
#include "common/files.h"
#include "common/table.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// A folder of another machine, or one that is gone or has become a link, is taken as it is written.
fs::path AsWritten(const fs::path& folder) {
  std::error_code error;
  return fs::absolute(folder, error).lexically_normal() / "";
}

// The machine that has added most of the first tracks there, if that is another one.
absl::StatusOr<std::string> OriginUnder(const Client& client, const fs::path& folder) {
  v1::ListTracksRequest request;
  request.mutable_filter()->mutable_include()->add_uri_prefixes(FileUri(folder));
  AKIN_ASSIGN_OR_RETURN(const v1::ListTracksResponse page, client.server.Call(request));
  std::map<std::string, int> counts;
  for (const v1::Track& track : page.tracks()) {
    if (track.origin() != client.origin) ++counts[track.origin()];
  }
  if (counts.empty())
    return NotFound("no other machine has added tracks under ", folder.string(),
                    "; `akin info ID` shows where a track is");
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

void ListMounts(const SharedFolders& shared) {
  if (shared.all().empty()) return Remark("No folder is mounted.");
  Table table({"HERE", "THERE", "ORIGIN"});
  for (const SharedFolder& folder : shared.all())
    table.AddRow({DisplayName(folder.here), DisplayName(folder.there), folder.origin});
  Print(table.ToString());
}

}  // namespace

absl::Status RunExclude(const Client& client, const ExcludeOptions& options) {
  absl::StatusOr<ScanRules> rules = ScanRules::Fetch(client);
  if (options.clear && absl::IsDataLoss(rules.status())) rules = ScanRules();
  AKIN_RETURN_IF_ERROR(rules.status());
  if (options.clear) {
    for (const std::string& pattern : std::vector(rules->excluded())) rules->DropExclusion(pattern);
    return rules->Store(client);
  }
  if (options.patterns.empty()) {
    for (const std::string& pattern : rules->excluded()) Print(Printable(pattern) + "\n");
    if (rules->excluded().empty()) Remark("Nothing is excluded.");
    return absl::OkStatus();
  }
  for (const std::string& argument : options.patterns) {
    const std::string pattern = ScanRules::PatternOf(argument);
    if (!options.drop) {
      rules->Exclude(pattern);
    } else if (!rules->DropExclusion(pattern) && !rules->DropExclusion(argument)) {
      return NotFound(argument, " is not among the patterns; `akin exclude` lists them");
    }
  }
  AKIN_RETURN_IF_ERROR(rules->Store(client));
  Remark(
      options.drop
          ? "The next `akin add` takes these in."
          : "Scans now pass these over. `akin add --prune` sets aside the tracks that they have.");
  return absl::OkStatus();
}

absl::Status RunMove(const Client& client, const MoveOptions& options) {
  const fs::path from = options.folders.empty() ? "/" : AsWritten(options.folders.front());
  const fs::path to = options.folders.empty() ? "/" : RealPath(options.folders.back()) / "";
  if (std::error_code error; !fs::is_directory(to, error))
    return NotFound(options.folders.back().string(), ": no such folder on this machine");
  Client earlier = client;
  earlier.origin = ToValidUtf8(options.from_origin.value_or(client.origin));
  v1::MoveSourcesRequest request;
  request.mutable_from()->set_origin(earlier.origin);
  request.mutable_from()->set_uri(FileUri(from));
  request.mutable_to()->set_origin(client.origin);
  request.mutable_to()->set_uri(FileUri(to));
  AKIN_ASSIGN_OR_RETURN(const ScanRules earlier_rules, ScanRules::Fetch(earlier));
  AKIN_ASSIGN_OR_RETURN(ScanRules rules, ScanRules::Fetch(client));
  AKIN_ASSIGN_OR_RETURN(const v1::MoveSourcesResponse moved, client.server.Call(request));
  if (moved.moved_count() + moved.left_count() == 0) {
    return NotFound("\"", earlier.origin, "\" has added no file under ", from.string(),
                    "; `akin info ID` shows a track's file and origin");
  }
  rules.TakeOver(earlier_rules, from, to);
  AKIN_RETURN_IF_ERROR(rules.Store(client));
  if (client.json) PrintJson(moved);
  Remark(absl::StrCat(Counted(moved.moved_count(), "file"), " moved",
                      moved.merged_count() == 0 ? ""
                                                : absl::StrCat(", ", moved.merged_count(),
                                                               " of them joined with their copies"),
                      ". If any were missing, the next `akin add` brings them back."));
  if (moved.left_count() == 0) return absl::OkStatus();
  return FailedPrecondition(Counted(moved.left_count(), "file"),
                            " stayed, since the library has other audio at the new place");
}

absl::Status RunMount(const Client& client, const MountOptions& options) {
  SharedFolders shared = client.server.shared_folders();
  if (options.here.empty()) {
    ListMounts(shared);
    return absl::OkStatus();
  }
  const std::string here = FileUri(RealPath(options.here) / "");
  if (options.drop) {
    if (!shared.Drop(here))
      return NotFound(options.here.string(), " is not mounted; `akin mount` lists those that are");
  } else {
    if (std::error_code error; !fs::is_directory(options.here, error))
      return NotFound(options.here.string(), ": no such folder on this machine");
    AKIN_ASSIGN_OR_RETURN(const std::string origin, OriginUnder(client, AsWritten(options.there)));
    shared.Put({here, FileUri(AsWritten(options.there)), origin});
  }
  AKIN_RETURN_IF_ERROR(shared.Write(SharedFolders::UsualFile()));
  ListMounts(shared);
  return absl::OkStatus();
}

}  // namespace akin
