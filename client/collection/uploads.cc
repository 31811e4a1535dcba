#include "client/collection/uploads.h"

#include <set>

#include "absl/synchronization/mutex.h"
#include "client/collection/moves.h"
#include "client/collection/presence.h"
#include "client/collection/twins.h"
#include "common/json.h"
#include "common/limits.h"
#include "common/parallel.h"
#include "common/progress_bar.h"

namespace akin {
namespace {

using Header = v1::AddRequest::Header;

// Its path may still lead to the file, through a link that was left in its place.
bool HasLeft(const std::string& uri) {
  const std::optional<std::filesystem::path> path = PathOfUri(uri);
  std::error_code error;
  return IsGone(uri) || (path && std::filesystem::canonical(*path, error) != *path && !error);
}

// A file that the first round left undecided.
struct Question {
  const ScannedFile* file = nullptr;
  std::string stamp;
  std::string audio_id;
  // Other files have had its audio.
  bool may_have_moved = false;
  Header answer;
};
// By the file's URI.
using Questions = std::map<std::string, Question>;

// Settles where the copies of one audio have come from.
absl::Status AnswerForAudio(const Client& client, const std::string& audio_id,
                            const std::vector<Sighting>& copies, Questions& questions) {
  v1::ListSourcesRequest listing;
  listing.set_origin(client.origin);
  listing.set_audio_id(audio_id);
  std::vector<Sighting> vacated;
  // For each of those, the question of the file that is to take its place, if there is one.
  std::vector<Question*> successors;
  AKIN_RETURN_IF_ERROR(client.server.ForEachPage(listing, [&](const v1::ListSourcesResponse& page) {
    for (const v1::SourceState& source : page.sources()) {
      const bool is_missing = source.track_count() == 0;
      const auto asking = questions.find(source.uri());
      const bool is_asking = asking != questions.end();
      if (is_asking ? asking->second.audio_id == audio_id : !is_missing && !HasLeft(source.uri()))
        continue;
      vacated.push_back({source.uri(), source.stamp(), is_missing});
      successors.push_back(is_asking && !is_missing ? &asking->second : nullptr);
    }
    return absl::OkStatus();
  }));
  const std::vector<std::optional<size_t>> origins = TraceMoves(copies, vacated);
  for (size_t i = 0; i < copies.size(); ++i) {
    const std::optional<size_t> origin = origins[i];
    if (!origin) continue;
    questions.at(copies[i].uri).answer.add_moved_from(vacated[*origin].uri);
    if (Question* successor = successors[*origin])
      successor->answer.set_displaced_uri(vacated[*origin].uri);
  }
  return absl::OkStatus();
}

absl::Status Answer(const Client& client, Questions& questions) {
  std::map<std::string, std::vector<Sighting>> by_audio;
  for (const auto& [uri, question] : questions) {
    if (question.may_have_moved) by_audio[question.audio_id].push_back({uri, question.stamp});
  }
  for (const auto& [audio_id, copies] : by_audio)
    AKIN_RETURN_IF_ERROR(AnswerForAudio(client, audio_id, copies, questions));
  return absl::OkStatus();
}

class Uploader {
 public:
  Uploader(const Client& client, size_t file_count, const UploadOptions& options,
           UploadTotals& totals)
      : client_(client),
        is_quiet_(options.is_quiet),
        pool_(options.jobs),
        totals_(totals),
        progress_("adding", file_count) {
    if (is_quiet_) progress_.Hide();
  }

  absl::Status Run(const ScanResult& scan) {
    const std::vector<ScannedFile>& files = scan.to_upload;
    Header asking;
    asking.set_ask_about_moves(true);
    pool_.ForEach(files.size(), [&](size_t i) { Send(files[i], asking); });
    AKIN_ASSIGN_OR_RETURN(Questions questions, EndRound());

    AKIN_RETURN_IF_ERROR(Answer(client_, questions));
    std::vector<const Question*> moved;
    std::vector<const Question*> rest;
    for (const auto& [uri, question] : questions)
      (question.answer.moved_from().empty() ? rest : moved).push_back(&question);
    pool_.ForEach(moved.size(), [&](size_t i) {
      Header header = moved[i]->answer;
      header.set_ask_about_moves(true);
      Send(*moved[i]->file, std::move(header));
    });
    AKIN_ASSIGN_OR_RETURN(const Questions still_open, EndRound());

    for (const auto& [uri, question] : still_open) rest.push_back(&questions.at(uri));
    pool_.ForEach(rest.size(), [&](size_t i) { Send(*rest[i]->file, rest[i]->answer); });
    return EndRound().status();
  }

