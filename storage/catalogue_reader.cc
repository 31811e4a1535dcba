#include "storage/catalogue_reader.h"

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

absl::StatusOr<ModelFiles> CatalogueReader::Models() const {
  AKIN_ASSIGN_OR_RETURN(auto rows,
                        database_.QueryAll("SELECT role, file FROM models", {}, [](SqlRow& row) {
                          return std::pair{row.Text(), row.Text()};
                        }));
  ModelFiles files;
  for (auto& [name, bytes] : rows) {
    AKIN_ASSIGN_OR_RETURN(const Role role, RoleNamed(name));
    files[role] = std::move(bytes);
  }
  return files;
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

absl::Status CatalogueReader::ScanTracks(TrackId after,
                                         const std::function<bool(Track)>& visit) const {
  return database_.Query(SelectTracks("WHERE t.id > ? ORDER BY t.id"), {after},
                         [&](SqlRow row) { return visit(ReadTrack(row)); });
}

absl::StatusOr<Analysis> CatalogueReader::GetAnalysis(TrackId id) const {
  AKIN_ASSIGN_OR_RETURN(
      std::vector<GenrePrediction> predictions,
      database_.QueryAll("SELECT prediction FROM tracks WHERE id = ?", {id},
                         [](SqlRow& row) { return GenrePrediction::Parse(row.Bytes()); }));
  if (predictions.empty()) return NoSuchTrack(id);
  Analysis analysis{{}, std::move(predictions.front()), {}};
  AKIN_ASSIGN_OR_RETURN(analysis.fingerprint, GetFingerprint(id));
  AKIN_RETURN_IF_ERROR(database_.Query(
      "SELECT role, vector FROM descriptors JOIN models m ON m.id = model_id WHERE track_id = ?",
      {id}, [&](SqlRow row) {
        if (const absl::StatusOr<Role> role = RoleNamed(row.Bytes()); role.ok()) {
          analysis.descriptors[*role] = DecodeHalves(row.Bytes());
        }
        return true;
      }));
  return analysis;
}

absl::StatusOr<std::optional<Analysis>> CatalogueReader::FindAnalysis(uint64_t recording) const {
  AKIN_ASSIGN_OR_RETURN(
      const std::optional<TrackId> id,
      database_.QueryInt("SELECT id FROM tracks WHERE recording = ? LIMIT 1", {recording}));
  if (!id) return std::nullopt;
  return GetAnalysis(*id);
}

absl::Status CatalogueReader::ScanDescriptors(
    Role role, const std::function<bool(const Track&, std::vector<float>)>& visit) const {
  return database_.Query(
      SelectTracks("LEFT JOIN descriptors "
                   "ON key = ((SELECT id FROM models WHERE role = ?) << 40) + t.id ORDER BY t.id",
                   ", vector"),
      {RoleName(role)}, [&](SqlRow row) {
        const Track track = ReadTrack(row);
        return visit(track, DecodeHalves(row.Bytes()));
      });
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
