#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/players/playlist_file.h"
#include "client/rpc/client.h"
#include "client/subsonic/api.h"
#include "common/attributes.h"
#include "common/track_labels.h"

// The CLI's commands. Answers go to standard output and all else to standard error. One that has
// named its failures already returns a status with an empty message.

namespace akin {

struct AddOptions {
  std::vector<std::filesystem::path> paths;
  std::vector<std::string> subsonic_urls;
  SubsonicLogin login;
  std::filesystem::path manifest;
  std::filesystem::path labels;
  // These two last from scan to scan.
  std::vector<std::string> excluded;
  std::optional<std::string> cue_encoding;
  bool quiet = false;
  bool prune = false;
  bool dry_run = false;
  bool retry = false;
  bool again = false;
  // 0 keeps every analysis slot of the server busy.
  int jobs = 0;
};
absl::Status RunAdd(const Client& client, const AddOptions& options);
absl::Status RunFailures(const Client& client);

struct ExcludeOptions {
  // None lists them.
  std::vector<std::string> patterns;
  bool drop = false;
  bool clear = false;
};
absl::Status RunExclude(const Client& client, const ExcludeOptions& options);

struct MoveOptions {
  // From and to, or none if only the origin changes.
  std::vector<std::filesystem::path> folders;
  std::optional<std::string> from_origin;
};
absl::Status RunMove(const Client& client, const MoveOptions& options);

struct MountOptions {
  // Without either, it lists them.
  std::filesystem::path here;
  std::filesystem::path there;
  bool drop = false;
};
absl::Status RunMount(const Client& client, const MountOptions& options);

struct BackupOptions {
  std::filesystem::path file;
  // The file for RunBackup, and the library's tracks for RunRestore.
  bool replace = false;
};
absl::Status RunBackup(const Client& client, const BackupOptions& options);
absl::Status RunRestore(const Client& client, const BackupOptions& options);
absl::Status RunCheck(const Client& client);

struct ReindexOptions {
  // With neither of these two, it goes on with the reindex that is under way.
  std::filesystem::path models;
  bool shipped = false;
  bool anyway = false;
  bool cancel = false;
};
absl::Status RunReindex(const Client& client, const ReindexOptions& options);

struct ListOptions {
  std::vector<std::string> words;
  v1::Filter filter;
  bool missing = false;
};
absl::Status RunList(const Client& client, const ListOptions& options);
absl::Status RunDuplicates(const Client& client, const v1::Filter& filter);

struct RemoveOptions {
  // With `missing`, none stands for all of this machine's.
  std::vector<std::string> tracks;
  // Only the missing ones among them.
  bool missing = false;
};
absl::Status RunRemove(const Client& client, const RemoveOptions& options);
// Of the server when `tracks` is empty.
absl::Status RunInfo(const Client& client, const std::vector<std::string>& tracks);

struct TagOptions {
  std::vector<std::string> tracks;
  TagEdits edits;
  bool reset = false;
  TrackLabels label_changes;
  bool clear_labels = false;
  // In place of all the above.
  std::filesystem::path labels;
};
absl::Status RunTag(const Client& client, const TagOptions& options);

struct AcceptOptions {
  v1::Filter filter;
  bool dry_run = false;
  bool undo = false;
};
absl::Status RunAccept(const Client& client, const AcceptOptions& options);

// The part of a question that all searching commands share.
struct SearchOptions {
  std::vector<std::string> seeds;
  std::vector<std::string> unlike;
  std::vector<std::string> avoid;
  // Of each of `seeds`, from the start of its track.
  std::optional<v1::TimeRange> range;
  // 0 for the server's usual count.
  int k = 0;
  v1::DescriptorKind kind = v1::DESCRIPTOR_DEFAULT;
  v1::Filter filter;
  // One query a seed, instead of one for all.
  bool each = false;
  // Albums or artists, instead of tracks.
  std::optional<v1::SimilarGroupsRequest::By> by;
};
absl::Status RunSimilar(const Client& client, const SearchOptions& options);
absl::Status RunDescribe(const Client& client, const SearchOptions& options);

struct ClassifyOptions {
  SearchOptions search;
  v1::ClassifyOptions::Method method = v1::ClassifyOptions::MODEL;
  bool timeline = false;
};
absl::Status RunClassify(const Client& client, const ClassifyOptions& options);

enum class ListFormat { kM3u, kXspf, kEdl };
struct ListOutput {
  // Empty for standard output.
  std::filesystem::path file;
  ListFormat format = ListFormat::kM3u;
  bool relative = false;
  PlaylistStyle style;
  // Of a Subsonic server that is to keep the list under this name.
  std::string subsonic_url;
  std::string name;
  SubsonicLogin login;
};
struct PlaylistOptions {
  SearchOptions search;
  // Without its query, and its random seed, which is drawn if that is not given.
  v1::PlaylistRequest request;
  std::optional<uint64_t> random_seed;
  ListOutput output;
};
absl::Status RunPlaylist(const Client& client, const PlaylistOptions& options);
// Puts the seeds' own tracks in order.
absl::Status RunOrder(const Client& client, const PlaylistOptions& options);
// From the first of two seeds to the second.
absl::Status RunPath(const Client& client, const PlaylistOptions& options);

enum class ExportFormat { kCsv, kJsonLines, kNpy };
struct ExportOptions {
  ExportFormat format = ExportFormat::kCsv;
  // Empty for standard output, except for kNpy.
  std::filesystem::path file;
  std::optional<v1::DescriptorKind> kind;
  bool for_inner_product = false;
  // Above 0, each track's neighbours take the place of its descriptor.
  int neighbour_count = 0;
  v1::Filter filter;
};
absl::Status RunExport(const Client& client, const ExportOptions& options);

}  // namespace akin
