#pragma once

#include <string>

#include "storage/sql/rows.h"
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

}  // namespace akin
