#include "common/audio_files.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/ascii.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

absl::Status ReadFailure(const std::error_code& error) {
  return absl::ErrnoToStatus(error.value(), "cannot read");
}

class Walk {
 public:
  explicit Walk(const FolderVisitor& visitor) : visitor_(visitor) {}

  // Starts at a named path or at the target of a link, unless an earlier start covers it.
  void Start(const fs::path& path, bool named) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (error) {
      if (named) visitor_.on_failure(path, ReadFailure(error));
      return;
    }
    const bool is_folder = fs::is_directory(real, error);
    if (stopped_ || (IsCovered(real) && (is_folder || HasAudioName(real)))) return;
    if (!is_folder && !named && !fs::is_regular_file(real, error)) return;
    if (!starts_.insert(real).second) return;
    if (is_folder) {
      Enter(real);
    } else {
      // A link's target may have any name, so the link's own name has decided already.
      stopped_ = !visitor_.on_files({real}, named || HasAudioName(path));
    }
  }

 private:
  bool IsCovered(fs::path path) const {
    while (path.has_relative_path()) {
      path = path.parent_path();
      if (starts_.contains(path)) return true;
    }
    return false;
  }

  void Enter(const fs::path& folder) {
    std::vector<fs::path> files;
    std::vector<fs::path> folders;
    std::vector<fs::path> links;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      // Only root may read a file system's lost+found, which would fail every scan of a drive.
      if (starts_.contains(entry->path()) || entry->path().filename() == "lost+found") continue;
      std::error_code vanished;
      if (entry->is_symlink(vanished)) {
        links.push_back(entry->path());
      } else if (entry->is_directory(vanished)) {
        folders.push_back(entry->path());
      } else if (entry->is_regular_file(vanished)) {
        files.push_back(entry->path());
      }
    }
    if (error) return visitor_.on_failure(folder, ReadFailure(error));
    for (std::vector<fs::path>* paths : {&files, &folders, &links}) {
      std::sort(paths->begin(), paths->end(),
                [](const fs::path& a, const fs::path& b) { return a.native() < b.native(); });
    }
    if (!files.empty()) stopped_ = !visitor_.on_files(files, false);
    for (const fs::path& child : folders) {
      if (!stopped_) Enter(child);
    }
    for (const fs::path& link : links) Start(link, false);
  }

  const FolderVisitor& visitor_;
  std::set<fs::path> starts_;
  bool stopped_ = false;
};

}  // namespace

bool HasAudioName(const fs::path& path) {
  static const std::set<std::string> kExtensions = {
      ".3g2",  ".3gp",  ".aa3", ".aac",  ".ac3", ".adts", ".aif",  ".aifc", ".aiff", ".alac",
      ".amr",  ".ape",  ".asf", ".au",   ".avi", ".bwf",  ".caf",  ".dff",  ".dsf",  ".dts",
      ".eac3", ".ec3",  ".fla", ".flac", ".flv", ".it",   ".m2ts", ".m4a",  ".m4b",  ".m4r",
      ".m4v",  ".mka",  ".mkv", ".mlp",  ".mod", ".mov",  ".mp+",  ".mp1",  ".mp2",  ".mp3",
      ".mp4",  ".mpa",  ".mpc", ".mpeg", ".mpg", ".mpga", ".mts",  ".oga",  ".ogg",  ".ogv",
      ".oma",  ".opus", ".ra",  ".rf64", ".rm",  ".s3m",  ".shn",  ".snd",  ".spx",  ".tak",
      ".thd",  ".ts",   ".tta", ".vob",  ".voc", ".w64",  ".wav",  ".wave", ".weba", ".webm",
      ".wma",  ".wmv",  ".wv",  ".xm"};
  return !path.filename().native().starts_with("._") &&
         kExtensions.contains(absl::AsciiStrToLower(path.extension().native()));
}

void WalkFolders(const std::vector<fs::path>& roots, const FolderVisitor& visitor) {
  Walk walk(visitor);
  for (const fs::path& root : roots) walk.Start(root, true);
}

absl::StatusOr<std::vector<fs::path>> FindAudioFiles(
    const std::vector<fs::path>& roots,
    const std::function<void(const fs::path&, const absl::Status&)>& on_failure) {
  for (const fs::path& root : roots) {
    std::error_code error;
    if (!fs::exists(root, error)) return NotFound(root.string(), ": no such file or folder");
  }
  std::vector<fs::path> found;
  const auto collect = [&](const std::vector<fs::path>& files, bool named) {
    std::copy_if(files.begin(), files.end(), std::back_inserter(found),
                 [&](const fs::path& file) { return named || HasAudioName(file); });
    return true;
  };
  WalkFolders(roots, {collect, on_failure});
  return found;
}

}  // namespace akin
