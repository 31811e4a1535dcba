#include "common/owners.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <vector>

#include "common/peer.h"
#include "common/sockets.h"

namespace akin {
namespace {

constexpr size_t kUserEntryBytes = 16 << 10;
// A group's entry names all its members.
constexpr size_t kGroupEntryBytes = 4 << 20;

struct Account {
  std::string name;
  gid_t primary_group;
};

std::optional<Account> AccountOf(uid_t user) {
  std::vector<char> buffer(kUserEntryBytes);
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
  if (found == nullptr) return std::nullopt;
  return Account{entry.pw_name, entry.pw_gid};
}

std::string NameOf(uid_t user) {
  const std::optional<Account> account = AccountOf(user);
  return account ? account->name : absl::StrCat("number ", user);
}

// By the system's user database, so a new member need not log in again.
bool IsMember(uid_t user, gid_t group) {
  const std::optional<Account> account = AccountOf(user);
  if (!account) return false;
  int count = NGROUPS_MAX;
  std::vector<gid_t> groups(count);
  if (getgrouplist(account->name.c_str(), account->primary_group, groups.data(), &count) < 0)
    return false;
  groups.resize(count);
  return std::ranges::find(groups, group) != groups.end();
}

absl::Status TryOwnConnection(const std::string& host) {
  Address address{host, 0};
  AKIN_ASSIGN_OR_RETURN(const UniqueFd listener, ListenOn(address));
  AKIN_ASSIGN_OR_RETURN(const UniqueFd connection, ConnectTo(address));
  AKIN_ASSIGN_OR_RETURN(const Address own, LocalAddressOf(connection.get()));
  return UserOfPeer(own, address).status();
}

}  // namespace

absl::StatusOr<Owners> Owners::Create(const std::string& host, const std::string& group) {
  AKIN_RETURN_IF_ERROR(WithContext(TryOwnConnection(host), "cannot tell which user connects"));
  Owners owners;
  owners.description_ = geteuid() == 0 ? "root" : "the user " + NameOf(geteuid());
  if (group.empty()) return owners;
  std::vector<char> buffer(kGroupEntryBytes);
  struct group entry {};
  struct group* found = nullptr;
  getgrnam_r(group.c_str(), &entry, buffer.data(), buffer.size(), &found);
  if (found == nullptr) return InvalidArgument("there is no group named \"", group, "\"");
  owners.description_ += " and the group " + group;
  owners.group_ = group;
  owners.group_id_ = entry.gr_gid;
  return owners;
}

absl::Status Owners::Check(const Address& peer, const Address& local) const {
  AKIN_ASSIGN_OR_RETURN(const uid_t user, UserOfPeer(peer, local));
  if (user == 0 || user == geteuid() || (!group_.empty() && IsMember(user, group_id_)))
    return absl::OkStatus();
  return absl::PermissionDeniedError("it is of the user " + NameOf(user));
}

}  // namespace akin
