#pragma once

#include <list>

#include "common/role.h"
#include "storage/records.h"
#include "storage/sql/sql_value.h"

// How records lie in the columns of either database.

namespace akin {

// A column for each attribute, then "edited_" and the name of each tag, and last the labels.
const std::vector<std::string>& AttributeColumns();
// In that order. The values borrow from `track` and `texts`.
void AppendAttributes(const Track& track, std::list<std::string>& texts,
                      std::vector<SqlValue>& values);

// Its id, its source's id, origin and URI, its number, start and recording, whether it is missing,
// and its attributes.
Track ReadTrackColumns(SqlRow& row);
// The fields of Source in their order, and then the two counts.
SourceSummary ReadSummary(SqlRow& row);

// Sorts above every URI that starts with `prefix`, since UTF-8 never uses this byte.
inline std::string EndOfPrefix(const std::string& prefix) { return prefix + "\xFF"; }

// A model's `role` column.
inline std::string StoredRole(Role role, Stage stage) {
  return absl::StrCat(stage == Stage::kNext ? "next " : "", RoleName(role));
}

}  // namespace akin
