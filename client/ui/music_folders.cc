#include "client/ui/music_folders.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "common/audio_files.h"
#include "common/text.h"
#include "common/uri.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// Best first.
constexpr std::array kCoverWords = {"cover", "folder", "front", "album"};

bool HasPictureName(const fs::path& path) {
  const std::string extension = FoldName(path.extension().string());
  return !path.filename().native().starts_with('.') &&
         (extension == ".jpg" || extension == ".jpeg" || extension == ".png" ||
          extension == ".webp");
}

size_t RankAsCover(const fs::path& picture) {
  const std::string name = FoldName(picture.stem().string());
  const auto is_in_name = [&](const char* word) { return absl::StrContains(name, word); };
  if (is_in_name("back")) return kCoverWords.size();
  return std::ranges::find_if(kCoverWords, is_in_name) - kCoverWords.begin();
}

}  // namespace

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

absl::StatusOr<UniqueFd> MusicFolders::OpenAllowed(const fs::path& path,
                                                   IsNamedRightly is_named_rightly) const {
  const auto allows = [&](const fs::path& real) {
    return is_named_rightly(real) && std::ranges::any_of(prefixes_, [&](const std::string& prefix) {
             return real.native().starts_with(prefix);
           });
  };
  const auto refusal = [&] {
    return absl::PermissionDeniedError(
        prefixes_.empty()
            ? "to play music, start the page with its folder: akin ui ~/Music"
            : "this track is not an audio file in the folders that were given to `akin ui`");
  };
  if (path.empty() || !allows(RealPath(path))) return refusal();
  absl::StatusOr<UniqueFd> file = OpenForReading(path);
  if (!file.ok()) return NotFound("this track's file is gone, or cannot be read");
  // A link may have been swapped in between the check and the opening.
  std::error_code error;
  if (!allows(fs::read_symlink(PathOfOpenFile(*file), error))) return refusal();
  return file;
}

absl::StatusOr<UniqueFd> MusicFolders::Open(const std::string& uri) const {
  return OpenAllowed(PathOfUri(uri).value_or(""), HasAudioName);
}

absl::StatusOr<MusicFolders::Cover> MusicFolders::OpenCover(const std::string& uri) const {
  AKIN_RETURN_IF_ERROR(Open(uri).status());
  std::vector<fs::path> pictures = FilesIn(fs::path(DisplayName(uri)).parent_path());
  std::erase_if(pictures, std::not_fn(HasPictureName));
  const auto best = std::ranges::min_element(pictures, {}, [](const fs::path& picture) {
    return std::pair(RankAsCover(picture), picture);
  });
  // Among several pictures with other names, any might be a scan of the booklet.
  if (best == pictures.end() || (pictures.size() > 1 && RankAsCover(*best) == kCoverWords.size()))
    return NotFound("this track's folder has no cover");
  AKIN_ASSIGN_OR_RETURN(UniqueFd file, OpenAllowed(*best, HasPictureName));
  return Cover{std::move(file), *best};
}

}  // namespace akin
