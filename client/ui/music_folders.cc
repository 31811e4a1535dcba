#include "client/ui/music_folders.h"

#include <algorithm>

#include "common/audio_files.h"
#include "common/uri.h"

namespace akin {

namespace fs = std::filesystem;

absl::StatusOr<MusicFolders> MusicFolders::Create(const std::vector<fs::path>& folders) {
  MusicFolders music;
  for (const fs::path& folder : folders) {
    std::error_code error;
    const fs::path real = fs::canonical(folder, error);
    if (error || !fs::is_directory(real, error))
      return NotFound(folder.string(), ": no such folder");
    music.prefixes_.push_back(real / "");
  }
  return music;
}

bool MusicFolders::Allows(const fs::path& real) const {
  return HasAudioName(real) && std::ranges::any_of(prefixes_, [&](const std::string& prefix) {
           return real.native().starts_with(prefix);
         });
}

absl::StatusOr<UniqueFd> MusicFolders::Open(const std::string& uri) const {
  const auto refusal = [&] {
    return absl::PermissionDeniedError(
        prefixes_.empty()
            ? "to play music, start the page with its folder: akin ui ~/Music"
            : "this track is not an audio file in the folders that were given to `akin ui`");
  };
  const std::optional<fs::path> path = PathOfUri(uri);
  if (!path || !Allows(RealPath(*path))) return refusal();
  absl::StatusOr<UniqueFd> file = OpenForReading(*path);
  if (!file.ok()) return NotFound("this track's file is gone, or cannot be read");
  // A link may have been swapped in between the check and the opening.
  std::error_code error;
  if (!Allows(fs::read_symlink(PathOfOpenFile(*file), error))) return refusal();
  return file;
}

fs::path PathOfOpenFile(const UniqueFd& file) { return absl::StrCat("/proc/self/fd/", file.get()); }

}  // namespace akin
