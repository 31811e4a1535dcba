#include "storage/postgres/address.h"

#include <libpq-fe.h>

#include <map>
#include <memory>

namespace akin {

bool IsPostgresUri(const std::string& text) {
  return text.starts_with("postgresql://") || text.starts_with("postgres://");
}

absl::StatusOr<std::string> DescribePostgresUri(const std::string& uri) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(uri.c_str(), nullptr), PQconninfoFree);
  std::map<std::string, std::string> values;
  for (const PQconninfoOption* option = options.get();
       option != nullptr && option->keyword != nullptr; ++option) {
    if (option->val != nullptr) values[option->keyword] = option->val;
  }
  // libpq would take the rest of such a password for a host or a database, and quote it in errors.
  const size_t last_at = uri.rfind('@');
  if (options == nullptr ||
      (last_at != std::string::npos && last_at != uri.find_first_of("@/", uri.find("//") + 2))) {
    return InvalidArgument(
        "--db is not a URI that libpq can read. Check the names of its parameters, and in a user "
        "or password write @ as %40, / as %2F and % as %25");
  }
  const std::string& ports = values["port"];
  return absl::StrCat(
      "postgresql://", values["user"], values["user"].empty() ? "" : "@", values["host"],
      ports.find_first_not_of(',') == std::string::npos ? "" : absl::StrCat(":", ports), "/",
      values["dbname"]);
}

}  // namespace akin
