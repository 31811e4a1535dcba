#include "absl/strings/str_join.h"
#include "models/analysis/packing.h"
#include "storage/postgres/reader.h"
#include "storage/sql/rows.h"

namespace akin {
namespace {

// A result arrives whole, so a scan goes in steps. Most want few tracks, and the rest want all.
constexpr int64_t kFirstStepTracks = 128;
constexpr int64_t kLaterStepTracks = 2048;

// `more` follows the track's columns, and `rest` the join of tracks `t` and sources `s`.
std::string SelectTracksWith(absl::string_view rest, absl::string_view more = "") {
  return absl::StrCat(
      "SELECT t.id, source_id, s.origin, s.uri, number, start_seconds, recording, is_missing, ",
      absl::StrJoin(AttributeColumns(), ", "), more,
      " FROM tracks t JOIN sources s ON s.id = source_id ", rest);
}

// Of the name in $2.
constexpr char kPartOfTrack[] = ", (SELECT bytes FROM parts WHERE track_id = t.id AND name = $2)";

absl::Status ScanInSteps(PostgresConnection& database, const std::string& part, TrackId after,
                         TrackId last, const std::function<bool(Track, SqlRow&)>& visit) {
  static const std::string sql =
      SelectTracksWith("WHERE t.id > $1 AND t.id <= $3 ORDER BY t.id LIMIT $4", kPartOfTrack);
  for (int64_t step = kFirstStepTracks;; step = kLaterStepTracks) {
    int64_t count = 0;
    AKIN_RETURN_IF_ERROR(database.Query(sql, {after, part, last, step}, [&](SqlRow& row) {
      Track track = ReadTrackColumns(row);
      after = track.id;
      return visit(std::move(track), row) && ++count > 0;
    }));
    if (count < step) return absl::OkStatus();
  }
}

}  // namespace

// A failure shows in the reads that follow.
void PostgresReader::Prefetch(std::span<const TrackId> ids, std::optional<Role> role) const {
  static const std::string tracks =
      SelectTracksWith("WHERE t.id = ANY ($1::text::bigint[])", kPartOfTrack);
  fetched_.clear();
  const std::string list = absl::StrCat("{", absl::StrJoin(ids, ","), "}");
  const std::string part = role ? RoleName(*role) : "";
  absl::Status status = database_->Query(tracks, {list, part}, [&](SqlRow& row) {
    Track track = ReadTrackColumns(row);
    Fetched& fetched = fetched_[track.id];
    fetched.track = std::move(track);
    if (!row.SkipNull()) fetched.parts[part] = row.Text();
    if (!role) fetched.earlier_audio.emplace();
    return true;
  });
  if (!role) {
    status.Update(database_->Query(R"sql(
        SELECT track_id, 0::bigint, name, bytes FROM parts WHERE track_id = ANY ($1::text::bigint[])
        UNION ALL
        SELECT track_id, 1, audio_hash, stamp FROM earlier_audio WHERE track_id = ANY ($1::text::bigint[]))sql",
                                   {list}, [&](SqlRow& row) {
                                     Fetched& fetched = fetched_[row.Int()];
                                     const bool is_audio = row.Int() == 1;
                                     std::string& bytes = (is_audio && fetched.earlier_audio
                                                               ? *fetched.earlier_audio
                                                               : fetched.parts)[row.Text()];
                                     bytes = row.Text();
                                     return true;
                                   }));
  }
  if (!status.ok()) fetched_.clear();
}

absl::StatusOr<Track> PostgresReader::GetTrack(TrackId id) const {
  if (const auto found = fetched_.find(id); found != fetched_.end()) {
    if (const std::optional<Track>& track = found->second.track) return *track;
  }
  static const std::string sql = SelectTracksWith("WHERE t.id = $1");
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks,
                        database_->QueryAll(sql, {id}, ReadTrackColumns));
  if (tracks.empty()) return NoSuchTrack(id);
  return std::move(tracks.front());
}

absl::StatusOr<std::vector<Track>> PostgresReader::TracksOf(const SourceName& name) const {
  static const std::string sql =
      SelectTracksWith("WHERE" + IsNamed(1, 2) + "ORDER BY number, t.id");
  return database_->QueryAll(sql, {name.origin, name.uri}, ReadTrackColumns);
}

