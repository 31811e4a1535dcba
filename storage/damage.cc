#include "storage/damage.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace akin {
namespace {

constexpr size_t kMaxNamedTracks = 10;

}  // namespace

void Damage::NoteTrack(int64_t id) {
  const absl::MutexLock lock(&mutex_);
  tracks_.insert(id);
}

void Damage::NotePart(const std::string& part) {
  const absl::MutexLock lock(&mutex_);
  parts_.insert(part);
}

void Damage::NoteAll(const Damage& other) {
  std::set<int64_t> tracks;
  std::set<std::string> parts;
  {
    const absl::MutexLock lock(&other.mutex_);
    tracks = other.tracks_;
    parts = other.parts_;
  }
  const absl::MutexLock lock(&mutex_);
  tracks_.merge(tracks);
  parts_.merge(parts);
}

void Damage::Forget(int64_t id) {
  const absl::MutexLock lock(&mutex_);
  tracks_.erase(id);
}

std::optional<std::vector<int64_t>> Damage::OnlyTracks() const {
  const absl::MutexLock lock(&mutex_);
  if (!parts_.empty()) return std::nullopt;
  return std::vector(tracks_.begin(), tracks_.end());
}

std::string Damage::Names() const {
  const absl::MutexLock lock(&mutex_);
  std::vector<std::string> names(parts_.begin(), parts_.end());
  if (const size_t named = std::min(tracks_.size(), kMaxNamedTracks); named > 0) {
    names.push_back(absl::StrCat(
        named == 1 ? "track " : "tracks ",
        absl::StrJoin(tracks_.begin(), std::next(tracks_.begin(), named), ", "),
        named < tracks_.size() ? absl::StrCat(" and ", tracks_.size() - named, " more") : ""));
  }
  return absl::StrJoin(names, "; ");
}

std::string Damage::Describe() const {
  const std::string names = Names();
  if (names.empty()) return "";
  return "the library is damaged (" + names +
         "), so this answer may not be whole; run `akin check`";
}

}  // namespace akin
