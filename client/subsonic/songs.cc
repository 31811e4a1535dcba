#include "client/subsonic/songs.h"

#include <xxhash.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "common/attribute_fields.h"

namespace akin {
namespace {

constexpr int kSongsPerPage = 500;
// So that one fits a label, even percent-encoded.
constexpr size_t kMaxIdBytes = 255;

// As servers write where a file has no tag.
bool IsPlaceholder(const std::string& text) {
  return text == "[Unknown Artist]" || text == "[Unknown Album]" || text == "[unknown]" ||
         text == "[non-album tracks]";
}

SubsonicSong SongOf(const nlohmann::json& entry) {
  static constexpr std::array<std::pair<const char*, const Attribute*>, 8> kTagFields = {
      {{"title", &kTitle},
       {"artist", &kArtist},
       {"album", &kAlbum},
       {"genre", &kGenre},
       {"year", &kYear},
       {"track", &kTrackNumber},
       {"discNumber", &kDiscNumber},
       {"displayAlbumArtist", &kAlbumArtist}}};
  TagEdits tags;
  for (const auto& [field, tag] : kTagFields) {
    const Value value = Value::OfTag(*tag, TextAt(entry, field));
    if (value.is_known() && !IsPlaceholder(value.text)) tags[*tag] = value;
  }
  SubsonicSong song;
  song.id = TextAt(entry, "id");
  song.artist_id = TextAt(entry, "artistId").substr(0, kMaxIdBytes);
  song.path = TextAt(entry, "path");
  song.size_bytes = NumberAt(entry, "size");
  song.duration_seconds = NumberAt(entry, "duration");
  SetEdits(tags, song.tags);
  return song;
}

std::string HashInHex(const std::string& text) {
  return absl::StrCat(absl::Hex(XXH3_64bits(text.data(), text.size()), absl::kZeroPad16));
}

}  // namespace

absl::StatusOr<std::vector<SubsonicSong>> ListSongs(const SubsonicApi& api) {
  std::vector<SubsonicSong> songs;
  std::set<std::string> ids;
  // A server may give less than a page without being at its end, or ignore the offset.
  for (size_t offset = 0, known = SIZE_MAX; std::exchange(known, ids.size()) != ids.size();) {
    AKIN_ASSIGN_OR_RETURN(const nlohmann::json page,
                          api.Call("search3", {{"query", ""},
                                               {"artistCount", "0"},
                                               {"albumCount", "0"},
                                               {"songCount", absl::StrCat(kSongsPerPage)},
                                               {"songOffset", absl::StrCat(offset)}}));
    for (const nlohmann::json& entry : ItemsAt(page, "searchResult3", "song")) {
      ++offset;
      SubsonicSong song = SongOf(entry);
      if (!song.id.empty() && song.id.size() <= kMaxIdBytes && ids.insert(song.id).second)
        songs.push_back(std::move(song));
    }
  }
  return songs;
}

absl::StatusOr<SubsonicSong> GetSong(const SubsonicApi& api, const std::string& id) {
  AKIN_ASSIGN_OR_RETURN(const nlohmann::json answer, api.Call("getSong", {{"id", id}}));
  SubsonicSong song = SongOf(answer.value("song", nlohmann::json()));
  if (song.id.empty()) return FailedPrecondition("the media server neither has nor lacks it");
  return song;
}

void SetDigests(std::span<SubsonicSong> songs) {
  std::map<std::string, int> counts;
  for (SubsonicSong& song : songs) {
    song.digest = HashInHex(absl::StrCat(song.size_bytes, " ", song.duration_seconds, " ",
                                         song.path, "\n", song.tags.SerializeAsString()));
    ++counts[song.digest];
  }
  for (SubsonicSong& song : songs) {
    song.has_look_alike = counts[song.digest] > 1;
    if (song.has_look_alike) song.digest = HashInHex(song.digest + song.id);
  }
}

}  // namespace akin
