#include "storage/sqlite/schema.h"

#include <array>

namespace akin {
namespace {

constexpr int64_t kApplicationId = 0x616B696E;  // "akin"

// Step n takes a database from version n to n + 1. A released step is never edited.
constexpr std::array kMigrations = {
    R"sql(
CREATE TABLE models (
  id INTEGER PRIMARY KEY,
  role TEXT NOT NULL,
  file BLOB NOT NULL
) STRICT;
CREATE INDEX models_by_role ON models (role);

CREATE TABLE sources (
  id INTEGER PRIMARY KEY,
  uri TEXT NOT NULL,
  origin TEXT NOT NULL,
  stamp TEXT NOT NULL,
  audio_hash BLOB NOT NULL DEFAULT x'',
  failure TEXT NOT NULL DEFAULT '',
  UNIQUE (uri, origin)
) STRICT;
CREATE INDEX sources_by_audio ON sources (audio_hash);

CREATE TABLE tracks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
  number INTEGER NOT NULL,
  start_seconds REAL NOT NULL,
  duration_seconds REAL NOT NULL,
  recording INTEGER NOT NULL,
  -- The file's own tags, then the edits, which are NULL where there is none.
  title TEXT NOT NULL,
  artist TEXT NOT NULL,
  album TEXT NOT NULL,
  genre TEXT NOT NULL,
  year INTEGER NOT NULL,
  edited_title TEXT,
  edited_artist TEXT,
  edited_album TEXT,
  edited_genre TEXT,
  edited_year INTEGER,
  predicted_genre TEXT NOT NULL,
  -- A StoredPrediction of model.proto.
  prediction BLOB NOT NULL,
  fingerprint BLOB NOT NULL,
  UNIQUE (source_id, number)
) STRICT;
CREATE INDEX tracks_by_recording ON tracks (recording);

CREATE TABLE descriptors (
  -- Keeps one model's rows together on disk, so that loading them reads nothing else.
  key INTEGER PRIMARY KEY CHECK (key = (model_id << 40) + track_id),
  model_id INTEGER NOT NULL REFERENCES models,
  track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
  -- IEEE 754 half precision, little-endian.
  vector BLOB NOT NULL
) STRICT;
CREATE INDEX descriptors_by_track ON descriptors (track_id);
)sql",
    R"sql(
CREATE INDEX failed_sources ON sources (id) WHERE failure != '';

-- One row. It rises whenever a reindex begins or ends, or a backup is restored.
CREATE TABLE edition (number INTEGER NOT NULL) STRICT;
INSERT INTO edition VALUES (1);

-- During a reindex, the coming models have "next " before their role. These tracks have their
-- descriptors, and wait here with their prediction.
CREATE TABLE reindexed (
  track_id INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE,
  predicted_genre TEXT NOT NULL,
  prediction BLOB NOT NULL
) STRICT;
)sql",
    // It reads no row, so that it is quick and a damaged page cannot keep a library from opening.
    R"sql(
ALTER TABLE sources ADD COLUMN survey_version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sources ADD COLUMN is_away INTEGER NOT NULL DEFAULT 0;

-- A missing track leaves its place in the file to others: its `number` is minus its id, and the
-- one that it had is here.
ALTER TABLE tracks ADD COLUMN missing_number INTEGER;

-- The tracks that are missing, or whose file is away.
CREATE TABLE loose_tracks (
  track_id INTEGER PRIMARY KEY REFERENCES tracks ON DELETE CASCADE,
  duration_seconds REAL NOT NULL,
  is_missing INTEGER NOT NULL
) STRICT;
CREATE INDEX loose_tracks_by_length ON loose_tracks (duration_seconds);

