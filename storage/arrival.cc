#include "storage/arrival.h"

#include <list>

#include "storage/changes.h"

namespace akin {
namespace {

// Rips of one recording differ by the gap between a disc's tracks.
constexpr double kMaxLengthDifferenceSeconds = 3;

absl::string_view WithoutExtension(absl::string_view uri) { return uri.substr(0, uri.rfind('.')); }

// A stored track that one of the arriving ones may continue.
struct Candidate {
  Track track;
  // Where it is, as before the arrival.
  Source source;
  std::set<std::string> audio;
  bool has_had_this_audio = false;
  // It was in its file as that was last stored.
  bool is_of_latest = false;
  bool is_taken = false;

  bool SharesAudio(const std::set<std::string>& hashes) const {
    return std::ranges::any_of(audio,
                               [&](const std::string& hash) { return hashes.contains(hash); });
  }
};

class Placement {
 public:
  Placement(CatalogueWriter& catalogue, const Arrival& arrival)
      : catalogue_(catalogue), arrival_(arrival), continued_(arrival.tracks.size()) {}

  absl::StatusOr<Placed> Run(TrackChanges& changes) {
    AKIN_RETURN_IF_ERROR(Gather());
    AKIN_RETURN_IF_ERROR(Pair());
    placed_.is_all_new = std::ranges::count(continued_, nullptr) == std::ssize(continued_);
    AKIN_RETURN_IF_ERROR(Store(changes));
    return std::move(placed_);
  }

 private:
  const SourceName& name() const { return arrival_.source.name; }
  const CatalogueReader& read() const { return catalogue_.read(); }
  bool IsHere(const Candidate& candidate) const { return candidate.source.name == name(); }

  absl::StatusOr<Candidate> Consider(Track track, const Source& source) const {
    AKIN_ASSIGN_OR_RETURN(const auto audio, AudioOf(read(), track, source));
    return Candidate{std::move(track), source, audio, audio.contains(arrival_.source.audio_hash),
                     audio.contains(source.audio_hash)};
  }

  // Those that are not missing come first, so that they are preferred.
  absl::StatusOr<std::list<Candidate>> CandidatesAt(const std::string& uri) const {
    std::list<Candidate> candidates;
    AKIN_ASSIGN_OR_RETURN(const auto found, read().FindSource({name().origin, uri}));
    if (!found) return candidates;
    AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, read().TracksOf(found->source.name));
    std::ranges::stable_sort(tracks, {}, &Track::is_missing);
    for (Track& track : tracks) {
      AKIN_ASSIGN_OR_RETURN(candidates.emplace_back(), Consider(std::move(track), found->source));
    }
    return candidates;
  }

  // With the tracks that have had its audio go those that it lost earlier, as when it was cut
  // short.
  static void KeepThoseOfThisFile(std::list<Candidate>& candidates) {
    std::set<std::string> versions;
    for (const Candidate& each : candidates) {
      if (each.has_had_this_audio) versions.insert(each.audio.begin(), each.audio.end());
    }
    candidates.remove_if([&](const Candidate& each) {
      return !each.has_had_this_audio && !(each.track.is_missing && each.SharesAudio(versions));
    });
  }

  absl::Status Gather() {
    AKIN_ASSIGN_OR_RETURN(candidates_, CandidatesAt(name().uri));
    if (std::ranges::any_of(candidates_, &Candidate::has_had_this_audio)) return absl::OkStatus();
    is_displacing_ = !arrival_.displaced_uri.empty();
    for (const std::string& uri : arrival_.moved_from) {
      AKIN_ASSIGN_OR_RETURN(std::list<Candidate> theirs, CandidatesAt(uri));
      KeepThoseOfThisFile(theirs);
      if (theirs.empty()) continue;
      candidates_.splice(candidates_.end(), theirs);
      placed_.has_moved = true;
      break;
    }
    return absl::OkStatus();
  }

  void PairWhere(const std::function<bool(const NewTrack&, const Candidate&)>& belong_together) {
    for (size_t i = 0; i < continued_.size(); ++i) {
      for (Candidate& candidate : candidates_) {
        if (continued_[i] != nullptr) break;
        if (candidate.is_taken || !belong_together(arrival_.tracks[i], candidate)) continue;
        candidate.is_taken = true;
        continued_[i] = &candidate;
      }
    }
  }

  absl::Status Pair() {
    const bool may_replace = !placed_.has_moved && !is_displacing_;
    if (may_replace && !arrival_.follow_audio) {
      PairWhere([](const NewTrack& track, const Candidate& old) {
        return track.number == old.track.number;
      });
    }
    PairWhere([](const NewTrack& track, const Candidate& old) {
      return track.recording == old.track.recording;
    });
    PairWhere([](const NewTrack& track, const Candidate& old) {
      return old.has_had_this_audio && track.number == old.track.number;
    });
    if (!arrival_.follow_audio || std::ranges::count(continued_, nullptr) == 0)
      return absl::OkStatus();

    if (may_replace) PairWhere(std::bind_front(&Placement::IsOtherEncoding, this));
    if (arrival_.may_take_over) AKIN_RETURN_IF_ERROR(TakeOverLooseTracks());
    if (!may_replace) return absl::OkStatus();
    AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> holders,
                          read().UrisOfAudio(name().origin, arrival_.source.audio_hash));
    PairWhere([&](const NewTrack& track, const Candidate& old) {
      return IsHere(old) && track.number == old.track.number &&
             IsNewVersion(track, old, !holders.empty());
    });
    return absl::OkStatus();
  }

