#include <algorithm>

#include "common/limits.h"
#include "models/audio/decode.h"
#include "server/ingest/ingest.h"
#include "server/library/messages.h"

namespace akin {
namespace {

// A track on its way in.
struct Entry {
  NewTrack track;
  // What a cut says in place of the file's tags.
  TagEdits cut_tags;
  absl::Status failure;
};

absl::StatusOr<std::vector<Entry>> ParseEntries(const v1::AddRequest::Header& header) {
  AKIN_RETURN_IF_ERROR(CheckSize("cuts", header.cuts_size(), kMaxCuts));
  AKIN_ASSIGN_OR_RETURN(const TagEdits edits, ParseEdits(header.tags()));
  std::vector<Entry> entries(std::max(header.cuts_size(), 1));
  for (Entry& entry : entries) entry.track.edits = edits;
  for (int i = 0; i < header.cuts_size(); ++i) {
    NewTrack& track = entries[i].track;
    track.number = header.cuts(i).number();
    AKIN_ASSIGN_OR_RETURN(track.range, ParseRange(header.cuts(i).range()));
    AKIN_ASSIGN_OR_RETURN(entries[i].cut_tags, ParseEdits(header.cuts(i).tags()));
    entries[i].cut_tags.title = entries[i].cut_tags.title.value_or("");
    if (track.number < 1 ||
        (i > 0 && (track.number <= entries[i - 1].track.number ||
                   track.range.start_seconds < entries[i - 1].track.range.end_seconds))) {
      return InvalidArgument("cuts must be numbered upwards from 1, and must not overlap");
    }
  }
  return entries;
}

Tags Overlaid(const Tags& tags, const TagEdits& edits) {
  return {edits.title.value_or(tags.title), edits.artist.value_or(tags.artist),
          edits.album.value_or(tags.album), edits.genre.value_or(tags.genre),
          edits.year.value_or(tags.year)};
}

// One call of Add.
class Intake {
 public:
  Intake(Library& library, const v1::AddRequest::Header& header, Source source,
         std::vector<Entry> entries)
      : library_(library),
        header_(header),
        source_(std::move(source)),
        entries_(std::move(entries)) {}

  absl::StatusOr<v1::AddResponse> Run(const Upload& upload) {
    absl::Status status = upload(
        {[this](const SourceInfo& info) { return Choose(info); },
         [this](size_t index, const absl::StatusOr<Sounds>& sound) { return Hear(index, sound); },
         Excerptings()});
    if (status.ok() && response_.outcome() != v1::AddResponse::UNDECIDED) status = Store();
    // Only a fault of the file itself would come back on another try.
    if (absl::IsInvalidArgument(status) && !source_.stamp.empty()) {
      source_.failure = std::string(status.message());
      AKIN_RETURN_IF_ERROR(library_.PutFailure(source_));
    }
    AKIN_RETURN_IF_ERROR(status);
    return std::move(response_);
  }

 private:
  absl::StatusOr<std::vector<TimeRange>> Choose(const SourceInfo& info) {
    source_.audio_hash = info.audio_hash;
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, library_.Read());
    AKIN_ASSIGN_OR_RETURN(const std::optional<Source> before, snapshot->FindSource(source_.name));
    if (before && !before->audio_hash.empty()) response_.set_outcome(v1::AddResponse::UPDATED);
    std::vector<TimeRange> stretches;
    if (header_.ask_about_moves() && (!before || before->audio_hash != info.audio_hash)) {
      AKIN_ASSIGN_OR_RETURN(const auto uris,
                            snapshot->UrisOfAudio(source_.name.origin, info.audio_hash));
      response_.mutable_same_audio_uris()->Assign(uris.begin(), uris.end());
      if (!uris.empty() || response_.outcome() == v1::AddResponse::UPDATED) {
        response_.set_outcome(v1::AddResponse::UNDECIDED);
        return stretches;
      }
    }
    for (Entry& entry : entries_) {
      NewTrack& track = entry.track;
      entry.failure = CheckStart(track.range, info);
      track.file_tags = Overlaid(info.tags, entry.cut_tags);
      track.duration_seconds =
          std::min(track.range.end_seconds, info.duration_seconds) - track.range.start_seconds;
      track.recording = RecordingKey(info.audio_hash, track.range);
      AKIN_RETURN_IF_ERROR(Recall(*snapshot, track));
      if (entry.failure.ok() && (LacksPresent(track) || LacksNext(track))) {
        unheard_.push_back(&entry);
        stretches.push_back(track.range);
      }
    }
    return stretches;
  }