-- The audio that a track has parted with, by going missing or by being replaced.
CREATE TABLE earlier_audio (
  track_id INTEGER NOT NULL REFERENCES tracks ON DELETE CASCADE,
  audio_hash BLOB NOT NULL,
  stamp TEXT NOT NULL,
  PRIMARY KEY (track_id, audio_hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX earlier_audio_by_hash ON earlier_audio (audio_hash);

-- See columns.h. Every track has a descriptor of every present model, empty if that has not heard it.
ALTER TABLE tracks ADD COLUMN facts_checksum INTEGER;
ALTER TABLE tracks ADD COLUMN edits_checksum INTEGER;
ALTER TABLE tracks ADD COLUMN prediction_checksum INTEGER;
ALTER TABLE tracks ADD COLUMN fingerprint_checksum INTEGER;
ALTER TABLE descriptors ADD COLUMN vector_checksum INTEGER;
ALTER TABLE reindexed ADD COLUMN prediction_checksum INTEGER;

-- Has a row for as long as the tracks above this id may lack their checksums.
CREATE TABLE unchecked (after_id INTEGER NOT NULL) STRICT;
INSERT INTO unchecked VALUES (0);
)sql",
    R"sql(
ALTER TABLE sources ADD COLUMN content TEXT NOT NULL DEFAULT '';

-- From here on, an unknown attribute is NULL. Names are packed: see Value::Packed.
ALTER TABLE tracks ADD COLUMN album_artist TEXT;
ALTER TABLE tracks ADD COLUMN edited_album_artist TEXT;
ALTER TABLE tracks ADD COLUMN track_number INTEGER;
ALTER TABLE tracks ADD COLUMN edited_track_number INTEGER;
ALTER TABLE tracks ADD COLUMN disc_number INTEGER;
ALTER TABLE tracks ADD COLUMN edited_disc_number INTEGER;
ALTER TABLE tracks ADD COLUMN bpm REAL;
ALTER TABLE tracks ADD COLUMN edited_bpm REAL;
ALTER TABLE tracks ADD COLUMN key TEXT;
ALTER TABLE tracks ADD COLUMN edited_key TEXT;
ALTER TABLE tracks ADD COLUMN accepted_genre TEXT;
ALTER TABLE tracks ADD COLUMN edited_accepted_genre TEXT;
ALTER TABLE tracks ADD COLUMN energy REAL;
ALTER TABLE tracks ADD COLUMN valence REAL;
ALTER TABLE tracks ADD COLUMN instrumental REAL;
ALTER TABLE tracks ADD COLUMN mood TEXT;
ALTER TABLE tracks ADD COLUMN predicted_bpm REAL;
ALTER TABLE tracks ADD COLUMN predicted_key TEXT;

CREATE TABLE scan_rules (
  origin TEXT PRIMARY KEY,
  rules BLOB NOT NULL,
  rules_checksum INTEGER NOT NULL
) STRICT;
)sql",
    R"sql(
-- The latest revisions, without a gap, each with the ids of the tracks that it changed.
CREATE TABLE changes (
  revision INTEGER PRIMARY KEY,
  mark INTEGER NOT NULL,
  track_ids BLOB NOT NULL,
  track_ids_checksum INTEGER NOT NULL
) STRICT;
INSERT INTO changes VALUES (1, random(), x'', checksum(1, x''));
)sql",
    R"sql(
-- See PackLabels. NULL for none.
ALTER TABLE tracks ADD COLUMN labels TEXT;
)sql"};

constexpr int64_t kSchemaVersion = kMigrations.size();

absl::Status UseWriteAheadLog(Database& database) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> mode,
                        database.QueryTexts("PRAGMA journal_mode = WAL", {}));
  if (mode == std::vector<std::string>{"wal"}) return absl::OkStatus();
  return FailedPrecondition("this file system cannot hold a write-ahead log; use a local disk");
}

}  // namespace

absl::Status PrepareSchema(Database& database,
                           const std::function<absl::StatusOr<ModelFiles>()>& first_models) {
  AKIN_ASSIGN_OR_RETURN(const auto application, database.QueryInt("PRAGMA application_id"));
  AKIN_ASSIGN_OR_RETURN(const auto stored_version, database.QueryInt("PRAGMA user_version"));
  AKIN_ASSIGN_OR_RETURN(const auto tables, database.QueryInt("SELECT count(*) FROM sqlite_schema"));
  const bool is_empty = tables == 0 && application == 0 && stored_version == 0;
  const int64_t version = stored_version.value_or(0);
  if (!is_empty && (application != kApplicationId || version < 1)) {
    return FailedPrecondition("not an akin library, but another program's database");
  }
  if (version > kSchemaVersion) {
    return FailedPrecondition("written by a newer release (schema ", version,
                              "; this one knows up to ", kSchemaVersion, "), so upgrade akin");
  }
  ModelFiles models;
  if (is_empty) {
    AKIN_ASSIGN_OR_RETURN(models, first_models());
    AKIN_RETURN_IF_ERROR(database.RunScript("PRAGMA auto_vacuum = INCREMENTAL"));
  }
  AKIN_RETURN_IF_ERROR(UseWriteAheadLog(database));
  if (version == kSchemaVersion) return absl::OkStatus();

  return database.Transact([&]() -> absl::Status {
    for (int64_t step = version; step < kSchemaVersion; ++step) {
      AKIN_RETURN_IF_ERROR(database.RunScript(kMigrations.at(step)));
    }
    for (const auto& [role, bytes] : models) {
      AKIN_RETURN_IF_ERROR(database.Run("INSERT INTO models (role, file) VALUES (?, ?)",
                                        {RoleName(role), Blob{bytes}}));
    }
    return database.RunScript(absl::StrCat("PRAGMA application_id = ", kApplicationId,
                                           "; PRAGMA user_version = ", kSchemaVersion));
  });
}

}  // namespace akin
