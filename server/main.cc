// akin-server: serves one library over gRPC.

#include <cstdlib>

#include "common/command_line.h"
#include "server/serve.h"

namespace {

std::filesystem::path DefaultDatabase() {
  const char* data_home = std::getenv("XDG_DATA_HOME");
  if (data_home != nullptr && data_home[0] == '/') {
    return std::filesystem::path(data_home) / "akin/library.db";
  }
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home == nullptr ? "." : home) / ".local/share/akin/library.db";
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  akin::ServerOptions options{DefaultDatabase(), akin::kDefaultAddress, {}};
  CLI::App app("Serves music similarity and genre over gRPC.", "akin-server");
  app.option_defaults()->always_capture_default();
  app.add_option("--db", options.database, "The library's file, created if it is missing");
  app.add_option("--listen", options.listen, "HOST:PORT; port 0 takes a free one");
  app.add_option("--models", options.models,
                 "A folder of *.akin models for a new library; other roles take the shipped ones");
  app.add_option("--analyses", options.analysis_slots, "Uploads to analyse at once")
      ->check(CLI::Range(1, 1024));
  if (const auto exit_status = akin::ParseCommandLine(app, argc, argv)) return *exit_status;
  return akin::ExitStatus(app, akin::Serve(options));
}
