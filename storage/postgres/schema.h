#pragma once

#include "storage/catalogue.h"
#include "storage/postgres/connection.h"

namespace akin {

// The one row of the table `akin`. A writer locks it first, so revisions are in the order of
// commits.
struct LibraryHead {
  int64_t edition = 0;
  Revision revision;
  TrackId highest_id = 0;
  int64_t track_count = 0;
};

// FAILED_PRECONDITION once a newer release has migrated the tables.
absl::StatusOr<LibraryHead> ReadHead(PostgresConnection& database, bool for_update);

// In one transaction, in which any other server that does the same waits its turn. It fills the
// connection's current schema with the tables and the models that `first_models` gives, or brings
// them up to date.
absl::Status PreparePostgresSchema(PostgresConnection& database,
                                   const std::function<absl::StatusOr<ModelFiles>()>& first_models);
absl::Status InsertModel(PostgresConnection& database, Role role, Stage stage,
                         const std::string& file);

// Of the rows of `parts` that are not descriptors.
inline constexpr char kFingerprintPart[] = "fingerprint";
inline std::string PredictionPart(Stage stage) {
  return stage == Stage::kNext ? "next prediction" : "prediction";
}

// Conditions on sources `s`, with the numbers of their parameters.
std::string IsNamed(int origin, int uri);
// From the one URI on, and below the other.
std::string IsBetween(int least_uri, int end_uri);

}  // namespace akin
