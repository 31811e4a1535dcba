#include "client/subsonic/same_files.h"

#include <set>

#include "client/collection/deliveries.h"
#include "common/text.h"

namespace akin {
namespace {

// Empty unless it has a title and an artist.
template <typename Tags>
std::string KeyOfTags(const Tags& tags) {
  if (tags.title().empty() || tags.artist().empty()) return "";
  return FoldName(absl::StrCat(tags.title(), "|", tags.artist(), "|", tags.album()));
}

// Each end of a path that starts after a slash.
std::vector<std::string> EndsOf(const std::string& path) {
  std::vector<std::string> ends;
  for (size_t slash = 0; (slash = path.find('/', slash)) != std::string::npos;)
    ends.push_back(path.substr(++slash));
  return ends;
}

// The library's files that may be a song, with their tracks.
class Suspects {
 public:
  using File = std::pair<std::string, std::string>;

  explicit Suspects(std::span<const SubsonicSong* const> songs) : songs_(songs) {
    for (size_t i = 0; i < songs.size(); ++i) {
      if (songs[i]->has_look_alike) continue;
      const std::string& path = songs[i]->path;
      if (!path.empty()) by_path_.emplace(path.substr(path.starts_with('/') ? 1 : 0), i);
      if (const std::string key = KeyOfTags(songs[i]->tags); !key.empty()) by_tags_.emplace(key, i);
    }
  }

  void Offer(const v1::Track& track) {
    const std::optional<std::filesystem::path> path = PathOfUri(track.uri());
    if (!path) return;
    std::set<size_t> fitting;
    for (const std::string& end : EndsOf(*path)) {
      for (auto [song, last] = by_path_.equal_range(end); song != last; ++song)
        fitting.insert(song->second);
    }
    for (auto [song, last] = by_tags_.equal_range(KeyOfTags(track)); song != last; ++song) {
      if (std::abs(songs_[song->second]->duration_seconds - track.duration_seconds()) < 2)
        fitting.insert(song->second);
    }
    if (fitting.empty()) return;
    auto& [tracks, songs] = files[{track.origin(), track.uri()}];
    tracks.push_back(track);
    songs.merge(fitting);
  }

  std::map<File, std::pair<std::vector<v1::Track>, std::set<size_t>>> files;

 private:
  const std::span<const SubsonicSong* const> songs_;
  std::multimap<std::string, size_t> by_path_;
  std::multimap<std::string, size_t> by_tags_;
};

}  // namespace

absl::StatusOr<std::vector<std::vector<v1::Track>>> FindSameFiles(
    const Client& client, std::span<const SubsonicSong* const> songs) {
  std::vector<std::vector<v1::Track>> same(songs.size());
  if (songs.empty()) return same;
  Suspects suspects(songs);
  v1::ListTracksRequest listing;
  listing.mutable_filter()->mutable_include()->add_uri_prefixes("file://");
  AKIN_RETURN_IF_ERROR(client.server.ForEachPage(listing, [&](const v1::ListTracksResponse& page) {
    for (const v1::Track& track : page.tracks()) suspects.Offer(track);
    return absl::OkStatus();
  }));
  // Asked without a stamp, the library tells each file's `content`, which starts with its size.
  std::vector<Delivery> files;
  files.reserve(suspects.files.size());
  for (const auto& [file, found] : suspects.files)
    files.push_back({"", client.server.shared_folders().SourceOf(file.second, file.first), ""});
  AKIN_ASSIGN_OR_RETURN(const auto verdicts, CheckDeliveries(client, files));

  std::vector<int> counts(songs.size());
  auto verdict = verdicts.begin();
  for (const auto& [file, found] : suspects.files) {
    const std::string& content = verdict++->content();
    for (const size_t i : found.second) {
      if (!content.starts_with(absl::StrCat(songs[i]->size_bytes, " "))) continue;
      same[i] = ++counts[i] == 1 ? found.first : std::vector<v1::Track>();
    }
  }
  return same;
}

}  // namespace akin
