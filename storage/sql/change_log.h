#pragma once

#include "storage/catalogue.h"

// The log of changes, as either database keeps it: a row for each revision, with the ids of the
// tracks that it changed.

namespace akin {

// What one transaction adds to the log.
class LogEntry {
 public:
  void Note(TrackId id) { ids_.push_back(id); }
  absl::Status Note(const absl::StatusOr<std::vector<TrackId>>& ids);
  // No earlier revision then leads to this one.
  void NoteAll() { has_all_ = true; }

  bool empty() const { return ids_.empty() && !has_all_; }

  struct Row {
    // The rows up to this revision are to go.
    int64_t dropped_through;
    std::string track_ids;
  };
  // For the revision after `latest`.
  Row Finish(const Revision& latest) &&;

 private:
  std::vector<TrackId> ids_;
  bool has_all_ = false;
};

// Makes CatalogueReader::ChangesSince of the rows from one revision on.
class LogWalk {
 public:
  explicit LogWalk(const Revision& start) : start_(start) {}

  // False if the rest is of no use.
  bool Take(const Revision& revision, absl::string_view track_ids);
  std::optional<std::vector<TrackId>> Finish(const Revision& latest) &&;

 private:
  const Revision start_;
  std::optional<Revision> reached_;
  std::vector<TrackId> ids_;
};

}  // namespace akin
