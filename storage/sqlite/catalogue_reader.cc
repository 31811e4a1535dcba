#include "storage/sqlite/catalogue_reader.h"

#include "models/math/half.h"

namespace akin {
namespace {

// `more` follows the track's columns, and `rest` the join of tracks `t` and sources `s`.
std::string SelectTracks(absl::string_view rest, absl::string_view more = "") {
  return absl::StrCat(R"sql(
      SELECT t.id, s.id, s.origin, s.uri, number, start_seconds, duration_seconds, recording,
             coalesce(edited_title, title), coalesce(edited_artist, artist),
             coalesce(edited_album, album), coalesce(edited_genre, genre),
             coalesce(edited_year, year), predicted_genre )sql",
                      more, " FROM tracks t JOIN sources s ON s.id = t.source_id ", rest);
}

Track ReadTrack(SqlRow& row) {
  // A braced list is evaluated from left to right.
  return {.id = row.Int(),
          .source_id = row.Int(),
          .source = {row.Text(), row.Text()},
          .number = static_cast<int>(row.Int()),
          .start_seconds = row.Real(),
          .duration_seconds = row.Real(),
          .recording = static_cast<uint64_t>(row.Int()),
          .tags = {row.Text(), row.Text(), row.Text(), row.Text(), static_cast<int>(row.Int())},
          .predicted_genre = row.Text()};
}

std::string SelectSources(absl::string_view rest, absl::string_view more = "") {
  return absl::StrCat("SELECT origin, uri, stamp, audio_hash, failure", more, " FROM sources ",
                      rest);
}

// Sorts above every URI that starts with `prefix`, since UTF-8 never uses this byte.
std::string EndOfPrefix(const std::string& prefix) { return prefix + "\xFF"; }

Source ReadSource(SqlRow& row) {
  return {{row.Text(), row.Text()}, row.Text(), row.Text(), row.Text()};
}

absl::Status NoSuchTrack(TrackId id) { return NotFound("there is no track with id ", id); }

}  // namespace

absl::StatusOr<ModelFiles> CatalogueReader::Models(Stage stage) const {
  ModelFiles files;
  for (const Role role : kRoles) {
    AKIN_RETURN_IF_ERROR(database_.Query("SELECT file FROM models WHERE role = ?",
                                         {StoredRole(role, stage)}, [&](SqlRow row) {
                                           files[role] = row.Text();
                                           return false;
                                         }));
  }
  return files;
}

absl::StatusOr<int64_t> CatalogueReader::Edition() const {
  AKIN_ASSIGN_OR_RETURN(const auto number, database_.QueryInt("SELECT number FROM edition"));
  return number.value_or(0);
}

absl::StatusOr<TrackId> CatalogueReader::HighestId() const {
  AKIN_ASSIGN_OR_RETURN(
      const auto id, database_.QueryInt("SELECT seq FROM sqlite_sequence WHERE name = 'tracks'"));
  return id.value_or(0);
}

absl::StatusOr<std::vector<std::string>> CatalogueReader::FileFaults() const {
  std::vector<std::string> faults;
  for (const char* sql :
       {"SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
        R"(SELECT 'row ' || rowid || ' of ' || "table" || ' has lost its row of ' || parent
                             FROM pragma_foreign_key_check LIMIT 100)"}) {
    const absl::Status status = database_.Query(sql, {}, [&](SqlRow row) {
      faults.push_back(row.Text());
      return true;
    });
    if (!status.ok() && !absl::IsDataLoss(status)) return status;
    if (!status.ok()) faults.emplace_back(status.message());
  }
  return faults;
}

absl::StatusOr<CatalogueCounts> CatalogueReader::Counts() const {
  CatalogueCounts counts;
  AKIN_RETURN_IF_ERROR(database_.Query(
      "SELECT (SELECT count(*) FROM tracks), (SELECT count(*) FROM sources WHERE failure != '')",
      {}, [&](SqlRow row) {
        counts = {row.Int(), row.Int()};
        return false;
      }));
  return counts;
}

absl::StatusOr<Track> CatalogueReader::GetTrack(TrackId id) const {
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks,
                        database_.QueryAll(SelectTracks("WHERE t.id = ?"), {id}, ReadTrack));
  if (tracks.empty()) return NoSuchTrack(id);
  return std::move(tracks.front());
}

absl::StatusOr<std::vector<Track>> CatalogueReader::TracksOf(const SourceName& name) const {
  return database_.QueryAll(SelectTracks("WHERE s.uri = ? AND s.origin = ? ORDER BY number"),
                            {name.uri, name.origin}, ReadTrack);
}

absl::Status CatalogueReader::ScanPastDamage(
    const std::string& sql, TrackId first, TrackId last, Role role,
    const std::function<bool(Track, SqlRow&)>& visit) const {
  while (true) {
    TrackId next = first;
    absl::Status status = database_.Query(sql, {first, last, RoleName(role)}, [&](SqlRow row) {
      Track track = ReadTrack(row);
      next = std::max(next, track.id + 1);
      return visit(std::move(track), row);
    });
    if (!absl::IsDataLoss(status)) return status;
    met_damage_ = true;
    // Seeking an id beyond a damaged page reaches it from above.
    first = std::max(next, first + 1);
    AKIN_ASSIGN_OR_RETURN(const TrackId highest, HighestId());
    if (first > std::min(last, highest)) return absl::OkStatus();
  }
}