 private:
  absl::StatusOr<Questions> EndRound() {
    const absl::MutexLock lock(&mutex_);
    AKIN_RETURN_IF_ERROR(outage_);
    AKIN_ASSIGN_OR_RETURN(const int64_t count, Mark(client_, v1::MarkSourcesRequest::UNREADABLE,
                                                    std::exchange(unreadable_, {})));
    totals_.gone_missing += count;
    totals_.advice = twins_.Advice();
    return std::exchange(questions_, {});
  }

  absl::StatusOr<v1::AddResponse> Upload(const ScannedFile& file, Header& header) const {
    AKIN_ASSIGN_OR_RETURN(const FileState state, StateOf(file));
    *header.mutable_source() = client_.SourceOf(file.path);
    header.set_size_bytes(state.size_bytes);
    header.set_stamp(state.stamp);
    if (state.size_bytes > kMaxUploadBytes)
      return InvalidArgument("larger than the limit of 8 GiB");
    AKIN_ASSIGN_OR_RETURN(*header.mutable_content(), ContentOf(file));
    header.set_follow_audio(true);
    header.set_follow_sheets(true);
    if (file.sheet != nullptr) header.MergeFrom(file.sheet->header);
    return client_.server.Add(header, file.path);
  }

  void Send(const ScannedFile& file, Header header) {
    if (const absl::MutexLock lock(&mutex_); !outage_.ok()) return;
    const absl::StatusOr<v1::AddResponse> response = Upload(file, header);
    const absl::MutexLock lock(&mutex_);
    if (!response.ok()) {
      OnFailure(file, header, response.status());
    } else if (response->outcome() == v1::AddResponse::UNDECIDED) {
      questions_[header.source().uri()] = {
          &file, header.stamp(), response->audio_id(), !response->same_audio_uris().empty(), {}};
      progress_.AddToTotal(1);
    } else {
      OnStored(file, header, *response);
    }
    progress_.Advance();
  }

  void Tell(const std::string& line) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (!is_quiet_) progress_.Print(line);
  }

  void OnStored(const ScannedFile& file, const Header& header, const v1::AddResponse& response)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const std::string& path = file.path;
    ++totals_.files[response.outcome()];
    totals_.analysed_tracks += response.analysed_count();
    if (const SheetNotes* sheet = file.sheet.get(); sheet != nullptr && !sheet->complaint.empty() &&
                                                    complaints_.insert(sheet->complaint).second) {
      sheet->is_faulty ? progress_.Print(sheet->complaint) : Tell(sheet->complaint);
      totals_.failed += sheet->is_faulty ? 1 : 0;
    }
    for (const std::string& cause : response.unused_sheets()) Tell(absl::StrCat(path, ": ", cause));
    for (const std::string& cause : response.skipped_cuts())
      Tell(absl::StrCat(path, ": left out ", cause));
    // Tracks that a file displaces are on their way to another.
    if (response.removed_count() > 0 && header.displaced_uri().empty()) {
      totals_.gone_missing += response.removed_count();
      Tell(absl::StrCat(path, ": no longer holds ", Counted(response.removed_count(), "track"),
                        ", now missing"));
    }
    // Early too, since the rest of a collection may take hours.
    if (response.has_twin() && twins_.Note(header.source(), response.twin())) Tell(twins_.Advice());
    for (const v1::Track& track : response.tracks()) {
      if (client_.json && !is_quiet_) PrintJson(track);
    }
  }

  void OnFailure(const ScannedFile& file, const Header& header, const absl::Status& status)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (EndsTheRun(status)) {
      outage_ = status;
      return;
    }
    progress_.Print(absl::StrCat("akin: ", file.path.string(), ": ", status.message()));
    ++totals_.failed;
    // Other failures are the server's, or pass.
    if (!absl::IsInvalidArgument(status) && !absl::IsPermissionDenied(status)) return;
    // The server remembers only what it has been sent.
    if (header.content().empty() && !header.stamp().empty()) {
      unreadable_.push_back({FileUri(file.path), header.stamp(), false, "",
                             CleanText(status.message(), kMaxTagBytes)});
    } else if (file.has_tracks) {
      unreadable_.push_back({FileUri(file.path), ""});
    }
  }

  const Client& client_;
  const bool is_quiet_;
  ThreadPool pool_;

  absl::Mutex mutex_;
  UploadTotals& totals_ ABSL_GUARDED_BY(mutex_);
  ProgressBar progress_ ABSL_GUARDED_BY(mutex_);
  Questions questions_ ABSL_GUARDED_BY(mutex_);
  std::vector<Sighting> unreadable_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> complaints_ ABSL_GUARDED_BY(mutex_);
  TwinCollections twins_ ABSL_GUARDED_BY(mutex_);
  absl::Status outage_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

absl::Status UploadAll(const Client& client, const ScanResult& scan, const UploadOptions& options,
                       UploadTotals& totals) {
  return Uploader(client, scan.to_upload.size(), options, totals).Run(scan);
}

}  // namespace akin
