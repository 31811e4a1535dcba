#include "client/collection/scan.h"

#include <sys/stat.h>

#include <set>

#include "client/collection/albums.h"
#include "common/audio_files.h"
#include "common/files.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr int kBatchSize = 1000;
constexpr size_t kMaxBatchBytes = 2 << 20;

std::vector<fs::path> FilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code vanished;
    if (!entry->is_symlink(vanished) && entry->is_regular_file(vanished))
      files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

class Scanner {
 public:
  Scanner(const Client& client, Resend resend, const ReportFailure& report)
      : client_(client), resend_(resend), report_(report) {
    request_.set_origin(client.origin);
  }

  bool OnFiles(const std::vector<fs::path>& files, bool named) {
    // A file that is named alone is divided just as it would be with its folder.
    if (const fs::path folder = files.front().parent_path(); folder != albums_folder_ || !named) {
      albums_ = FindAlbums(named ? FilesIn(folder) : files);
      albums_folder_ = named ? folder : "";
    }
    for (const fs::path& file : files) {
      if (named && IsCueSheetName(file)) {
        OnNamedSheet(file);
      } else if (named || HasAudioName(file)) {
        OnAudio(file, named);
      }
    }
    return outage_.ok();
  }

  absl::StatusOr<ScanResult> Finish() && {
    Check();
    AKIN_RETURN_IF_ERROR(outage_);
    return std::move(result_);
  }

 private:
  void OnNamedSheet(const fs::path& sheet) {
    bool is_used = false;
    for (const auto& [audio, album] : albums_) {
      is_used |= album.sheet == sheet;
      if (album.sheet == sheet) OnAudio(audio, true);
    }
    if (!is_used) report_(sheet, NotFound("it divides no audio file in its folder into tracks"));
  }

  void OnAudio(const fs::path& path, bool named) {
    // `album/*` names both a sheet and its audio.
    if (named && !named_.insert(path).second) return;
    ScannedFile file{path, {}, ""};
    if (const auto album = albums_.find(path); album != albums_.end()) {
      const absl::StatusOr<FileState> sheet = StateOf({album->second.sheet, {}, ""});
      if (!album->second.fault.ok()) {
        result_.held_back.push_back({FileUri(path), StateOf(file).value_or(FileState()).stamp});
        return report_(path, album->second.fault);
      }
      if (!sheet.ok()) return report_(album->second.sheet, sheet.status());
      file.cuts = album->second.cuts;
      file.sheet_stamp = sheet->stamp;
    }
    const absl::StatusOr<FileState> state = StateOf(file);
    if (!state.ok()) return report_(path, state.status());
    v1::CheckSourcesRequest::File& entry = *request_.add_files();
    entry.set_uri(FileUri(path));
    entry.set_stamp(state->stamp);
    request_bytes_ += entry.ByteSizeLong();
    batch_.push_back(std::move(file));
    if (request_.files_size() == kBatchSize || request_bytes_ > kMaxBatchBytes) Check();
  }

  void Check() {
    const absl::StatusOr<v1::CheckSourcesResponse> response = client_.server.Call(request_);
    outage_.Update(response.status());
    for (int i = 0; response.ok() && i < std::min(response->verdicts_size(), request_.files_size());
         ++i) {
      Sort(std::move(batch_[i]), {request_.files(i).uri(), request_.files(i).stamp()},
           response->verdicts(i));
    }
    request_.clear_files();
    request_bytes_ = 0;
    batch_.clear();
  }

  void Sort(ScannedFile file, Sighting seen, const v1::CheckSourcesResponse::Verdict& verdict) {
    file.has_tracks = verdict.track_count() > 0;
    const bool is_refused = !verdict.failure().empty();
    if (!(verdict.is_current() || verdict.may_return()) || resend_ == Resend::kAll ||
        (resend_ == Resend::kRefused && is_refused)) {
      result_.to_upload.push_back(std::move(file));
    } else if (is_refused) {
      ++result_.refused_count;
      if (file.has_tracks) result_.unreadable.push_back(std::move(seen));
    } else {
      ++result_.unchanged_count;
      if (verdict.may_return()) result_.returned.push_back(std::move(seen));
    }
  }

  const Client& client_;
  const Resend resend_;
  const ReportFailure& report_;
  fs::path albums_folder_;
  std::map<fs::path, Album> albums_;
  std::set<fs::path> named_;
  v1::CheckSourcesRequest request_;
  size_t request_bytes_ = 0;
  std::vector<ScannedFile> batch_;
  ScanResult result_;
  absl::Status outage_;
};

}  // namespace

absl::StatusOr<FileState> StateOf(const ScannedFile& file) {
  struct stat about {};
  if (stat(file.path.c_str(), &about) != 0) return ErrnoStatus("cannot read");
  return FileState{
      about.st_size,
      absl::StrCat(about.st_size, " ", about.st_mtim.tv_sec, ".", about.st_mtim.tv_nsec, " ",
                   about.st_ctim.tv_sec, ".", about.st_ctim.tv_nsec,
                   file.sheet_stamp.empty() ? "" : " ", file.sheet_stamp)};
}

absl::string_view SizeAndTimeOf(absl::string_view stamp) {
  return stamp.substr(0, stamp.find(' ', stamp.find(' ') + 1));
}

absl::StatusOr<ScanResult> Scan(const Client& client, const std::vector<fs::path>& paths,
                                Resend resend, const ReportFailure& report) {
  Scanner scanner(client, resend, report);
  WalkFolders(paths, {std::bind_front(&Scanner::OnFiles, &scanner), report});
  return std::move(scanner).Finish();
}

}  // namespace akin
