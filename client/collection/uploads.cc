#include "client/collection/uploads.h"

#include <mutex>

#include "client/collection/prune.h"
#include "client/rpc/json.h"
#include "common/limits.h"
#include "common/parallel.h"
#include "common/progress_bar.h"

namespace akin {
namespace {

// Where a file's tracks wait while another takes its name. No file has this name, so if the run is
// interrupted, the next one finds them as any moved file's.
std::string WaitingUri(const std::string& uri) { return uri + ".akin-moving"; }

// Its path may still lead to the file, through a link that was left in its place.
bool HasLeft(const std::string& uri) {
  const std::optional<std::filesystem::path> path = PathOfUri(uri);
  std::error_code error;
  return IsGone(uri) || (path && std::filesystem::canonical(*path, error) != *path && !error);
}

// A file that the first round left undecided.
struct Question {
  std::vector<std::string> same_audio_uris;
  v1::AddRequest::Header answer;
};
// By the file's number.
using Questions = std::map<size_t, Question>;

// Gives each file the first of its candidates that has lost its audio and is not yet taken.
void AnswerQuestions(const std::vector<ScannedFile>& files, Questions& questions) {
  std::map<std::string, Question*> changed;
  for (auto& [number, question] : questions) changed[FileUri(files[number].path)] = &question;
  std::set<std::string> taken;
  for (auto& [number, question] : questions) {
    for (const std::string& uri : question.same_audio_uris) {
      if (!(changed.contains(uri) || HasLeft(uri)) || !taken.insert(uri).second) continue;
      question.answer.add_moved_from(uri);
      if (changed.contains(uri)) {
        question.answer.add_moved_from(WaitingUri(uri));
        changed.at(uri)->answer.set_displaced_uri(WaitingUri(uri));
      }
      break;
    }
  }
}

class Uploader {
 public:
  Uploader(const Client& client, const std::vector<ScannedFile>& files, UploadTotals& totals)
      : client_(client), files_(files), totals_(totals), progress_("adding", files.size()) {}

  absl::Status Run(int jobs) {
    ThreadPool pool(jobs);
    v1::AddRequest::Header asking;
    asking.set_ask_about_moves(true);
    pool.ForEach(files_.size(), [&](size_t number) { Send(number, asking); });

    AnswerQuestions(files_, questions_);
    const std::vector<Questions::value_type> answered(questions_.begin(), questions_.end());
    pool.ForEach(answered.size(),
                 [&](size_t i) { Send(answered[i].first, answered[i].second.answer); });
    return outage_;
  }

 private:
  absl::StatusOr<v1::AddResponse> Upload(const ScannedFile& file,
                                         v1::AddRequest::Header header) const {
    AKIN_ASSIGN_OR_RETURN(const FileState state, StateOf(file));
    if (state.size_bytes > kMaxUploadBytes)
      return InvalidArgument("larger than the limit of 8 GiB");
    *header.mutable_source() = client_.SourceOf(file.path);
    header.set_size_bytes(state.size_bytes);
    header.set_stamp(state.stamp);
    header.mutable_cuts()->Add(file.cuts.begin(), file.cuts.end());
    return client_.server.Upload(header, file.path);
  }

  void Send(size_t number, const v1::AddRequest::Header& header) {
    if (const std::lock_guard lock(mutex_); !outage_.ok()) return;
    const absl::StatusOr<v1::AddResponse> response = Upload(files_[number], header);
    const std::lock_guard lock(mutex_);
    if (response.ok() && response->outcome() == v1::AddResponse::UNDECIDED) {
      questions_[number].same_audio_uris.assign(response->same_audio_uris().begin(),
                                                response->same_audio_uris().end());
      progress_.AddToTotal(1);
    } else if (response.ok()) {
      OnStored(files_[number].path, *response);
    } else {
      OnFailure(files_[number].path, response.status());
    }
    progress_.Advance();
  }

  void OnStored(const std::string& path, const v1::AddResponse& response) {
    ++totals_.files[response.outcome()];
    totals_.analysed_tracks += response.analysed_count();
    for (const std::string& cause : response.skipped_cuts())
      progress_.Print(absl::StrCat(path, ": left out ", cause));
    if (response.removed_count() > 0) {
      progress_.Print(
          absl::StrCat(path, ": takes the place of ", Counted(response.removed_count(), "track")));
    }
    for (const v1::Track& track : response.tracks()) {
      if (client_.json) PrintJson(track);
    }
  }

  void OnFailure(const std::filesystem::path& path, const absl::Status& status) {
    // A full disk would fail each of the other files too.
    if (IsOutage(status) || absl::IsResourceExhausted(status)) {
      outage_ = status;
      return;
    }
    progress_.Print(absl::StrCat("akin: ", path.string(), ": ", status.message()));
    ++totals_.failed;
    if (absl::IsPermissionDenied(status)) {
      totals_.unsent_names.insert(path.filename());
    } else if (!absl::IsInvalidArgument(status)) {
      totals_.is_incomplete = true;
    }
  }

  const Client& client_;
  const std::vector<ScannedFile>& files_;

  std::mutex mutex_;
  // Guarded by mutex_ while a round runs.
  UploadTotals& totals_;
  ProgressBar progress_;
  Questions questions_;
  absl::Status outage_;
};

}  // namespace

absl::Status UploadAll(const Client& client, const std::vector<ScannedFile>& files, int jobs,
                       UploadTotals& totals) {
  return Uploader(client, files, totals).Run(jobs);
}

}  // namespace akin
