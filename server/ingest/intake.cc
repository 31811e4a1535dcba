#include <algorithm>

#include "common/limits.h"
#include "common/text.h"
#include "server/ingest/ingest.h"
#include "server/ingest/sheets.h"
#include "server/library/messages.h"
#include "storage/arrival.h"
#include "storage/changes.h"

namespace akin {
namespace {

// How far a stored length may be off before the analysis that goes with it is in doubt.
constexpr double kMaxDriftSeconds = 0.05;

// A track on its way in.
struct Entry {
  NewTrack track;
  absl::Status failure;
};

// What an Add's header says of the file's tracks.
struct Division {
  // None for one track.
  std::vector<Cut> cuts;
  TagEdits sheet_tags;
  TagEdits own_tags;
  TagEdits edits;
  TrackLabels labels;
};

absl::StatusOr<Division> ParseDivision(const v1::AddRequest::Header& header) {
  AKIN_RETURN_IF_ERROR(CheckSize("cuts", header.cuts_size(), kMaxCuts));
  Division division;
  AKIN_ASSIGN_OR_RETURN(division.edits, ParseEdits(header.tags()));
  AKIN_ASSIGN_OR_RETURN(division.sheet_tags, ParseEdits(header.sheet_tags()));
  AKIN_ASSIGN_OR_RETURN(division.own_tags, ParseEdits(header.own_tags()));
  AKIN_ASSIGN_OR_RETURN(division.labels, ParseLabels(header.labels()));
  Cut before{0, {0, 0}, {}};
  for (const v1::Cut& message : header.cuts()) {
    Cut& cut = division.cuts.emplace_back();
    cut.number = message.number();
    AKIN_ASSIGN_OR_RETURN(cut.range, ParseRange(message.range()));
    AKIN_ASSIGN_OR_RETURN(cut.tags, ParseEdits(message.tags()));
    if (cut.number <= before.number || cut.range.start_seconds < before.range.end_seconds)
      return InvalidArgument("cuts must be numbered upwards from 1, and must not overlap");
    before = cut;
  }
  return division;
}

Attributes OwnTags(const Cut& cut, Attributes of_file, const Division& division) {
  Apply(division.own_tags, of_file);
  for (const Attribute& tag : kAttributes) {
    if (cut.number > 0 && tag.is_of_one_song) of_file[tag] = {};
    if (cut.number == 0 && !of_file[tag].is_known())
      of_file[tag] = division.sheet_tags[tag].value_or(Value());
  }
  Apply(cut.tags, of_file);
  return of_file;
}

// One call of Add.
class Intake {
 public:
  Intake(Library& library, const v1::AddRequest::Header& header, Source source, Division division)
      : library_(library),
        header_(header),
        source_(std::move(source)),
        division_(std::move(division)) {}

  absl::StatusOr<v1::AddResponse> Run(const Upload& upload) {
    absl::Status status = upload(
        {[this](const SourceInfo& info) { return Choose(info); },
         [this](size_t index, const absl::StatusOr<Sounds>& sound) { return Hear(index, sound); },
         Excerptings()});
    if (status.ok() && !StoresNothing()) status = Store();
    // Only a fault of the file itself would come back on another try.
    if (absl::IsInvalidArgument(status) && !source_.stamp.empty() && !is_sound_) {
      const auto write = [&](CatalogueWriter& catalogue) {
        return PutFailure(catalogue, source_.name, source_.stamp, std::string(status.message()));
      };
      AKIN_RETURN_IF_ERROR(library_.Write(write));
    }
    AKIN_RETURN_IF_ERROR(status);
    return std::move(response_);
  }

 private:
  bool StoresNothing() const {
    return response_.outcome() == v1::AddResponse::UNDECIDED ||
           response_.outcome() == v1::AddResponse::KNOWN;
  }

  absl::StatusOr<std::vector<TimeRange>> Choose(const SourceInfo& info) {
    source_.audio_hash = info.audio_hash;
    AKIN_ASSIGN_OR_RETURN(claim_, library_.Claim(info.audio_hash));
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, library_.Read());
    AKIN_RETURN_IF_ERROR(LookAround(*snapshot));
    std::vector<TimeRange> stretches;
    if (StoresNothing()) return stretches;
    if (header_.follow_sheets()) ChooseSheet(info);
    if (division_.cuts.empty()) division_.cuts.emplace_back();
    entries_.resize(division_.cuts.size());
    for (size_t i = 0; i < entries_.size(); ++i) {
      Entry& entry = entries_[i];
      NewTrack& track = entry.track;
      const TimeRange& range = division_.cuts[i].range;
      track.number = division_.cuts[i].number;
      track.edits = division_.edits;
      entry.failure = CheckStart(range, info);
      if (!entry.failure.ok()) continue;
      track.own = OwnTags(division_.cuts[i], info.tags, division_);
      track.own[kDuration].number =
          std::min(range.end_seconds, info.duration_seconds) - range.start_seconds;
      track.start_seconds = range.start_seconds;
      track.recording = RecordingKey(info.audio_hash, range);
      AKIN_RETURN_IF_ERROR(Recall(*snapshot, track));
      if (LacksPresent(track) || LacksNext(track)) {
        unheard_.push_back(&entry);
        stretches.push_back(range);
      }
    }
    return stretches;
  }

