#include "client/mpd/music_directory.h"

#include <cmath>

#include "absl/strings/match.h"
#include "client/collection/albums.h"
#include "client/collection/lookup.h"
#include "common/files.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// libmpdclient gives a start in whole seconds.
constexpr double kStartSlackSeconds = 1.1;

std::map<fs::path, Album> AlbumsBeside(const fs::path& file) {
  return FindAlbums(FilesIn(file.parent_path()), "");
}

// How badly MPD's song of a cue sheet fits a track. Several files of one sheet each have a track
// that starts at 0, so numbers and lengths count too.
double Misfit(const MpdSong& song, const v1::Track& track) {
  if (std::abs(song.start_seconds - track.start_seconds()) > kStartSlackSeconds) return INFINITY;
  const int number = track.cut_number() != 0 ? track.cut_number() : track.track_number();
  return (song.track_number == number ? 0 : 1e6) +
         std::abs(song.duration_seconds - track.duration_seconds());
}

}  // namespace

absl::StatusOr<MusicDirectory> MusicDirectory::Create(const Client& client,
                                                      const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) return NotFound(folder.string(), ": no such folder");
  MusicDirectory directory(client);
  directory.roots_.emplace_back(RealPath(folder) / "", "");
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (std::error_code gone; entry->is_symlink(gone) && entry->is_directory(gone))
      directory.roots_.emplace_back(RealPath(entry->path()) / "", entry->path().filename() / "");
  }
  return directory;
}

std::vector<std::string> MusicDirectory::UriPrefixes() const {
  std::vector<std::string> prefixes;
  prefixes.reserve(roots_.size());
  for (const auto& [real, name] : roots_) prefixes.push_back(FileUri(real));
  return prefixes;
}

fs::path MusicDirectory::FileOf(const MpdSong& song) const {
  if (absl::StrContains(song.uri, "://")) return {};
  const fs::path path = fs::path(roots_.front().first) / song.uri;
  std::error_code error;
  return RealPath(fs::is_regular_file(path.parent_path(), error) ? path.parent_path() : path);
}

std::vector<fs::path> MusicDirectory::AudioOf(const MpdSong& song) const {
  const fs::path file = FileOf(song);
  std::vector<fs::path> audio;
  if (file.empty()) return audio;
  if (!IsCueSheetName(file)) return {file};
  for (const auto& [path, album] : AlbumsBeside(file)) {
    if (album.sheet == file) audio.push_back(path);
  }
  return audio;
}

absl::StatusOr<std::vector<int64_t>> MusicDirectory::TrackIdsOf(
    std::span<const MpdSong> songs) const {
  // By URI, since the machine that added the music may have another name.
  v1::ListTracksRequest request;
  v1::TrackSet& named = *request.mutable_filter()->mutable_include()->mutable_listed();
  std::vector<std::vector<fs::path>> audio;
  for (const MpdSong& song : songs) {
    for (const fs::path& file : audio.emplace_back(AudioOf(song)))
      named.add_uris(client_->SourceOf(file).uri());
  }
  AKIN_ASSIGN_OR_RETURN(const std::vector<v1::Track> tracks, ListAll(*client_, request));
  std::map<fs::path, std::vector<const v1::Track*>> by_file;
  for (const v1::Track& track : tracks) by_file[DisplayName(track.uri())].push_back(&track);

  std::vector<int64_t> ids;
  for (size_t i = 0; i < songs.size(); ++i) {
    std::optional<std::pair<double, int64_t>> best;
    for (const fs::path& file : audio[i]) {
      for (const v1::Track* track : by_file[file]) {
        const std::pair fit(Misfit(songs[i], *track), track->id());
        best = std::min(best.value_or(fit), fit);
      }
    }
    ids.push_back(best ? best->second : 0);
  }
  return ids;
}

absl::StatusOr<std::string> MusicDirectory::MpdNameOf(const fs::path& file) const {
  for (const auto& [real, name] : roots_) {
    if (file.native().starts_with(real)) return name + file.native().substr(real.size());
  }
  return NotFound("it is not in MPD's music folder");
}

absl::StatusOr<MpdSong> MusicDirectory::Enqueue(const v1::Track& track, MpdPlayer& player) const {
  const fs::path file = DisplayName(track.uri());
  MpdSong entry;
  AKIN_ASSIGN_OR_RETURN(entry.uri, MpdNameOf(file));
  TimeRange part;
  if (track.cut_number() != 0) {
    // MPD shows a sheet, or a file that holds one, as a folder, whose songs have the sheet's tags.
    const auto albums = AlbumsBeside(file);
    const fs::path holder = albums.contains(file) ? albums.at(file).sheet : file;
    const std::vector<MpdSong> songs =
        player.SongsIn(MpdNameOf(holder).value_or(entry.uri)).value_or(std::vector<MpdSong>());
    const auto misfit = [&](const MpdSong& song) {
      return song.uri == entry.uri ? INFINITY : Misfit(song, track);
    };
    const auto best = std::ranges::min_element(songs, {}, misfit);
    if (best != songs.end() && std::isfinite(misfit(*best))) {
      entry.uri = best->uri;
    } else {
      part = {track.start_seconds(), track.start_seconds() + track.duration_seconds()};
    }
  }
  AKIN_ASSIGN_OR_RETURN(entry.id, player.Append(entry.uri, part));
  return entry;
}

}  // namespace akin
