// akin-server: serves one library over gRPC and HTTP.

#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "common/command_line.h"
#include "common/files.h"
#include "server/edge/init.h"
#include "server/edge/serve.h"

namespace akin {
namespace {

std::string VariableOf(const std::string& flag) {
  return "AKIN_SERVER_" + absl::AsciiStrToUpper(absl::StrReplaceAll(flag, {{"-", "_"}}));
}

// CLI11 would let a config file win over the environment, and take a byte order mark for a name.
class ConfigBelowEnvironment : public CLI::ConfigTOML {
 public:
  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override {
    std::istringstream text(PlainLines(std::string(std::istreambuf_iterator<char>(file), {})));
    std::vector<CLI::ConfigItem> settings = CLI::ConfigTOML::from_config(text);
    for (CLI::ConfigItem& item : settings)
      item.name = absl::AsciiStrToLower(absl::StrReplaceAll(item.name, {{"_", "-"}}));
    std::erase_if(settings, [](const CLI::ConfigItem& item) {
      const char* value = std::getenv(VariableOf(item.name).c_str());
      return value != nullptr && *value != '\0';
    });
    return settings;
  }
};

void AddFlags(CLI::App& app, ServerOptions& options) {
  std::string group;
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    return app.add_option("--" + name, value, help)->envname(VariableOf(name))->group(group);
  };
  group = "Library";
  add("db", options.database,
      "The library's file, created if it is missing, or a postgresql:// URI");
  add("cache", options.cache,
      "With PostgreSQL, the folder for this server's indexes and temporary files");
  add("models", options.models,
      "A folder of *.akin models for a new library; other roles take the shipped ones");
  group = "Network";
  add("listen", options.listen, "HOST:PORT; port 0 takes a free one");
  add("http", options.http, "HOST:PORT for the same calls as JSON over HTTP (default: none)");
  add("allow-origin", options.allowed_origins,
      "Sites whose pages may call over HTTP, such as https://example.org; commas part several")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->default_str("");
  add("metrics", options.metrics, "HOST:PORT for Prometheus metrics (default: none)");
  add("tls-cert", options.certificate, "The server's certificate chain, in PEM");
  add("tls-key", options.key, "Its private key, in PEM");
  add("client-ca", options.client_authority,
      "Admit only clients with a certificate signed by this one");
  add("read-token-file", options.read_token_file, "Tokens that may ask, one a line");
  add("write-token-file", options.write_token_file, "Tokens that may also change the library");
  add("allow-group", options.allowed_group,
      "Without tokens, serve this group's members besides this user and root");
  app.add_flag("--insecure", options.insecure, "Listen beyond loopback without TLS and a token")
      ->envname(VariableOf("insecure"))
      ->group(group);
  group = "Limits";
  add("analyses", options.analysis_slots, "Files to add at once, and as many to ask about")
      ->check(CLI::Range(1, 1024));
  add("queue-seconds", options.queue_seconds, "How long a call waits its turn")
      ->check(CLI::Range(0, 3600));
  add("idle-seconds", options.idle_seconds, "How long an upload may stall")
      ->check(CLI::Range(1, 3600));
  add("decoder-seconds", options.decoder_seconds, "How long a decoder may show no progress")
      ->check(CLI::Range(1, 3600));

  const char* config = std::getenv(VariableOf("config").c_str());
  const bool has_config = config != nullptr && *config != '\0';
  app.set_config("--config", has_config ? config : "",
                 "A file of `flag = value` lines (Env:AKIN_SERVER_CONFIG)", has_config);
  app.config_formatter(std::make_shared<ConfigBelowEnvironment>());
  app.allow_config_extras(CLI::config_extras_mode::error);
}

}  // namespace
}  // namespace akin

// For jemalloc. It keeps freed memory for the next call, and gives it back within two seconds;
// glibc would keep up to its limit for each of many threads.
extern "C" const char* const malloc_conf =  // NOLINT(readability-identifier-naming)
    "background_thread:true,max_background_threads:1,dirty_decay_ms:2000,oversize_threshold:0";

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  akin::ServerOptions options;
  options.database = akin::OwnFolder("XDG_DATA_HOME", ".local/share") / "library.db";
  options.cache = akin::OwnFolder("XDG_CACHE_HOME", ".cache");
  options.listen = akin::kDefaultAddress;
  CLI::App app("Serves music similarity and genre over gRPC and HTTP.", "akin-server");
  app.option_defaults()->always_capture_default();
  akin::AddFlags(app, options);

  std::filesystem::path folder;
  std::vector<std::string> hosts;
  CLI::App& init = *app.add_subcommand("init", "Make a certificate and tokens for a home network")
                        ->configurable(false);
  init.add_option("FOLDER", folder, "Where to write them")->required();
  init.add_option("--host", hosts, "A further name or address by which clients know this machine")
      ->allow_extra_args(false)
      ->default_str("");

  if (const auto exit_status = akin::ParseCommandLine(app, argc, argv)) return *exit_status;
  return akin::ExitStatus(
      app, init.parsed() ? akin::WriteAccessFiles(folder, hosts) : akin::Serve(options));
}
