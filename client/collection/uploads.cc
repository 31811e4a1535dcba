#include "client/collection/uploads.h"

#include <cmath>

#include "absl/synchronization/mutex.h"
#include "client/collection/moves.h"
#include "client/collection/presence.h"
#include "client/rpc/json.h"
#include "common/attribute_fields.h"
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
                            const std::vector<Sighting>& copies,
                            const std::function<bool(const v1::SourceState&)>& is_vacant,
                            Questions& questions) {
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
      if (is_asking ? asking->second.audio_id == audio_id : !is_missing && !is_vacant(source))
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

absl::Status Answer(const Client& client, const std::vector<Sighting>& held_back,
                    Questions& questions) {
  std::map<std::string, absl::string_view> unsent;
  for (const Sighting& file : held_back) unsent[file.uri] = SizeAndTimeOf(file.stamp);
  const auto is_vacant = [&](const v1::SourceState& source) {
    const auto other = unsent.find(source.uri());
    return other == unsent.end() ? HasLeft(source.uri())
                                 : other->second != SizeAndTimeOf(source.stamp());
  };
  std::map<std::string, std::vector<Sighting>> by_audio;
  for (const auto& [uri, question] : questions) {
    if (question.may_have_moved) by_audio[question.audio_id].push_back({uri, question.stamp});
  }
  for (const auto& [audio_id, copies] : by_audio)
    AKIN_RETURN_IF_ERROR(AnswerForAudio(client, audio_id, copies, is_vacant, questions));
  return absl::OkStatus();
}

void ToMessage(const Cut& cut, v1::Cut& message) {
  message.set_number(cut.number);
  message.mutable_range()->set_start_seconds(cut.range.start_seconds);
  if (std::isfinite(cut.range.end_seconds))
    message.mutable_range()->set_end_seconds(cut.range.end_seconds);
  SetEdits(cut.tags, *message.mutable_tags());
}

class Uploader {
 public:
  Uploader(const Client& client, size_t file_count, int jobs, UploadTotals& totals)
      : client_(client), pool_(jobs), totals_(totals), progress_("adding", file_count) {}

  absl::Status Run(const ScanResult& scan) {
    const std::vector<ScannedFile>& files = scan.to_upload;
    Header asking;
    asking.set_ask_about_moves(true);
    pool_.ForEach(files.size(), [&](size_t i) { Send(files[i], asking); });
    AKIN_ASSIGN_OR_RETURN(Questions questions, EndRound());

    AKIN_RETURN_IF_ERROR(Answer(client_, scan.held_back, questions));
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
    return std::exchange(questions_, {});
  }

  absl::StatusOr<v1::AddResponse> Upload(const ScannedFile& file, Header& header) const {
    AKIN_ASSIGN_OR_RETURN(const FileState state, StateOf(file));
    if (state.size_bytes > kMaxUploadBytes)
      return InvalidArgument("larger than the limit of 8 GiB");
    *header.mutable_source() = client_.SourceOf(file.path);
    header.set_size_bytes(state.size_bytes);
    header.set_stamp(state.stamp);
    header.set_follow_audio(true);
    for (const Cut& cut : file.cuts) ToMessage(cut, *header.add_cuts());
    return client_.server.Upload(header, file.path);
  }

  void Send(const ScannedFile& file, Header header) {
    if (const absl::MutexLock lock(&mutex_); !outage_.ok()) return;
    const absl::StatusOr<v1::AddResponse> response = Upload(file, header);
    const absl::MutexLock lock(&mutex_);
    if (!response.ok()) {
      OnFailure(file, response.status());
    } else if (response->outcome() == v1::AddResponse::UNDECIDED) {
      questions_[header.source().uri()] = {
          &file, header.stamp(), response->audio_id(), !response->same_audio_uris().empty(), {}};
      progress_.AddToTotal(1);
    } else {
      OnStored(file.path, *response, header.displaced_uri().empty());
    }
    progress_.Advance();
  }

  // Tracks that a file displaces are on their way to another.
  void OnStored(const std::string& path, const v1::AddResponse& response, bool are_left_over_lost)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    ++totals_.files[response.outcome()];
    totals_.analysed_tracks += response.analysed_count();
    for (const std::string& cause : response.skipped_cuts())
      progress_.Print(absl::StrCat(path, ": left out ", cause));
    if (response.removed_count() > 0 && are_left_over_lost) {
      totals_.gone_missing += response.removed_count();
      progress_.Print(absl::StrCat(path, ": no longer holds ",
                                   Counted(response.removed_count(), "track"), ", now missing"));
    }
    for (const v1::Track& track : response.tracks()) {
      if (client_.json) PrintJson(track);
    }
  }

  void OnFailure(const ScannedFile& file, const absl::Status& status)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    // A full disk would fail each of the other files too.
    if (IsOutage(status) || absl::IsResourceExhausted(status)) {
      outage_ = status;
      return;
    }
    progress_.Print(absl::StrCat("akin: ", file.path.string(), ": ", status.message()));
    ++totals_.failed;
    // Other failures are the server's, or pass.
    if (file.has_tracks && (absl::IsInvalidArgument(status) || absl::IsPermissionDenied(status)))
      unreadable_.push_back({FileUri(file.path), ""});
  }

  const Client& client_;
  ThreadPool pool_;

  absl::Mutex mutex_;
  UploadTotals& totals_ ABSL_GUARDED_BY(mutex_);
  ProgressBar progress_ ABSL_GUARDED_BY(mutex_);
  Questions questions_ ABSL_GUARDED_BY(mutex_);
  std::vector<Sighting> unreadable_ ABSL_GUARDED_BY(mutex_);
  absl::Status outage_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

absl::Status UploadAll(const Client& client, const ScanResult& scan, int jobs,
                       UploadTotals& totals) {
  return Uploader(client, scan.to_upload.size(), jobs, totals).Run(scan);
}

}  // namespace akin