  // The caller's cuts if they describe the audio, or else those that are embedded in it.
  void ChooseSheet(const SourceInfo& info) {
    std::vector<Cut>& cuts = division_.cuts;
    if (!cuts.empty()) {
      const absl::Status fit = CheckDescribes(cuts, info, was_cut_);
      if (fit.ok()) return;
      response_.add_unused_sheets(
          absl::StrCat("the cue sheet beside it is not used: ", fit.message()));
    }
    const absl::StatusOr<std::vector<Cut>> embedded = EmbeddedCuts(info, was_cut_);
    if (!embedded.ok()) {
      response_.add_unused_sheets(
          absl::StrCat("the cue sheet in it is not used: ", embedded.status().message()));
    }
    cuts = embedded.value_or(std::vector<Cut>());
  }

  // During a reindex, the present models and the next each hear what they ask for.
  std::set<Excerpting> Excerptings() const {
    std::set<Excerpting> excerptings = library_.analyser().excerptings();
    if (const Analyser* next = library_.next_analyser()) {
      excerptings.insert(next->excerptings().begin(), next->excerptings().end());
    }
    return excerptings;
  }

  // Finds the outcome as far as the audio's hash tells it.
  absl::Status LookAround(const CatalogueReader& catalogue) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<Track> tracks, catalogue.TracksOf(source_.name));
    was_cut_ = std::ranges::any_of(tracks, [](const Track& track) { return track.number > 0; });
    if (!tracks.empty()) {
      response_.set_outcome(v1::AddResponse::UPDATED);
      AKIN_ASSIGN_OR_RETURN(const Source before, SourceOf(catalogue, tracks.front()));
      for (const Track& track : tracks) {
        AKIN_ASSIGN_OR_RETURN(const auto audio, AudioOf(catalogue, track, before));
        if (audio.contains(source_.audio_hash)) return absl::OkStatus();
      }
    }
    if (tracks.empty() && header_.unless_known()) AKIN_RETURN_IF_ERROR(LookForTwin(catalogue));
    const bool is_settled = header_.follow_audio() && !header_.moved_from().empty();
    if (!header_.ask_about_moves() || is_settled || StoresNothing()) return absl::OkStatus();
    AKIN_ASSIGN_OR_RETURN(const auto uris,
                          catalogue.UrisOfAudio(source_.name.origin, source_.audio_hash));
    response_.mutable_same_audio_uris()->Assign(uris.begin(), uris.end());
    if (!uris.empty() || !tracks.empty()) LeaveUndecided();
    return absl::OkStatus();
  }

  absl::Status LookForTwin(const CatalogueReader& catalogue) {
    AKIN_ASSIGN_OR_RETURN(const auto twin, catalogue.FindTwin(source_.name, source_.audio_hash));
    if (!twin || twin->origin == source_.name.origin) return absl::OkStatus();
    AKIN_ASSIGN_OR_RETURN(const std::vector<Track> tracks, catalogue.PresentTracksOf(*twin));
    if (tracks.empty()) return absl::OkStatus();
    response_.set_outcome(v1::AddResponse::KNOWN);
    Tell(twin, tracks);
    return absl::OkStatus();
  }

  void Tell(const std::optional<SourceName>& twin, const std::vector<Track>& tracks) {
    if (twin) {
      response_.mutable_twin()->set_origin(ToValidUtf8(twin->origin));
      response_.mutable_twin()->set_uri(ToValidUtf8(twin->uri));
    }
    for (const Track& track : tracks) ToMessage(track, *response_.add_tracks());
  }

  void LeaveUndecided() {
    response_.set_outcome(v1::AddResponse::UNDECIDED);
    response_.set_audio_id(source_.audio_hash);
  }

  bool LacksPresent(const NewTrack& track) const {
    return !library_.analyser().IsWhole(track.analysis);
  }
  bool LacksNext(const NewTrack& track) const {
    const Analyser* next = library_.next_analyser();
    return next != nullptr && !(track.next_analysis && next->IsWhole(*track.next_analysis));
  }

  // Where an older survey had the times wrong, it heard the wrong places. A cut's length comes from
  // its sheet, and so cannot show that.
  static absl::StatusOr<bool> WasHeardRightly(const CatalogueReader& catalogue, TrackId id,
                                              const NewTrack& track) {
    AKIN_ASSIGN_OR_RETURN(const Track stored, catalogue.GetTrack(id));
    AKIN_ASSIGN_OR_RETURN(const Source source, SourceOf(catalogue, stored));
    return stored.recording == track.recording &&
           std::abs(stored.duration_seconds() - track.own[kDuration].number.value_or(0)) <=
               kMaxDriftSeconds &&
           (stored.number == 0 || source.survey_version > 0);
  }

  // Takes what the library has of the recording. What cannot be read is made again.
  absl::Status Recall(const CatalogueReader& catalogue, NewTrack& track) const {
    AKIN_ASSIGN_OR_RETURN(const std::vector<TrackId> ids,
                          catalogue.TracksOfRecording(track.recording));
    for (const TrackId id : ids) {
      if (!LacksPresent(track) && !LacksNext(track)) break;
      if (!WasHeardRightly(catalogue, id, track).value_or(false)) continue;
      if (LacksPresent(track)) {
        track.analysis =
            catalogue.GetAnalysis(id, library_.analyser(), Stage::kCurrent).value_or(Analysis());
      }
      if (LacksNext(track)) {
        track.next_analysis =
            catalogue.GetAnalysis(id, *library_.next_analyser(), Stage::kNext).value_or(Analysis());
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
    Arrival arrival{source_,
                    {},
                    {header_.moved_from().begin(), header_.moved_from().end()},
                    header_.displaced_uri(),
                    header_.follow_audio(),
                    division_.labels};
    for (Entry& entry : entries_) {
      if (entry.failure.ok()) {
        arrival.tracks.push_back(std::move(entry.track));
      } else {
        response_.add_skipped_cuts(
            absl::StrCat("track ", entry.track.number, ": ", entry.failure.message()));
      }
    }
    if (arrival.tracks.empty()) return entries_.front().failure;
    is_sound_ = true;
    if (header_.ask_about_moves() && header_.follow_audio())
      AKIN_RETURN_IF_ERROR(LookForEarlierEncodings(arrival));
    if (response_.outcome() == v1::AddResponse::UNDECIDED) return absl::OkStatus();

    Placed placed;
    std::optional<SourceName> twin;
    const auto write = [&](CatalogueWriter& catalogue) -> absl::Status {
      AKIN_ASSIGN_OR_RETURN(twin, catalogue.read().FindTwin(source_.name, source_.audio_hash));
      AKIN_ASSIGN_OR_RETURN(placed, PutSource(catalogue, arrival));
      return absl::OkStatus();
    };
    AKIN_RETURN_IF_ERROR(library_.Write(write));
    response_.set_removed_count(placed.gone_missing_count);
    if (placed.is_all_new && header_.follow_audio()) response_.set_outcome(v1::AddResponse::ADDED);
    if (placed.has_moved) response_.set_outcome(v1::AddResponse::MOVED);
    Tell(response_.outcome() == v1::AddResponse::ADDED ? twin : std::nullopt, placed.tracks);
    return absl::OkStatus();
  }

  // A file with the very same audio has the better claim, and may be among those still to come.
  absl::Status LookForEarlierEncodings(const Arrival& arrival) {
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, library_.Read());
    AKIN_ASSIGN_OR_RETURN(const bool would, WouldTakeOver(*snapshot, arrival));
    if (would) LeaveUndecided();
    return absl::OkStatus();
  }

  Library& library_;
  const v1::AddRequest::Header& header_;
  Source source_;
  Division division_;
  std::shared_ptr<const void> claim_;
  bool was_cut_ = false;
  // What is refused after that is the request, and not the file.
  bool is_sound_ = false;
  std::vector<Entry> entries_;
  std::vector<Entry*> unheard_;  // One for each stretch that Choose asked for.
  v1::AddResponse response_;
};

}  // namespace

absl::StatusOr<v1::AddResponse> Add(Library& library, const v1::AddRequest::Header& header,
                                    const Upload& upload) {
  AKIN_ASSIGN_OR_RETURN(SourceName name, ParseSource(header.source()));
  if (name.uri.empty()) return InvalidArgument("the URI is empty; name the file in source.uri");
  AKIN_RETURN_IF_ERROR(CheckLength("stamp", header.stamp(), kMaxStampBytes));
  AKIN_RETURN_IF_ERROR(CheckLength("content", header.content(), kMaxStampBytes));
  AKIN_RETURN_IF_ERROR(CheckLength("URI", header.displaced_uri(), kMaxUriBytes));
  AKIN_RETURN_IF_ERROR(CheckSize("earlier URIs", header.moved_from_size(), kMaxEarlierUris));
  AKIN_RETURN_IF_ERROR(library.CheckModelsAreSound());
  AKIN_ASSIGN_OR_RETURN(Division division, ParseDivision(header));
  return Intake(library, header,
                {std::move(name), header.stamp(), "", "", kSurveyVersion, false, header.content()},
                std::move(division))
      .Run(upload);
}

}  // namespace akin