absl::Status CatalogueReader::ScanTracks(TrackId after,
                                         const std::function<bool(Track)>& visit) const {
  if (after == INT64_MAX) return absl::OkStatus();
  return ScanPastDamage(SelectTracks("WHERE t.id BETWEEN ?1 AND ?2 ORDER BY t.id", ", ?3"),
                        after + 1, INT64_MAX, Role::kDefault,
                        [&](Track track, SqlRow& /*rest*/) { return visit(std::move(track)); });
}

absl::StatusOr<bool> CatalogueReader::AwaitsReindex(TrackId id) const {
  AKIN_ASSIGN_OR_RETURN(const auto heard,
                        database_.QueryInt("SELECT 1 FROM reindexed WHERE track_id = ?", {id}));
  return !heard;
}

absl::StatusOr<int64_t> CatalogueReader::CountAwaitingReindex() const {
  AKIN_ASSIGN_OR_RETURN(
      const auto count,
      database_.QueryInt(
          "SELECT (SELECT count(*) FROM tracks) - (SELECT count(*) FROM reindexed)"));
  return count.value_or(0);
}

absl::StatusOr<Analysis> CatalogueReader::GetAnalysis(TrackId id, Stage stage) const {
  AKIN_ASSIGN_OR_RETURN(
      std::vector<GenrePrediction> predictions,
      database_.QueryAll(stage == Stage::kNext
                             ? "SELECT prediction FROM reindexed WHERE track_id = ?"
                             : "SELECT prediction FROM tracks WHERE id = ?",
                         {id}, [](SqlRow& row) { return GenrePrediction::Parse(row.Bytes()); }));
  if (predictions.empty()) return NoSuchTrack(id);
  Analysis analysis{{}, std::move(predictions.front()), {}};
  AKIN_ASSIGN_OR_RETURN(analysis.fingerprint, GetFingerprint(id));
  for (const Role role : kRoles) {
    AKIN_ASSIGN_OR_RETURN(std::vector<float> descriptor, GetDescriptor(id, role, stage));
    if (!descriptor.empty()) analysis.descriptors[role] = std::move(descriptor);
  }
  return analysis;
}

absl::StatusOr<std::vector<float>> CatalogueReader::GetDescriptor(TrackId id, Role role,
                                                                  Stage stage) const {
  std::vector<float> descriptor;
  AKIN_RETURN_IF_ERROR(database_.Query(
      "SELECT vector FROM descriptors "
      "WHERE key = ((SELECT id FROM models WHERE role = ?) << 40) + ?2 AND track_id = ?2",
      {StoredRole(role, stage), id}, [&](SqlRow row) {
        descriptor = DecodeHalves(row.Bytes());
        return false;
      }));
  return descriptor;
}

absl::StatusOr<std::vector<TrackId>> CatalogueReader::TracksOfRecording(uint64_t recording) const {
  return database_.QueryAll("SELECT id FROM tracks WHERE recording = ? LIMIT 10", {recording},
                            [](SqlRow& row) { return row.Int(); });
}

absl::Status CatalogueReader::ScanDescriptors(
    Role role, const std::function<bool(const Track&, std::vector<float>)>& visit, TrackId after,
    TrackId last) const {
  return ScanPastDamage(
      SelectTracks("LEFT JOIN descriptors "
                   "ON key = ((SELECT id FROM models WHERE role = ?3) << 40) + t.id "
                   "WHERE t.id BETWEEN ?1 AND ?2 ORDER BY t.id",
                   ", vector"),
      after + 1, last, role,
      [&](const Track& track, SqlRow& rest) { return visit(track, DecodeHalves(rest.Bytes())); });
}

absl::StatusOr<std::optional<Source>> CatalogueReader::FindSource(const SourceName& name) const {
  AKIN_ASSIGN_OR_RETURN(std::vector<Source> sources,
                        database_.QueryAll(SelectSources("WHERE uri = ? AND origin = ?"),
                                           {name.uri, name.origin}, ReadSource));
  if (sources.empty()) return std::nullopt;
  return std::move(sources.front());
}

absl::StatusOr<Fingerprint> CatalogueReader::GetFingerprint(TrackId id) const {
  Fingerprint fingerprint;
  AKIN_RETURN_IF_ERROR(
      database_.Query("SELECT fingerprint FROM tracks WHERE id = ?", {id}, [&](SqlRow row) {
        fingerprint = Fingerprint(row.Text());
        return false;
      }));
  return fingerprint;
}

absl::Status CatalogueReader::ScanSources(
    const SourceName& prefix, const std::string& after,
    const std::function<bool(const Source&, int track_count)>& visit) const {
  return database_.Query(
      SelectSources("WHERE uri >= ? AND uri < ? AND uri != ? AND origin = ? ORDER BY uri",
                    ", (SELECT count(*) FROM tracks WHERE source_id = sources.id)"),
      {std::max(prefix.uri, after), EndOfPrefix(prefix.uri), after, prefix.origin},
      [&](SqlRow row) {
        const Source source = ReadSource(row);
        return visit(source, static_cast<int>(row.Int()));
      });
}

absl::StatusOr<std::vector<std::string>> CatalogueReader::UrisOfAudio(
    const std::string& origin, const std::string& audio_hash) const {
  return database_.QueryAll("SELECT uri FROM sources WHERE audio_hash = ? AND origin = ? LIMIT 100",
                            {Blob{audio_hash}, origin}, [](SqlRow& row) { return row.Text(); });
}

absl::StatusOr<std::vector<int64_t>> CatalogueReader::SourceIdsUnder(
    const std::string& uri_prefix) const {
  return database_.QueryAll("SELECT id FROM sources WHERE uri >= ? AND uri < ?",
                            {uri_prefix, EndOfPrefix(uri_prefix)},
                            [](SqlRow& row) { return row.Int(); });
}

}  // namespace akin
