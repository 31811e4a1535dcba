#include "tests/support/postgres.h"

#include <unistd.h>

#include <csignal>

namespace akin {
namespace {

// PostgreSQL refuses to run as root.
Arguments PostgresCommand(const std::string& program, const Arguments& arguments) {
  static const std::string programs = Execute({"pg_config", "--bindir"}).Lines().at(0);
  Arguments command = {"setpriv", "--pdeathsig=QUIT"};
  if (geteuid() == 0)
    command.insert(command.end(), {"--reuid=nobody", "--regid=nogroup", "--clear-groups"});
  command.insert(command.end(), {"env", "-C", "/", "LC_ALL=C", programs + "/" + program});
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

std::string OutputOf(const Arguments& command) {
  const Outcome outcome = Execute(command);
  if (outcome.exit_status != 0) throw std::runtime_error(outcome.err);
  return outcome.out;
}

}  // namespace

void TestPostgres::Run(const std::string& program, const Arguments& arguments) const {
  if (geteuid() == 0) OutputOf({"chown", "nobody", folder_.path()});
  OutputOf(PostgresCommand(program, arguments));
}

TestPostgres::TestPostgres() {
  Run("initdb", {"-D", Data(), "-U", "postgres", "--no-sync", "--data-checksums"});
  std::ofstream(Data() + "/pg_hba.conf")
      << "local all akin scram-sha-256\nlocal all,replication postgres trust\n";
  Start();
  Sql(absl::StrCat("CREATE ROLE akin LOGIN PASSWORD '", kPassword,
                   "'; CREATE SCHEMA AUTHORIZATION akin"));
}

TestPostgres::TestPostgres(const TestPostgres* primary) {
  Run("pg_basebackup", {"-D", Data(), "-h", primary->folder_.path(), "-U", "postgres", "-R", "-c",
                        "fast", "--no-sync"});
  Start();
  primary->Sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
  primary->Sql("SELECT pg_reload_conf()");
  Await([&] { return primary->Sql("SELECT sync_state FROM pg_stat_replication") == "sync\n"; });
}

// NOLINTNEXTLINE(bugprone-exception-escape): to end the test is then right.
TestPostgres::~TestPostgres() { Crash(); }

std::string TestPostgres::Uri(const TestPostgres* other) const {
  return absl::StrCat("postgresql://akin:", kPassword, "@/postgres?host=", folder_.path(),
                      other == nullptr ? "" : absl::StrCat(",", other->folder_.path()));
}

std::string TestPostgres::Sql(const std::string& sql) const {
  return OutputOf(
      PostgresCommand("psql", {"-XAt", "-h", folder_.path(), "-U", "postgres", "-c", sql}));
}

void TestPostgres::Start() {
  process_.emplace(PostgresCommand("postgres", {"-D", Data(), "-k", folder_.path(), "-h", ""}));
  process_->AwaitLine("is ready to accept");
}

void TestPostgres::Crash() {
  if (process_) process_->Stop(SIGQUIT);
  process_.reset();
}

}  // namespace akin
