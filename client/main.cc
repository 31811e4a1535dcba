// akin: the command-line client.

#include "absl/strings/str_split.h"
#include "client/subcommands.h"
#include "common/address.h"

namespace {

void AddColumns(CLI::App& app, std::vector<const akin::Attribute*>& columns) {
  const auto choose = [&columns](const std::string& list) {
    columns.clear();
    for (const absl::string_view name : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
      const absl::StatusOr<const akin::Attribute*> column = akin::FindAttribute(std::string(name));
      if (!column.ok())
        throw CLI::ValidationError("--columns", std::string(column.status().message()));
      columns.push_back(*column);
    }
  };
  app.add_option_function<std::string>("--columns", choose,
                                       "What tables show after a track's length")
      ->envname("AKIN_COLUMNS")
      ->default_str("bpm,key,mood");
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  CLI::App app("Finds music that sounds alike, and its genre, through an akin-server.", "akin");
  app.footer(
      "Examples:\n"
      "  akin add ~/Music\n"
      "  akin similar song.mp3 -k 20 --other-artists\n"
      "  akin classify song.mp3\n"
      "  akin playlist \"so what miles\" --minutes 60 -o evening.m3u8\n"
      "`akin COMMAND --help` lists a command's options.");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);
  app.fallthrough();
  akin::ConnectionOptions server;
  std::string origin = akin::HostName();
  bool json = false;
  akin::AddConnection(app, server);
  const CLI::Option* chosen =
      app.add_option("--origin", origin, "This machine's name in the library")
          ->envname("AKIN_ORIGIN");
  app.add_flag("--json", json, "Print one JSON object a line");
  std::vector columns = {&akin::kBpm, &akin::kMusicalKey, &akin::kMood};
  AddColumns(app, columns);
  akin::Action action;
  akin::AddQuestionCommands(app, action);
  akin::AddUpkeepCommands(app, action);
  if (const auto exit_status = akin::ParseCommandLine(app, argc, argv)) return *exit_status;

  const auto shared_folders = akin::SharedFolders::Read(akin::SharedFolders::UsualFile());
  if (!shared_folders.ok()) return akin::ExitStatus(app, shared_folders.status());
  server.shared_folders = *shared_folders;
  const absl::StatusOr<akin::Connection> connection = akin::Connection::Create(server);
  if (!connection.ok()) return akin::ExitStatus(app, connection.status());
  origin = akin::ToValidUtf8(origin);
  const absl::Status status =
      action({*connection, origin, json, columns, chosen->empty() ? "" : origin});
  const int exit_status = akin::ExitStatus(app, status);
  const std::vector<std::string> damage = connection->TakeDamage();
  for (const std::string& text : damage) akin::Remark("akin: " + text);
  return damage.empty() ? exit_status : akin::kExitFailure;
}
