#include "storage/sql/change_log.h"

#include <algorithm>
#include <cstring>

namespace akin {
namespace {

// More than an index lets pass before it is saved, in a library of ten million.
constexpr int64_t kLoggedRevisions = 100'000;

void SortUniquely(std::vector<TrackId>& ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

absl::Status LogEntry::Note(const absl::StatusOr<std::vector<TrackId>>& ids) {
  if (ids.ok()) ids_.insert(ids_.end(), ids->begin(), ids->end());
  return ids.status();
}

LogEntry::Row LogEntry::Finish(const Revision& latest) && {
  SortUniquely(ids_);
  if (has_all_ || ids_.size() > kMaxLoggedTracks) return {latest.number, ""};
  return {latest.number - kLoggedRevisions,
          {reinterpret_cast<const char*>(ids_.data()), ids_.size() * sizeof(TrackId)}};
}

bool LogWalk::Take(const Revision& revision, absl::string_view track_ids) {
  if (reached_) {
    const size_t count = track_ids.size() / sizeof(TrackId);
    if (revision.number - 1 != reached_->number || count == 0 ||
        ids_.size() + count > kMaxLoggedTracks)
      return false;
    ids_.resize(ids_.size() + count);
    std::memcpy(&ids_[ids_.size() - count], track_ids.data(), count * sizeof(TrackId));
  } else if (revision != start_) {
    return false;
  }
  reached_ = revision;
  return true;
}

std::optional<std::vector<TrackId>> LogWalk::Finish(const Revision& latest) && {
  if (reached_ != latest) return std::nullopt;
  SortUniquely(ids_);
  return std::move(ids_);
}

}  // namespace akin
