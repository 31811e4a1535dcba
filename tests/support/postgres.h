#pragma once

#include <optional>

#include "tests/support/programs.h"

namespace akin {

// Debian's PostgreSQL in a scratch folder, on a socket there. The role `akin` owns one schema, and
// has no other right.
class TestPostgres {
 public:
  static constexpr char kPassword[] = "hush-hush";

  TestPostgres();
  // A standby, for which the commits of `primary` then wait.
  explicit TestPostgres(const TestPostgres* primary);
  ~TestPostgres();  // NOLINT(bugprone-exception-escape)

  // Of this one, and then of `other`.
  std::string Uri(const TestPostgres* other = nullptr) const;
  // As the superuser. It must succeed.
  std::string Sql(const std::string& sql) const;

  void Start();
  // All its processes end at once, and leave the next start to recover from the log.
  void Crash();

 private:
  std::string Data() const { return folder_ / "data"; }
  void Run(const std::string& program, const Arguments& arguments) const;

  TempFolder folder_;
  std::optional<Process> process_;
};

}  // namespace akin
