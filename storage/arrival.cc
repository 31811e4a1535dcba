#include "storage/arrival.h"

#include "storage/changes.h"
#include "storage/succession.h"

namespace akin {
namespace {

// Writes what a Succession has found.
class Placement {
 public:
  Placement(CatalogueWriter& catalogue, const Arrival& arrival, const Succession& succession)
      : catalogue_(catalogue), arrival_(arrival), succession_(succession) {}

  absl::StatusOr<Placed> Run() && {
    placed_.has_moved = succession_.has_moved;
    placed_.is_all_new = std::ranges::none_of(succession_.candidates, &Candidate::is_taken);
    AKIN_RETURN_IF_ERROR(Store());
    return std::move(placed_);
  }

 private:
  const SourceName& name() const { return arrival_.source.name; }
  bool IsHere(const Candidate& candidate) const { return candidate.source.name == name(); }

  // What a new track starts as.
  Track WithSharedEdits() const {
    const bool is_replaced = std::ranges::any_of(
        succession_.candidates,
        [&](const Candidate& each) { return each.is_taken && IsHere(each) && each.is_of_latest; });
    std::vector<const Track*> earlier;
    for (const bool are_missing : {false, true}) {
      for (const Candidate& each : succession_.candidates) {
        if (each.track.is_missing == are_missing && !each.track.has_damaged_edits &&
            (each.has_had_this_audio || (is_replaced && IsHere(each) && !are_missing))) {
          earlier.push_back(&each.track);
        }
      }
      if (!earlier.empty()) break;
    }
    Track shared;
    for (const Attribute& tag : kAttributes) {
      const auto agrees = [&](const Track* each) {
        return each->edits[tag] == earlier.front()->edits[tag];
      };
      if (!tag.is_of_one_song && !earlier.empty() && std::ranges::all_of(earlier, agrees))
        shared.edits[tag] = earlier.front()->edits[tag];
    }
    if (!earlier.empty()) shared.labels = earlier.front()->labels;
    std::erase_if(shared.labels, [&](const auto& label) {
      return std::ranges::any_of(
          earlier, [&](const Track* each) { return std::ranges::count(each->labels, label) == 0; });
    });
    return shared;
  }

  absl::StatusOr<std::vector<Track>> ArrivingTracks() const {
    const Track fresh = WithSharedEdits();
    // The file is cut as it once was, so tracks return in the place of others.
    const bool is_recut =
        std::ranges::any_of(succession_.candidates,
                            [](const Candidate& each) {
                              return each.has_had_this_audio && !each.track.is_missing;
                            }) &&
        std::ranges::none_of(succession_.candidates, [](const Candidate& each) {
          return each.is_taken && !each.track.is_missing;
        });
    std::vector<Track> tracks;
    for (size_t i = 0; i < succession_.continued.size(); ++i) {
      const NewTrack& arriving = arrival_.tracks[i];
      Track& track = tracks.emplace_back(
          succession_.continued[i] == nullptr ? fresh : succession_.continued[i]->track);
      for (const Attribute& tag : kAttributes) {
        if (is_recut && !track.edits[tag]) track.edits[tag] = fresh.edits[tag];
      }
      if (is_recut) track.labels.insert(fresh.labels.begin(), fresh.labels.end());
      AKIN_RETURN_IF_ERROR(ApplyLabels(arrival_.labels, track.labels));
      track.number = arriving.number;
      track.start_seconds = arriving.start_seconds;
      track.recording = arriving.recording;
      track.own = arriving.own;
      arriving.analysis.SetAttributes(track.own);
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
    AKIN_ASSIGN_OR_RETURN(const auto found, catalogue_.read().FindSource(place));
    return catalogue_.Save(found ? found->source : Source{place, "", "", "", 0, true}, tracks);
  }

  absl::Status SaveAnalysis(TrackId id, const Analysis& analysis, Stage stage) {
    for (const auto& [role, descriptor] : analysis.descriptors) {
      AKIN_RETURN_IF_ERROR(catalogue_.SaveDescriptor(id, role, stage, descriptor));
    }
    return catalogue_.SavePrediction(id, stage, analysis.genre);
  }

  absl::Status Store() {
    AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, ArrivingTracks());
    std::vector<Track> displaced;
    for (const Candidate& old : succession_.candidates) {
      AKIN_RETURN_IF_ERROR(RememberEarlierAudio(old));
      if (old.is_taken || (old.track.is_missing && IsHere(old))) continue;
      (succession_.is_displacing && IsHere(old) ? displaced : tracks)
          .emplace_back(old.track)
          .is_missing = true;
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
    for (const Candidate& old : succession_.candidates) {
      if (IsHere(old)) continue;
      AKIN_RETURN_IF_ERROR(TidySource(catalogue_, old.source.name, old.is_of_latest));
    }
    return absl::OkStatus();
  }

  CatalogueWriter& catalogue_;
  const Arrival& arrival_;
  const Succession& succession_;
  Placed placed_;
};

}  // namespace

absl::StatusOr<Placed> PutSource(CatalogueWriter& catalogue, const Arrival& arrival) {
  AKIN_ASSIGN_OR_RETURN(const Succession succession, FindSuccession(catalogue.read(), arrival));
  return Placement(catalogue, arrival, succession).Run();
}

absl::StatusOr<bool> WouldTakeOver(const CatalogueReader& catalogue, const Arrival& arrival) {
  AKIN_ASSIGN_OR_RETURN(const Succession succession, FindSuccession(catalogue, arrival));
  return succession.has_taken_over;
}

}  // namespace akin