absl::Status PostgresReader::ScanTracks(TrackId after,
                                        const std::function<bool(Track)>& visit) const {
  return ScanInSteps(*database_, "", after, INT64_MAX,
                     [&](Track track, SqlRow& /*rest*/) { return visit(std::move(track)); });
}

absl::Status PostgresReader::ScanDescriptors(
    std::optional<Role> role, TrackId after, TrackId last,
    const std::function<void(const Track&, std::vector<float>)>& visit) const {
  return ScanInSteps(*database_, role ? RoleName(*role) : "", after, last,
                     [&](const Track& track, SqlRow& rest) {
                       visit(track, UnpackDescriptor(track.is_missing ? "" : rest.Bytes()));
                       return true;
                     });
}

absl::StatusOr<std::optional<std::string>> PostgresReader::ReadPart(TrackId id,
                                                                    const std::string& name) const {
  if (const auto found = fetched_.find(id); found != fetched_.end()) {
    const Fetched& fetched = found->second;
    if (fetched.parts.contains(name)) return fetched.parts.at(name);
    if (fetched.earlier_audio) return std::nullopt;
  }
  AKIN_ASSIGN_OR_RETURN(
      std::vector<std::string> parts,
      database_->QueryTexts("SELECT bytes FROM parts WHERE track_id = $1 AND name = $2",
                            {id, name}));
  if (parts.empty()) return std::nullopt;
  return std::move(parts.front());
}

absl::StatusOr<std::vector<float>> PostgresReader::GetDescriptor(TrackId id, Role role,
                                                                 Stage stage) const {
  AKIN_ASSIGN_OR_RETURN(const auto bytes, ReadPart(id, StoredRole(role, stage)));
  if (!bytes && stage == Stage::kCurrent) return NeedsAnalysis(id);
  return UnpackDescriptor(bytes.value_or(""));
}

absl::StatusOr<GenrePrediction> PostgresReader::GetPrediction(TrackId id, Stage stage) const {
  AKIN_ASSIGN_OR_RETURN(const auto bytes, ReadPart(id, PredictionPart(stage)));
  return GenrePrediction::Parse(bytes.value_or(""));
}

absl::StatusOr<Fingerprint> PostgresReader::GetFingerprint(TrackId id) const {
  AKIN_ASSIGN_OR_RETURN(const auto bytes, ReadPart(id, kFingerprintPart));
  return Fingerprint(bytes.value_or(""));
}

absl::StatusOr<std::vector<TrackId>> PostgresReader::TracksOfRecording(uint64_t recording) const {
  return database_->QueryInts("SELECT id FROM tracks WHERE recording = $1 LIMIT 10", {recording});
}

absl::Status PostgresReader::ScanLooseTracks(
    const std::string& origin, double least_seconds, double most_seconds,
    const std::function<void(TrackId, uint64_t recording, const Fingerprint&)>& visit) const {
  return database_->Query(R"sql(
      SELECT t.id, recording, (SELECT bytes FROM parts WHERE track_id = t.id AND name = $4) FROM tracks t
      WHERE is_loose = 1 AND duration_seconds BETWEEN $1 AND $2
        AND (SELECT origin FROM sources WHERE id = source_id) = $3)sql",
                          {least_seconds, most_seconds, origin, kFingerprintPart},
                          [&](SqlRow& row) {
                            const TrackId id = row.Int();
                            const uint64_t recording = row.Int();
                            visit(id, recording, Fingerprint(row.Text()));
                            return true;
                          });
}

absl::StatusOr<std::map<std::string, std::string>> PostgresReader::EarlierAudio(TrackId id) const {
  if (const auto found = fetched_.find(id); found != fetched_.end()) {
    if (const auto& stamps = found->second.earlier_audio) return *stamps;
  }
  AKIN_ASSIGN_OR_RETURN(
      const auto rows,
      database_->QueryAll("SELECT audio_hash, stamp FROM earlier_audio WHERE track_id = $1", {id},
                          [](SqlRow& row) {
                            return std::pair{row.Text(), row.Text()};
                          }));
  return std::map(rows.begin(), rows.end());
}

}  // namespace akin
