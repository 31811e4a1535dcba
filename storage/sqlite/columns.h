#pragma once

#include <list>
#include <string>

#include "models/analysis/model_files.h"
#include "storage/records.h"
#include "storage/sqlite/sqlite.h"

// The pieces of SQL that reading, writing and migrating share.
//
// SQLite notices a broken page but not a wrong value, so each part of a track has a checksum beside
// it. The expressions below compute them, for tracks `t`, their sources `s`, and descriptors `d`.
// Since NULL adds nothing to one, a new column leaves the old rows sound.

namespace akin {

// Of all that its file and its analysis say, and of where it is, or is about to be.
std::string FactsChecksum(const std::string& origin = "s.origin", const std::string& uri = "s.uri");
const std::string& EditsChecksum();
// Of a blob, and of the key that it belongs to.
std::string BlobChecksum(absl::string_view key, absl::string_view blob);

// A column for each attribute, and then "edited_" and the name of each tag.
const std::vector<std::string>& AttributeColumns();
// In that order. The values borrow from `track` and `texts`.
void AppendAttributes(const Track& track, std::list<std::string>& texts,
                      std::vector<SqlValue>& values);
void ReadAttributes(SqlRow& row, Track& track);

// Sorts above every URI that starts with `prefix`, since UTF-8 never uses this byte.
inline std::string EndOfPrefix(const std::string& prefix) { return prefix + "\xFF"; }

// A model's `role` column.
inline std::string StoredRole(Role role, Stage stage) {
  return absl::StrCat(stage == Stage::kNext ? "next " : "", RoleName(role));
}

}  // namespace akin
