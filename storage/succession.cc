#include "storage/succession.h"

#include "storage/changes.h"

namespace akin {
namespace {

// Rips of one recording differ by the gap between a disc's tracks.
constexpr double kMaxLengthDifferenceSeconds = 3;

absl::string_view WithoutExtension(absl::string_view uri) { return uri.substr(0, uri.rfind('.')); }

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

class Inquiry {
 public:
  Inquiry(const CatalogueReader& catalogue, const Arrival& arrival)
      : catalogue_(catalogue), arrival_(arrival) {
    found_.continued.resize(arrival.tracks.size());
  }

  absl::StatusOr<Succession> Run() && {
    AKIN_RETURN_IF_ERROR(Gather());
    AKIN_RETURN_IF_ERROR(Pair());
    return std::move(found_);
  }

 private:
  const SourceName& name() const { return arrival_.source.name; }

  absl::StatusOr<Candidate> Consider(Track track, const Source& source) const {
    AKIN_ASSIGN_OR_RETURN(const auto audio, AudioOf(catalogue_, track, source));
    return Candidate{std::move(track), source, audio, audio.contains(arrival_.source.audio_hash),
                     audio.contains(source.audio_hash)};
  }

  // Those that are not missing come first, so that they are preferred.
  absl::StatusOr<std::list<Candidate>> CandidatesAt(const std::string& uri) const {
    std::list<Candidate> candidates;
    AKIN_ASSIGN_OR_RETURN(const auto found, catalogue_.FindSource({name().origin, uri}));
    if (!found) return candidates;
    AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, catalogue_.TracksOf(found->source.name));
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
    AKIN_ASSIGN_OR_RETURN(found_.candidates, CandidatesAt(name().uri));
    if (std::ranges::any_of(found_.candidates, &Candidate::has_had_this_audio))
      return absl::OkStatus();
    found_.is_displacing = !arrival_.displaced_uri.empty();
    for (const std::string& uri : arrival_.moved_from) {
      AKIN_ASSIGN_OR_RETURN(std::list<Candidate> theirs, CandidatesAt(uri));
      KeepThoseOfThisFile(theirs);
      if (theirs.empty()) continue;
      found_.candidates.splice(found_.candidates.end(), theirs);
      found_.has_moved = true;
      break;
    }
    return absl::OkStatus();
  }

  void PairWhere(const std::function<bool(const NewTrack&, const Candidate&)>& belong_together) {
    for (size_t i = 0; i < found_.continued.size(); ++i) {
      for (Candidate& candidate : found_.candidates) {
        if (found_.continued[i] != nullptr) break;
        if (candidate.is_taken || !belong_together(arrival_.tracks[i], candidate)) continue;
        candidate.is_taken = true;
        found_.continued[i] = &candidate;
      }
    }
  }

  absl::Status Pair() {
    const bool may_replace = !found_.has_moved && !found_.is_displacing;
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
    if (!arrival_.follow_audio || std::ranges::count(found_.continued, nullptr) == 0)
      return absl::OkStatus();

    if (may_replace) PairWhere(std::bind_front(&Inquiry::IsOtherEncoding, this));
    AKIN_RETURN_IF_ERROR(TakeOverLooseTracks());
    if (!may_replace) return absl::OkStatus();
    AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> holders,
                          catalogue_.UrisOfAudio(name().origin, arrival_.source.audio_hash));
    PairWhere([&](const NewTrack& track, const Candidate& old) {
      return old.source.name == name() && track.number == old.track.number &&
             IsNewVersion(track, old, !holders.empty());
    });
    return absl::OkStatus();
  }

  bool IsOtherEncoding(const NewTrack& track, const Candidate& old) const {
    const double seconds = track.own[kDuration].number.value_or(0);
    return std::abs(seconds - old.track.duration_seconds()) <= kMaxLengthDifferenceSeconds &&
           track.analysis.fingerprint.Matches(
               catalogue_.GetFingerprint(old.track.id).value_or(Fingerprint()));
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
    AKIN_ASSIGN_OR_RETURN(const Source source, SourceOf(catalogue_, track));
    AKIN_ASSIGN_OR_RETURN(const std::set<std::string> audio, AudioOf(catalogue_, track, source));
    AKIN_ASSIGN_OR_RETURN(std::list<Candidate> theirs, CandidatesAt(source.name.uri));
    theirs.remove_if([&](const Candidate& each) {
      const auto is_the_same = [&](const Candidate& other) {
        return other.track.id == each.track.id;
      };
      const bool comes_along =
          with_its_album && (each.track.is_missing || source.is_away) && each.SharesAudio(audio);
      return !(each.track.id == track.id || comes_along) ||
             std::ranges::any_of(found_.candidates, is_the_same);
    });
    found_.candidates.splice(found_.candidates.end(), theirs);
    return absl::OkStatus();
  }

  absl::Status TakeOverLooseTracks() {
    for (size_t i = 0; i < found_.continued.size(); ++i) {
      if (found_.continued[i] != nullptr) continue;
      AKIN_ASSIGN_OR_RETURN(auto track,
                            FindEarlierEncoding(catalogue_, name(), arrival_.tracks[i]));
      if (!track) continue;
      const auto is_it = [&](const Candidate& each) { return each.track.id == track->id; };
      if (std::ranges::none_of(found_.candidates, is_it))
        AKIN_RETURN_IF_ERROR(Bring(*track, arrival_.tracks[i].number > 0));
      const auto earlier = std::ranges::find_if(found_.candidates, is_it);
      if (earlier == found_.candidates.end() || std::exchange(earlier->is_taken, true)) continue;
      found_.continued[i] = &*earlier;
      found_.has_moved = found_.has_taken_over = true;
    }
    return absl::OkStatus();
  }

  const CatalogueReader& catalogue_;
  const Arrival& arrival_;
  Succession found_;
};

}  // namespace

absl::StatusOr<Succession> FindSuccession(const CatalogueReader& catalogue,
                                          const Arrival& arrival) {
  return Inquiry(catalogue, arrival).Run();
}

}  // namespace akin
