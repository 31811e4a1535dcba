// akin: the command-line client.

#include <unistd.h>

#include <array>
#include <functional>

#include "client/commands.h"
#include "common/command_line.h"

namespace akin {
namespace {

// Set by the subcommand that was called.
using Action = std::function<absl::Status(const Client&)>;

// Declares a subcommand. Its options live as long as the application does.
template <typename Options>
std::pair<CLI::App&, Options&> AddCommand(CLI::App& app, Action& action, const std::string& name,
                                          const std::string& help,
                                          absl::Status (*run)(const Client&, const Options&)) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([options, run, &action] {
    action = [options, run](const Client& client) { return run(client, *options); };
  });
  return {command, *options};
}

void AddDescriptor(CLI::App& command, v1::DescriptorKind& kind) {
  AddChoice(command, "--descriptor", kind,
            {{"default", v1::DESCRIPTOR_DEFAULT},
             {"mcrbm", v1::DESCRIPTOR_MCRBM},
             {"bottleneck", v1::DESCRIPTOR_BOTTLENECK}},
            "What stands for a track's sound");
}

void AddFilter(CLI::App& command, v1::Filter& filter) {
  command.add_flag_callback(
      "--other-artists", [&filter] { filter.set_exclude_seed_artists(true); },
      "Leave out the seed's own artist");
}

void AddLibraryCommands(CLI::App& app, Action& action) {
  auto [add, adding] = AddCommand(app, action, "add", "Add files or folders of music", RunAdd);
  add.add_option("PATH", adding.paths, "Files or folders")->required();
  add.add_option("--labels", adding.labels, "A CSV whose tags replace the files' own");
  add.add_option("-j,--jobs", adding.jobs, "Uploads at once; 0 keeps the server busy")
      ->check(CLI::Range(0, 256));

  app.add_subcommand("list", "List the library's tracks")->callback([&action] {
    action = RunList;
  });

  auto [remove, removed] =
      AddCommand(app, action, "remove", "Remove tracks from the library; files stay", RunRemove);
  remove.add_option("TRACK", removed, "Track ids or files")->required()->default_str("");

  auto [info, shown] =
      AddCommand(app, action, "info", "Show the server and its models, or some tracks", RunInfo);
  info.add_option("TRACK", shown, "Track ids or files")->default_str("");
}

void AddQuestions(CLI::App& app, Action& action) {
  auto [similar, search] =
      AddCommand(app, action, "similar", "List the tracks that sound most alike", RunSimilar);
  similar.add_option("SEED", search.seeds, "Files or track ids")->required();
  similar.add_option("-k", search.k, "How many")->check(CLI::Range(1, 1000));
  AddDescriptor(similar, search.kind);
  AddFilter(similar, search.filter);

  auto [classify, asked] = AddCommand(app, action, "classify", "Tell the genre", RunClassify);
  classify.add_option("FILE", asked.search.seeds, "Files or track ids")->required();
  AddChoice(classify, "--method", asked.method,
            {{"model", v1::ClassifyOptions::MODEL}, {"knn", v1::ClassifyOptions::KNN}},
            "The genre model, or a vote among the library's own genre tags");
  classify.add_flag("--timeline", asked.timeline, "Also show the genre of every ten seconds");
  classify.add_option("-k", asked.search.k, "Voters, for knn")->check(CLI::Range(1, 20));
  AddDescriptor(classify, asked.search.kind);
  AddFilter(classify, asked.search.filter);

  auto [describe, described] =
      AddCommand(app, action, "describe", "Print descriptors, storing nothing", RunDescribe);
  describe.add_option("FILE", described.seeds, "Audio files")->required();
  AddDescriptor(describe, described.kind);
}

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace
}  // namespace akin

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  CLI::App app("Finds music that sounds alike, and its genre, through an akin-server.", "akin");
  app.footer(
      "Examples:\n"
      "  akin add ~/Music\n"
      "  akin similar song.mp3 -k 20 --other-artists\n"
      "  akin classify song.mp3\n"
      "`akin COMMAND --help` lists a command's options.");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);
  app.fallthrough();
  std::string address = akin::kDefaultAddress;
  std::string origin = akin::HostName();
  bool json = false;
  app.add_option("--server", address, "HOST:PORT of the server")->envname("AKIN_SERVER");
  app.add_option("--origin", origin, "This machine's name in the library")->envname("AKIN_ORIGIN");
  app.add_flag("--json", json, "Print one JSON object a line");
  akin::Action action;
  akin::AddLibraryCommands(app, action);
  akin::AddQuestions(app, action);
  if (const auto exit_status = akin::ParseCommandLine(app, argc, argv)) return *exit_status;

  return akin::ExitStatus(app,
                          action({akin::Connection(address), akin::ToValidUtf8(origin), json}));
}
