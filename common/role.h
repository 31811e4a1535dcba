#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "common/status.h"

namespace akin {

// What a model is for. Each role yields one descriptor, and a library may lack any of them.
enum class Role { kMcRbm, kBottleneck, kDefault, kGenreHead, kTraits };

struct RoleEntry {
  Role role;
  // Also its name in a database, so it never changes.
  const char* name;
  // Its value of DescriptorKind in akin.proto.
  int descriptor_kind;
};

// In the order of the enumeration, which is also that in which they are shown.
inline constexpr std::array kRoleTable = {
    RoleEntry{Role::kMcRbm, "mcrbm", 1},     RoleEntry{Role::kBottleneck, "bottleneck", 2},
    RoleEntry{Role::kDefault, "default", 0}, RoleEntry{Role::kGenreHead, "genre", 3},
    RoleEntry{Role::kTraits, "traits", 4},
};

inline constexpr auto kRoles = [] {
  std::array<Role, kRoleTable.size()> roles{};
  std::ranges::transform(kRoleTable, roles.begin(), &RoleEntry::role);
  return roles;
}();
static_assert(std::ranges::is_sorted(kRoles) &&
              static_cast<size_t>(kRoles.back()) + 1 == kRoles.size());

constexpr const char* RoleName(Role role) { return kRoleTable[static_cast<size_t>(role)].name; }
constexpr int DescriptorKindOf(Role role) {
  return kRoleTable[static_cast<size_t>(role)].descriptor_kind;
}

// INVALID_ARGUMENT if there is none.
absl::StatusOr<Role> RoleNamed(absl::string_view name);
absl::StatusOr<Role> RoleOfDescriptorKind(int kind);

// Of models by role, the one that predicts genres.
template <typename ByRole>
std::optional<Role> PredictingRole(const ByRole& models) {
  for (const Role role : {Role::kGenreHead, Role::kBottleneck}) {
    if (models.contains(role)) return role;
  }
  return std::nullopt;
}

// Whoever brings a bottleneck model and no genre model wants the bottleneck's genres, so the genre
// model that would outrank it has to go.
template <typename ByRole>
bool OustsGenreHead(const ByRole& chosen) {
  return PredictingRole(chosen) == Role::kBottleneck;
}

}  // namespace akin