  bool IsOtherEncoding(const NewTrack& track, const Candidate& old) const {
    const double seconds = track.own[kDuration].number.value_or(0);
    return std::abs(seconds - old.track.duration_seconds()) <= kMaxLengthDifferenceSeconds &&
           track.analysis.fingerprint.Matches(
               read().GetFingerprint(old.track.id).value_or(Fingerprint()));
  }

  // A half-written file, an edit or a remaster has another fingerprint. Its tags tell whether it is
  // the same song; without any, only its place can.
  static bool IsNewVersion(const NewTrack& track, const Candidate& old, bool is_known_audio) {
    for (const Attribute* tag : {&kArtist, &kTitle}) {
      const NameKey now = KeyOf(*tag, track.own[*tag].text);
      const NameKey before = KeyOf(*tag, old.track.own[*tag].text);
      if (now != 0 && before != 0 && (now != before || tag == &kTitle)) return now == before;
    }
    return old.is_of_latest && !old.source.is_away && !is_known_audio;
  }

  // The other cuts of an album come along, since the file may be only half here.
  absl::Status Bring(const Track& track, bool with_its_album) {
    AKIN_ASSIGN_OR_RETURN(const Source source, SourceOf(read(), track));
    AKIN_ASSIGN_OR_RETURN(const std::set<std::string> audio, AudioOf(read(), track, source));
    AKIN_ASSIGN_OR_RETURN(std::list<Candidate> theirs, CandidatesAt(source.name.uri));
    theirs.remove_if([&](const Candidate& each) {
      const auto is_the_same = [&](const Candidate& other) {
        return other.track.id == each.track.id;
      };
      const bool comes_along =
          with_its_album && (each.track.is_missing || source.is_away) && each.SharesAudio(audio);
      return !(each.track.id == track.id || comes_along) ||
             std::ranges::any_of(candidates_, is_the_same);
    });
    candidates_.splice(candidates_.end(), theirs);
    return absl::OkStatus();
  }

  absl::Status TakeOverLooseTracks() {
    for (size_t i = 0; i < continued_.size(); ++i) {
      if (continued_[i] != nullptr) continue;
      AKIN_ASSIGN_OR_RETURN(auto track, FindEarlierEncoding(read(), name(), arrival_.tracks[i]));
      if (!track) continue;
      const auto is_it = [&](const Candidate& each) { return each.track.id == track->id; };
      if (std::ranges::none_of(candidates_, is_it))
        AKIN_RETURN_IF_ERROR(Bring(*track, arrival_.tracks[i].number > 0));
      const auto earlier = std::ranges::find_if(candidates_, is_it);
      if (earlier == candidates_.end() || std::exchange(earlier->is_taken, true)) continue;
      continued_[i] = &*earlier;
      placed_.has_moved = true;
    }
    return absl::OkStatus();
  }

  TagEdits SharedEdits() const {
    const bool is_replaced = std::ranges::any_of(candidates_, [&](const Candidate& each) {
      return each.is_taken && IsHere(each) && each.is_of_latest;
    });
    std::vector<const Track*> earlier;
    for (const bool are_missing : {false, true}) {
      for (const Candidate& each : candidates_) {
        if (each.track.is_missing == are_missing && !each.track.has_damaged_edits &&
            (each.has_had_this_audio || (is_replaced && IsHere(each) && !are_missing))) {
          earlier.push_back(&each.track);
        }
      }
      if (!earlier.empty()) break;
    }
    TagEdits shared;
    for (const Attribute& tag : kAttributes) {
      const auto agrees = [&](const Track* each) {
        return each->edits[tag] == earlier.front()->edits[tag];
      };
      if (!tag.is_of_one_song && !earlier.empty() && std::ranges::all_of(earlier, agrees))
        shared[tag] = earlier.front()->edits[tag];
    }
    return shared;
  }

  std::vector<Track> ArrivingTracks() const {
    Track fresh;
    fresh.edits = SharedEdits();
    std::vector<Track> tracks;
    for (size_t i = 0; i < continued_.size(); ++i) {
      const NewTrack& arriving = arrival_.tracks[i];
      Track& track = tracks.emplace_back(continued_[i] == nullptr ? fresh : continued_[i]->track);
      track.number = arriving.number;
      track.start_seconds = arriving.start_seconds;
      track.recording = arriving.recording;
      track.own = arriving.own;
      track.own[kPredictedGenre] = Value::OfName(arriving.analysis.genre.SureGenre());
      track.is_missing = track.has_damaged_facts = false;
      Apply(arriving.edits, track.edits);
    }
    return tracks;
  }

