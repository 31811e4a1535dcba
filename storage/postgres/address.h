#pragma once

#include <string>

#include "common/status.h"

namespace akin {

bool IsPostgresUri(const std::string& text);

// The user, the hosts and the database of a libpq URI, and never its password. A refusal quotes
// nothing.
absl::StatusOr<std::string> DescribePostgresUri(const std::string& uri);

}  // namespace akin
