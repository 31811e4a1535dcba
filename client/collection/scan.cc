#include "client/collection/scan.h"

#include <set>

#include "common/audio_files.h"
#include "common/files.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr int kBatchSize = 1000;
constexpr size_t kMaxBatchBytes = 2 << 20;

class Scanner {
 public:
  Scanner(const Client& client, const ScanRules& rules, Resend resend, const ReportFailure& report)
      : client_(client), rules_(rules), resend_(resend), report_(report) {
    request_.set_origin(client.origin);
  }

  bool OnFiles(const std::vector<fs::path>& files, bool named) {
    // A file that is named alone is divided just as it would be with its folder.
    if (const fs::path folder = files.front().parent_path(); folder != albums_folder_ || !named) {
      albums_ = FindAlbums(named ? FilesIn(folder) : files, rules_.CueEncodingOf(folder));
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
    if (!is_used) report_(sheet, NotFound("it describes no audio file in its folder"));
  }

  void OnAudio(const fs::path& path, bool named) {
    // `album/*` names both a sheet and its audio.
    if (named && !named_.insert(path).second) return;
    ScannedFile file{path};
    if (const auto album = albums_.find(path); album != albums_.end())
      file.sheet = std::make_shared<SheetNotes>(album->second);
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
    file.known_content = verdict.content();
    if (resend_ != Resend::kAll && MayBeOnlyTouched(file, seen.stamp)) {
      result_.touched.push_back(std::move(file));
    } else if (!(verdict.is_current() || verdict.may_return()) || resend_ == Resend::kAll ||
               (resend_ == Resend::kRefused && is_refused)) {
      result_.to_upload.push_back(std::move(file));
    } else if (is_refused) {
      ++result_.refused_count;
      if (file.has_tracks) result_.unreadable.push_back(std::move(seen));
    } else {
      ++result_.unchanged_count;
      if (file.sheet != nullptr && file.sheet->is_faulty)
        result_.old_complaints.insert(file.sheet->complaint);
      if (verdict.may_return()) result_.returned.push_back(std::move(seen));
    }
  }

  const Client& client_;
  const ScanRules& rules_;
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

absl::StatusOr<ScanResult> Scan(const Client& client, const std::vector<fs::path>& paths,
                                const ScanRules& rules, Resend resend,
                                const ReportFailure& report) {
  const SharedFolders& shared = client.server.shared_folders();
  const auto is_excluded = [&](const fs::path& path) {
    const SharedFolder* folder = shared.all().empty() ? nullptr : shared.Holding(FileUri(path));
    if (folder != nullptr)
      Remark(
          absl::StrCat(path.string(), " is mounted from \"", folder->origin, "\"; add it there"));
    return folder != nullptr || rules.Excludes(path);
  };
  Scanner scanner(client, rules, resend, report);
  WalkFolders(paths, {std::bind_front(&Scanner::OnFiles, &scanner), report, is_excluded});
  return std::move(scanner).Finish();
}

}  // namespace akin
