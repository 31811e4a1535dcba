#include "common/role.h"

namespace akin {

absl::StatusOr<Role> RoleNamed(absl::string_view name) {
  for (const RoleEntry& entry : kRoleTable) {
    if (name == entry.name) return entry.role;
  }
  return InvalidArgument("there is no descriptor named \"", name, "\"");
}

absl::StatusOr<Role> RoleOfDescriptorKind(int kind) {
  for (const RoleEntry& entry : kRoleTable) {
    if (kind == entry.descriptor_kind) return entry.role;
  }
  return InvalidArgument("there is no kind of descriptor numbered ", kind);
}

}  // namespace akin
