#include "client/collection/albums.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "common/audio_files.h"
#include "common/files.h"
#include "common/names.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// What survives of a name in the wrong encoding.
std::string AsciiOf(std::string name) {
  std::erase_if(name, [](char byte) { return !absl::ascii_isascii(byte); });
  return FoldName(name);
}

// A folder's audio files, to be found by a name that is nearly right.
class AudioNames {
 public:
  explicit AudioNames(std::span<const fs::path> files) {
    for (const fs::path& file : files) {
      if (HasAudioName(file)) by_stem_.emplace(FoldName(file.stem().string()), file);
    }
  }

  size_t size() const { return by_stem_.size(); }

  // The file of that name, or else all with its stem.
  std::vector<fs::path> Find(const fs::path& name) const {
    std::vector<fs::path> found = WithStem(name.stem());
    for (const fs::path& file : found) {
      if (FoldName(file.filename().string()) == FoldName(name.string())) return {file};
    }
    return found;
  }

  std::vector<fs::path> WithStem(const fs::path& stem) const {
    std::vector<fs::path> found;
    const auto [begin, end] = by_stem_.equal_range(FoldName(stem.string()));
    for (auto entry = begin; entry != end; ++entry) found.push_back(entry->second);
    return found;
  }

  // The one file that an unreadable name can mean, if there is one.
  std::vector<fs::path> FindUnreadable(const fs::path& name) const {
    std::vector<fs::path> found;
    for (const auto& [stem, file] : by_stem_) {
      if (size() == 1 || (AsciiOf(stem) != stem && AsciiOf(file.stem()) == AsciiOf(name.stem())))
        found.push_back(file);
    }
    return found.size() == 1 ? found : std::vector<fs::path>();
  }

  // Whether the album has been split, and `file` is now the song that it was named after: other
  // files are named after most of the other songs, and none after that one.
  bool IsTitleTrack(const fs::path& file, const std::vector<Cut>& cuts) const {
    if (cuts.size() < 2) return false;
    const std::string own = ComparableName(file.stem().string());
    std::vector<std::string> others;
    for (const auto& [stem, other] : by_stem_) {
      if (other.stem() != file.stem()) others.push_back(ComparableName(stem));
    }
    size_t split_count = 0;
    bool is_named_after_one = false;
    for (const Cut& cut : cuts) {
      const std::string title = ComparableName(cut.tags[kTitle].value_or(Value()).text);
      if (title.empty()) continue;
      const bool is_split = std::ranges::any_of(
          others, [&](const std::string& other) { return other.ends_with(title); });
      split_count += is_split ? 1 : 0;
      is_named_after_one |= !is_split && own.ends_with(title);
    }
    return is_named_after_one && split_count > 0 && 2 * split_count >= cuts.size() - 1;
  }

 private:
  std::multimap<std::string, fs::path> by_stem_;
};

CueSheet ReadSheet(const fs::path& path, const std::string& encoding) {
  const absl::StatusOr<std::string> bytes = ReadFile(path, kMaxCueSheetBytes);
  if (!bytes.ok()) return {{}, bytes.status()};
  CueSheet sheet = ParseCueSheet(*bytes);
  if (encoding.empty() || !(sheet.has_unreadable_text || sheet.files.empty())) return sheet;
  return ParseCueSheet(FromEncoding(*bytes, encoding).value_or(*bytes));
}

std::vector<fs::path> AudioOfEntry(const AudioNames& audio, const fs::path& sheet_path,
                                   const std::string& name, bool is_only_entry) {
  std::vector<fs::path> found = audio.Find(name);
  // Both "album.cue" and "album.flac.cue" are usual.
  const fs::path own = sheet_path.stem();
  if (found.empty() && is_only_entry)
    found = HasAudioName(own) ? audio.Find(own) : audio.WithStem(own);
  if (found.empty() && ToValidUtf8(name) != name && (is_only_entry || audio.size() > 1))
    found = audio.FindUnreadable(name);
  return found;
}

}  // namespace

bool IsCueSheetName(const fs::path& path) {
  return absl::EndsWithIgnoreCase(path.native(), ".cue") &&
         !path.filename().native().starts_with("._");
}

std::map<fs::path, Album> FindAlbums(std::span<const fs::path> files, const std::string& encoding) {
  std::map<fs::path, Album> albums;
  if (std::ranges::none_of(files, IsCueSheetName)) return albums;
  const AudioNames audio(files);
  std::map<fs::path, std::tuple<bool, bool, bool>> merits;
  for (const fs::path& path : files) {
    if (!IsCueSheetName(path)) continue;
    CueSheet sheet = ReadSheet(path, encoding);
    if (sheet.files.empty()) sheet.files.emplace_back();
    const bool is_sound = sheet.fault.ok();
    for (const CueSheet::File& entry : sheet.files) {
      if (is_sound ? entry.cuts.empty() : &entry != sheet.files.data()) continue;
      const std::string name = entry.name.substr(entry.name.find_last_of("/\\") + 1);
      const std::vector<fs::path> found = AudioOfEntry(audio, path, name, sheet.files.size() == 1);
      // Beside many files, such a sheet is only left over from splitting the album.
      if (found.empty() && audio.size() == 1 && entry.cuts.size() > 1) {
        Remark(absl::StrCat(path.string(), ": not used, since its audio \"", entry.name,
                            "\" is not there"));
      }
      for (const fs::path& file : found) {
        const std::tuple merit(is_sound, !sheet.has_unreadable_text, file.filename() == name);
        if ((albums.contains(file) && merit <= merits.at(file)) ||
            audio.IsTitleTrack(file, entry.cuts))
          continue;
        merits[file] = merit;
        albums[file] = {path, is_sound ? entry.cuts : std::vector<Cut>(), sheet.fault,
                        sheet.has_unreadable_text};
      }
    }
  }
  return albums;
}

}  // namespace akin