  // During a reindex, the present models and the next each hear what they ask for.
  std::set<Excerpting> Excerptings() const {
    std::set<Excerpting> excerptings = library_.analyser().excerptings();
    if (const Analyser* next = library_.next_analyser()) {
      excerptings.insert(next->excerptings().begin(), next->excerptings().end());
    }
    return excerptings;
  }

  bool LacksPresent(const NewTrack& track) const {
    return !library_.analyser().IsWhole(track.analysis);
  }
  bool LacksNext(const NewTrack& track) const {
    const Analyser* next = library_.next_analyser();
    return next != nullptr && !(track.next_analysis && next->IsWhole(*track.next_analysis));
  }

  // Takes what the library has of the recording. What cannot be read is made again.
  absl::Status Recall(const CatalogueReader& catalogue, NewTrack& track) const {
    AKIN_ASSIGN_OR_RETURN(const std::vector<TrackId> ids,
                          catalogue.TracksOfRecording(track.recording));
    for (const TrackId id : ids) {
      if (LacksPresent(track)) track.analysis = catalogue.GetAnalysis(id).value_or(Analysis());
      if (LacksNext(track)) {
        track.next_analysis = catalogue.GetAnalysis(id, Stage::kNext).value_or(Analysis());
      }
    }
    return absl::OkStatus();
  }

  absl::Status Hear(size_t index, const absl::StatusOr<Sounds>& sound) {
    Entry& entry = *unheard_[index];
    NewTrack& track = entry.track;
    entry.failure = sound.status();
    if (!sound.ok())
      return absl::IsInvalidArgument(entry.failure) ? absl::OkStatus() : entry.failure;
    if (LacksPresent(track)) {
      AKIN_ASSIGN_OR_RETURN(track.analysis, library_.analyser().Analyse(*sound));
    }
    if (LacksNext(track)) {
      AKIN_ASSIGN_OR_RETURN(track.next_analysis, library_.next_analyser()->Analyse(*sound));
    }
    response_.set_analysed_count(response_.analysed_count() + 1);
    return absl::OkStatus();
  }

  absl::Status Store() {
    std::vector<NewTrack> tracks;
    for (Entry& entry : entries_) {
      if (entry.failure.ok()) {
        tracks.push_back(std::move(entry.track));
      } else {
        response_.add_skipped_cuts(
            absl::StrCat("track ", entry.track.number, ": ", entry.failure.message()));
      }
    }
    if (tracks.empty()) return entries_.front().failure;
    const Move move{{header_.moved_from().begin(), header_.moved_from().end()},
                    header_.displaced_uri()};
    AKIN_ASSIGN_OR_RETURN(const TrackChanges changes, library_.PutSource(source_, tracks, move));
    response_.set_removed_count(static_cast<int>(changes.removed.size()));
    if (changes.moved) response_.set_outcome(v1::AddResponse::MOVED);
    for (const Track& written : changes.written) ToMessage(written, *response_.add_tracks());
    return absl::OkStatus();
  }

  Library& library_;
  const v1::AddRequest::Header& header_;
  Source source_;
  std::vector<Entry> entries_;
  std::vector<Entry*> unheard_;  // One for each stretch that Choose asked for.
  v1::AddResponse response_;
};

}  // namespace

absl::StatusOr<v1::AddResponse> Add(Library& library, const v1::AddRequest::Header& header,
                                    const Upload& upload) {
  AKIN_ASSIGN_OR_RETURN(SourceName name, ParseSource(header.source()));
  if (name.uri.empty()) return InvalidArgument("the URI is empty");
  AKIN_RETURN_IF_ERROR(CheckLength("stamp", header.stamp(), kMaxStampBytes));
  AKIN_RETURN_IF_ERROR(CheckLength("URI", header.displaced_uri(), kMaxUriBytes));
  AKIN_RETURN_IF_ERROR(CheckSize("earlier URIs", header.moved_from_size(), kMaxEarlierUris));
  AKIN_ASSIGN_OR_RETURN(std::vector<Entry> entries, ParseEntries(header));
  return Intake(library, header, {std::move(name), header.stamp(), "", ""}, std::move(entries))
      .Run(upload);
}

}  // namespace akin
