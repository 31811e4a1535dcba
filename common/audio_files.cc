#include "common/audio_files.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

absl::Status ReadFailure(const std::error_code& error) {
  return absl::ErrnoToStatus(error.value(), "cannot read");
}

constexpr char kNoMediaMark[] = ".nomedia";

// Albums are called "Trash", "Recycler" and "...And Justice for All", so only whole names count,
// and for those that start with a letter, their case too.
bool IsLeftBySystem(const fs::path& path) {
  static const std::set<std::string> kNames = {
      // Desktops and file systems.
      "$recycle.bin", "RECYCLED", "RECYCLER", "System Volume Information", "lost+found", ".trash",
      ".trashes", ".thumbnails", ".spotlight-v100", ".fseventsd", ".temporaryitems",
      ".documentrevisions-v100", "__macosx", ".zfs", ".snapshots",
      // NAS boxes and file servers.
      "#recycle", "#snapshot", "@eadir", "@sharesnap", "@tmp", "@recycle", "@recently-snapshot",
      ".@__thumb", ".@__qini", ".@upload_cache", ".recycle", ".snapshot", "~snapshot", ".streams",
      ".wdmc", ".appledouble", ".appledb", "Network Trash Folder", "Temporary Items",
      // Sync tools.
      ".stversions", ".sync", ".syncarchive", ".dropbox.cache", ".debris", ".rsync-partial",
      ".~tmp~", ".synologyworkingdirectory", ".tmp.drivedownload", ".tmp.driveupload",
      "files_trashbin", "files_versions"};
  std::string name = path.native().substr(path.native().rfind('/') + 1);
  if (!name.empty() && !absl::ascii_isalpha(name.front())) absl::AsciiStrToLower(&name);
  return kNames.contains(name) || name.starts_with(".trash-") || name.starts_with(".trashed-") ||
         name.starts_with(".pending-") || path.native().ends_with("/.local/share/Trash");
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
    if (IsLeftOut(real, is_folder, named) || !starts_.insert(real).second) return;
    if (is_folder) {
      Enter(real);
    } else {
      // A link's target may have any name, so the link's own name has decided already.
      stopped_ = !visitor_.on_files({real}, named || HasAudioName(path));
    }
  }

 private:
  // A pattern such as ~/Music/* names them too.
  bool IsLeftOut(const fs::path& real, bool is_folder, bool named) const {
    if (!named)
      return visitor_.is_excluded(real) || std::any_of(real.begin(), real.end(), IsLeftBySystem);
    const bool is_left_out =
        is_folder ? IsPassedOver(real, real, visitor_.is_excluded) : visitor_.is_excluded(real);
    if (is_left_out)
      Remark(real.string() + ": passed over, as excluded, mounted or left by a system");
    return is_left_out;
  }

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
      const fs::path& path = entry->path();
      if (path.filename() == kNoMediaMark) return;
      if (starts_.contains(path) || IsLeftBySystem(path) || visitor_.is_excluded(path)) continue;
      std::error_code vanished;
      if (entry->is_symlink(vanished)) {
        links.push_back(path);
      } else if (entry->is_directory(vanished)) {
        folders.push_back(path);
      } else if (entry->is_regular_file(vanished)) {
        files.push_back(path);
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
      ".wma",  ".wmv",  ".wv",  ".xm",   ".aax", ".aaxc", ".m4p"};
  return !path.filename().native().starts_with("._") &&
         kExtensions.contains(absl::AsciiStrToLower(path.extension().native()));
}

bool IsPassedOver(const fs::path& path, const fs::path& root, const IsExcluded& is_excluded) {
  for (fs::path step = path;
       step.has_relative_path() && step.native().size() >= root.native().size();
       step = step.parent_path()) {
    std::error_code error;
    if (IsLeftBySystem(step) || is_excluded(step) || fs::exists(step / kNoMediaMark, error))
      return true;
  }
  return false;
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
