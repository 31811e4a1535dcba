#include "server/edge/upload_room.h"

#include <algorithm>
#include <vector>

#include "server/edge/queues.h"

namespace akin {

UploadRoom::Share::Share(UploadRoom& room, Kind kind) : room_(room), kind_(kind) {
  const absl::MutexLock lock(&room_.mutex_);
  const auto first_below = std::ranges::find_if(room_.holders_, [&](const Holder& other) {
    return kind.is_writer && !other.share->kind_.is_writer;
  });
  room_.holders_.insert(first_below, {this, kind.is_named ? Space::kDisk : Space::kMemory});
}

UploadRoom::Share::~Share() {
  // Bytes that were on the disk but no longer counted would make it look full.
  spool_.Drop();
  const absl::MutexLock lock(&room_.mutex_);
  room_.holders_.erase(room_.Find(*this));
}

absl::Status UploadRoom::Share::Claim(int64_t bytes) {
  AKIN_ASSIGN_OR_RETURN(const Space place, room_.Grant(*this, bytes));
  if (place == Space::kMemory || spool_.is_on_disk()) return absl::OkStatus();
  return spool_.MoveTo(room_.folder_, kind_.is_named);
}

absl::Status UploadRoom::Share::Append(absl::string_view bytes) {
  AKIN_RETURN_IF_ERROR(Claim(spool_.size_bytes() + static_cast<int64_t>(bytes.size())));
  return spool_.Append(bytes);
}

absl::Status UploadRoom::Share::Complete() {
  const absl::MutexLock lock(&room_.mutex_);
  if (spool_.is_dropped()) return Overloaded();
  room_.Find(*this)->is_secure = kind_.is_writer;
  return absl::OkStatus();
}

absl::StatusOr<UploadRoom::Space> UploadRoom::Grant(const Share& share, int64_t bytes) {
  const absl::MutexLock lock(&mutex_);
  if (share.spool_.is_dropped()) return Overloaded();
  const auto asker = Find(share);
  if (bytes <= asker->bytes) return asker->place;
  const Holder before = *asker;
  asker->bytes = bytes;
  const bool is_small = asker->place == Space::kMemory && bytes <= limits_.memory_bytes_each;
  int64_t capacity_bytes = limits_.memory_bytes;
  if (!is_small || HeldBytes(Space::kMemory) > limits_.memory_bytes) {
    if (const int64_t disk_bytes = DiskCapacityBytes(); bytes <= disk_bytes) {
      asker->place = Space::kDisk;
      capacity_bytes = disk_bytes;
    } else if (!is_small) {
      *asker = before;
      return DiskIsFull();
    }
  }
  if (DropUntilItFits(asker, asker->place, capacity_bytes) &&
      DropUntilItFits(asker, Space::kBudget, limits_.budget_bytes)) {
    return asker->place;
  }
  *asker = before;
  return Overloaded();
}

bool UploadRoom::DropUntilItFits(Holders::iterator asker, Space space, int64_t capacity_bytes) {
  int64_t excess_bytes = HeldBytes(space) - capacity_bytes;
  std::vector<Holder*> losers;
  for (auto lower = std::prev(holders_.end()); lower != asker && excess_bytes > 0; --lower) {
    if (lower->is_secure || Weight(*lower, space) == 0) continue;
    excess_bytes -= Weight(*lower, space);
    losers.push_back(&*lower);
  }
  if (excess_bytes > 0) return false;
  for (Holder* loser : losers) {
    loser->share->spool_.Drop();
    loser->bytes = 0;
  }
  return true;
}

int64_t UploadRoom::Weight(const Holder& holder, Space space) const {
  if (space == Space::kBudget) return std::min(holder.bytes, limits_.budget_bytes / 2);
  return holder.place == space ? holder.bytes : 0;
}

int64_t UploadRoom::HeldBytes(Space space) const {
  int64_t bytes = 0;
  for (const Holder& holder : holders_) bytes += Weight(holder, space);
  return bytes;
}

int64_t UploadRoom::DiskCapacityBytes() const {
  // What would be free without any upload.
  int64_t free_bytes = 0;
  for (const Holder& holder : holders_) free_bytes += holder.share->spool_.bytes_on_disk();
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(folder_, error);
  if (!error) free_bytes += static_cast<int64_t>(disk.available);
  return free_bytes - std::min(limits_.reserve_bytes, free_bytes / 2);
}

UploadRoom::Holders::iterator UploadRoom::Find(const Share& share) {
  return std::ranges::find(holders_, &share, &Holder::share);
}

int64_t UploadRoom::claimed_bytes() const {
  const absl::MutexLock lock(&mutex_);
  return HeldBytes(Space::kMemory) + HeldBytes(Space::kDisk);
}

}  // namespace akin