  absl::Status RememberEarlierAudio(const Candidate& old) {
    if (old.track.is_missing ||
        (old.is_taken && old.source.audio_hash == arrival_.source.audio_hash)) {
      return absl::OkStatus();
    }
    Source version = old.source;
    // Under the file's present stamp, it would pass for one of the file's tracks.
    if (version.stamp == arrival_.source.stamp) version.stamp.clear();
    return catalogue_.SaveEarlierAudio(old.track.id, version);
  }

  absl::Status SaveDisplaced(std::vector<Track>& tracks) {
    if (tracks.empty()) return absl::OkStatus();
    const SourceName place{name().origin, arrival_.displaced_uri};
    AKIN_ASSIGN_OR_RETURN(const auto found, read().FindSource(place));
    return catalogue_.Save(found ? found->source : Source{place, "", "", "", 0, true}, tracks);
  }

  absl::Status SaveAnalysis(TrackId id, const Analysis& analysis, Stage stage) {
    for (const auto& [role, descriptor] : analysis.descriptors) {
      AKIN_RETURN_IF_ERROR(catalogue_.SaveDescriptor(id, role, stage, descriptor));
    }
    return catalogue_.SavePrediction(id, stage, analysis.genre);
  }

  absl::Status Store(TrackChanges& changes) {
    std::vector<Track> tracks = ArrivingTracks();
    std::vector<Track> displaced;
    for (const Candidate& old : candidates_) {
      AKIN_RETURN_IF_ERROR(RememberEarlierAudio(old));
      if (old.is_taken || (old.track.is_missing && IsHere(old))) continue;
      (is_displacing_ && IsHere(old) ? displaced : tracks).emplace_back(old.track).is_missing =
          true;
      if (!old.track.is_missing) ++placed_.gone_missing_count;
    }
    AKIN_RETURN_IF_ERROR(SaveDisplaced(displaced));
    AKIN_RETURN_IF_ERROR(catalogue_.Save(arrival_.source, tracks));
    for (size_t i = 0; i < arrival_.tracks.size(); ++i) {
      const NewTrack& arriving = arrival_.tracks[i];
      const TrackId id = placed_.tracks.emplace_back(tracks[i]).id;
      AKIN_RETURN_IF_ERROR(catalogue_.SaveFingerprint(id, arriving.analysis.fingerprint));
      AKIN_RETURN_IF_ERROR(SaveAnalysis(id, arriving.analysis, Stage::kCurrent));
      if (const std::optional<Analysis>& next = arriving.next_analysis)
        AKIN_RETURN_IF_ERROR(SaveAnalysis(id, *next, Stage::kNext));
    }
    for (const Candidate& old : candidates_) {
      if (IsHere(old)) continue;
      AKIN_RETURN_IF_ERROR(TidySource(catalogue_, old.source.name, old.is_of_latest));
    }
    for (std::vector<Track>* saved : {&tracks, &displaced})
      std::ranges::move(*saved, std::back_inserter(changes.written));
    return absl::OkStatus();
  }

  CatalogueWriter& catalogue_;
  const Arrival& arrival_;
  std::list<Candidate> candidates_;
  // For each arriving track; null for a new one.
  std::vector<Candidate*> continued_;
  bool is_displacing_ = false;
  Placed placed_;
};

}  // namespace

absl::StatusOr<Placed> PutSource(CatalogueWriter& catalogue, const Arrival& arrival,
                                 TrackChanges& changes) {
  return Placement(catalogue, arrival).Run(changes);
}

absl::StatusOr<std::optional<Track>> FindEarlierEncoding(const CatalogueReader& catalogue,
                                                         const SourceName& name,
                                                         const NewTrack& track) {
  const Fingerprint& fingerprint = track.analysis.fingerprint;
  const double seconds = track.own[kDuration].number.value_or(0);
  std::vector<TrackId> ids;
  AKIN_RETURN_IF_ERROR(catalogue.ScanLooseTracks(
      name.origin, seconds - kMaxLengthDifferenceSeconds, seconds + kMaxLengthDifferenceSeconds,
      [&](TrackId id, uint64_t recording, const Fingerprint& theirs) {
        if (recording == track.recording || fingerprint.Matches(theirs)) ids.push_back(id);
      }));
  std::vector<Track> agreeing;
  for (const TrackId id : ids) {
    AKIN_ASSIGN_OR_RETURN(Track loose, catalogue.GetTrack(id));
    if (loose.source == name) continue;
    if (loose.recording == track.recording) return loose;
    agreeing.push_back(std::move(loose));
  }
  if (agreeing.size() > 1) {
    std::erase_if(agreeing, [&](const Track& each) {
      return WithoutExtension(each.source.uri) != WithoutExtension(name.uri);
    });
  }
  if (agreeing.size() != 1) return std::nullopt;
  return std::move(agreeing.front());
}

}  // namespace akin
