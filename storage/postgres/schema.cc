#include "storage/postgres/schema.h"

#include <array>

#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "storage/sql/rows.h"

namespace akin {
namespace {

// Step n takes the tables from version n to n + 1. A released step is never edited. Names are
// bytea, since they need not be UTF-8, and flags are bigint like every other whole number.
constexpr std::array kPostgresMigrations = {R"sql(
CREATE TABLE akin (
  schema_version bigint NOT NULL,
  edition bigint NOT NULL,
  revision bigint NOT NULL,
  mark bigint NOT NULL,
  highest_id bigint NOT NULL,
  track_count bigint NOT NULL
);
INSERT INTO akin VALUES (0, 1, 1, (random() * 9e18)::bigint, 0, 0);

CREATE TABLE changes (revision bigint PRIMARY KEY, mark bigint NOT NULL, track_ids bytea NOT NULL);
INSERT INTO changes SELECT revision, mark, '' FROM akin;

-- During a reindex, the coming models have "next " before their role.
CREATE TABLE models (role bytea PRIMARY KEY, file bytea NOT NULL);

-- A URI may be longer than an index allows, so the indexes have its hash and its start.
CREATE TABLE sources (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  origin bytea NOT NULL,
  uri bytea NOT NULL,
  name_hash bytea GENERATED ALWAYS AS (sha256(sha256(origin) || uri)) STORED UNIQUE,
  stamp bytea NOT NULL,
  audio_hash bytea NOT NULL,
  failure bytea NOT NULL,
  survey_version bigint NOT NULL,
  is_away bigint NOT NULL,
  content bytea NOT NULL
);
CREATE INDEX sources_by_uri ON sources (substr(uri, 1, 1500));
CREATE INDEX failed_sources ON sources (substr(uri, 1, 1500)) WHERE failure != '';
CREATE INDEX sources_by_audio ON sources (audio_hash);

CREATE TABLE tracks (
  id bigint PRIMARY KEY,
  source_id bigint NOT NULL,
  number bigint NOT NULL,
  start_seconds double precision NOT NULL,
  recording bigint NOT NULL,
  is_missing bigint NOT NULL,
  -- It is missing, or its file is away.
  is_loose bigint NOT NULL,
  title bytea, edited_title bytea,
  artist bytea, edited_artist bytea,
  album bytea, edited_album bytea,
  genre bytea, edited_genre bytea,
  album_artist bytea, edited_album_artist bytea,
  key bytea, edited_key bytea,
  accepted_genre bytea, edited_accepted_genre bytea,
  year double precision, edited_year double precision,
  track_number double precision, edited_track_number double precision,
  disc_number double precision, edited_disc_number double precision,
  bpm double precision, edited_bpm double precision,
  predicted_genre bytea,
  predicted_key bytea,
  mood bytea,
  duration_seconds double precision,
  predicted_bpm double precision,
  energy double precision,
  valence double precision,
  instrumental double precision
);
CREATE INDEX tracks_by_source ON tracks (source_id);
CREATE INDEX tracks_by_recording ON tracks (recording);
CREATE INDEX loose_tracks ON tracks (duration_seconds) WHERE is_loose = 1;

-- A track's analysis: its fingerprint, its predictions, and a descriptor named after each model.
CREATE TABLE parts (track_id bigint, name bytea, bytes bytea NOT NULL, PRIMARY KEY (track_id, name));

CREATE TABLE earlier_audio (track_id bigint, audio_hash bytea, stamp bytea NOT NULL, PRIMARY KEY (track_id, audio_hash));
CREATE INDEX earlier_audio_by_hash ON earlier_audio (audio_hash);

CREATE TABLE scan_rules (origin bytea PRIMARY KEY, rules bytea NOT NULL);
)sql",
                                            R"sql(
ALTER TABLE tracks ADD COLUMN labels bytea;

-- Parts do not compress, and are written and read faster within their rows.
ALTER TABLE parts ALTER bytes SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);
)sql"};

constexpr int64_t kPostgresSchemaVersion = kPostgresMigrations.size();

absl::Status CheckIsKnown(int64_t version) {
  if (version <= kPostgresSchemaVersion) return absl::OkStatus();
  return FailedPrecondition("the library was migrated by a newer release (schema ", version,
                            "; this one knows up to ", kPostgresSchemaVersion,
                            "), so upgrade akin");
}

}  // namespace

absl::StatusOr<LibraryHead> ReadHead(PostgresConnection& database, bool for_update) {
  static const std::string read =
      "SELECT schema_version, edition, revision, mark, highest_id, track_count FROM akin";
  static const std::string lock = read + " FOR UPDATE";
  int64_t version = 0;
  std::optional<LibraryHead> head;
  AKIN_RETURN_IF_ERROR(database.Query(for_update ? lock : read, {}, [&](SqlRow& row) {
    version = row.Int();
    head = {row.Int(), {row.Int(), row.Int()}, row.Int(), row.Int()};
    return false;
  }));
  AKIN_RETURN_IF_ERROR(CheckIsKnown(version));
  if (!head) return DataLoss("the table `akin` has lost its row");
  return *head;
}

absl::Status InsertModel(PostgresConnection& database, Role role, Stage stage,
                         const std::string& file) {
  return database.Send("INSERT INTO models VALUES ($1, $2)", {StoredRole(role, stage), file});
}

absl::Status PreparePostgresSchema(
    PostgresConnection& database, const std::function<absl::StatusOr<ModelFiles>()>& first_models) {
  AKIN_RETURN_IF_ERROR(database.Send("BEGIN ISOLATION LEVEL READ COMMITTED"));
  AKIN_RETURN_IF_ERROR(
      database.Send("SELECT pg_advisory_xact_lock(hashtext('akin'), hashtext(current_schema()))"));
  AKIN_ASSIGN_OR_RETURN(std::optional<int64_t> version,
                        database.QueryInt("SELECT 0::bigint FROM pg_tables WHERE schemaname = "
                                          "current_schema() AND tablename = 'akin'"));
  ModelFiles models;
  if (version) {
    AKIN_ASSIGN_OR_RETURN(version, database.QueryInt("SELECT schema_version FROM akin"));
  } else {
    AKIN_ASSIGN_OR_RETURN(models, first_models());
  }
  AKIN_RETURN_IF_ERROR(CheckIsKnown(version.value_or(0)));
  for (int64_t step = version.value_or(0); step < kPostgresSchemaVersion; ++step) {
    if (step > 0) AKIN_RETURN_IF_ERROR(database.Send("SELECT FROM akin FOR UPDATE"));
    for (const absl::string_view sql :
         absl::StrSplit(kPostgresMigrations.at(step), ";\n", absl::SkipWhitespace()))
      AKIN_RETURN_IF_ERROR(database.Send(std::string(sql)));
    AKIN_RETURN_IF_ERROR(database.Send("UPDATE akin SET schema_version = $1", {step + 1}));
  }
  for (const auto& [role, file] : models)
    AKIN_RETURN_IF_ERROR(InsertModel(database, role, Stage::kCurrent, file));
  AKIN_RETURN_IF_ERROR(database.Send("COMMIT"));
  return database.Finish();
}

std::string IsNamed(int origin, int uri) {
  return absl::Substitute(" s.name_hash = sha256(sha256($$$0) || $$$1::bytea) ", origin, uri);
}

std::string IsBetween(int least_uri, int end_uri) {
  return absl::Substitute(
      " s.uri >= $$$0 AND s.uri < $$$1 AND substr(s.uri, 1, 1500) BETWEEN substr($$$0, 1, 1500) "
      "AND $$$1 ",
      least_uri, end_uri);
}

}  // namespace akin
