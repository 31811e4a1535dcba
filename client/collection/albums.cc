#include "client/collection/albums.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "common/audio_files.h"
#include "common/files.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxSheetBytes = 1 << 20;

// A folder's audio files, to be found by a name that is nearly right.
class AudioNames {
 public:
  explicit AudioNames(std::span<const fs::path> files) {
    for (const fs::path& file : files) {
      if (HasAudioName(file)) by_stem_.emplace(FoldName(file.stem().string()), file);
    }
  }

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

 private:
  std::multimap<std::string, fs::path> by_stem_;
};

}  // namespace

bool IsCueSheetName(const fs::path& path) {
  return absl::EndsWithIgnoreCase(path.native(), ".cue") &&
         !path.filename().native().starts_with("._");
}

std::map<fs::path, Album> FindAlbums(std::span<const fs::path> files) {
  std::map<fs::path, Album> albums;
  if (std::ranges::none_of(files, IsCueSheetName)) return albums;
  const AudioNames audio(files);
  for (const fs::path& path : files) {
    if (!IsCueSheetName(path)) continue;
    const absl::StatusOr<std::string> bytes = ReadFile(path, kMaxSheetBytes);
    CueSheet sheet = bytes.ok() ? ParseCueSheet(*bytes) : CueSheet{{}, bytes.status()};
    if (sheet.files.empty() && !sheet.fault.ok()) sheet.files.emplace_back();
    for (const CueSheet::File& entry : sheet.files) {
      // A sheet that lists a file a track has nothing to divide.
      if (entry.cuts.size() < 2 && (sheet.fault.ok() || sheet.files.size() > 1)) continue;
      std::vector<fs::path> found =
          audio.Find(entry.name.substr(entry.name.find_last_of("/\\") + 1));
      if (found.empty() && sheet.files.size() == 1) {
        // Both "album.cue" and "album.flac.cue" are usual.
        found = HasAudioName(path.stem()) ? audio.Find(path.stem()) : audio.WithStem(path.stem());
      }
      // Beside many files, such a sheet is only left over from splitting the album.
      if (found.empty() && std::ranges::count_if(files, HasAudioName) == 1) {
        Remark(absl::StrCat(path.string(), ": not used, since its audio \"", entry.name,
                            "\" is not there"));
      }
      for (const fs::path& file : found) {
        const Album album{path, entry.cuts, WithContext(sheet.fault, path.filename().string())};
        const auto [known, is_new] = albums.emplace(file, album);
        if (!is_new && !known->second.fault.ok()) known->second = album;
      }
    }
  }
  return albums;
}

}  // namespace akin
