#pragma once

#include <functional>

#include "client/commands/options.h"

// The command line of akin.

namespace akin {

// Set by the subcommand that was called.
using Action = std::function<absl::Status(const Client&)>;

// What `akin NAME --help` says beside the options.
struct About {
  std::string name;
  std::string help;
  // What follows "akin NAME " in each.
  std::vector<std::string> examples;
};

inline CLI::App& AddCommand(CLI::App& app, const About& about) {
  std::string footer = "Examples:";
  for (const std::string& example : about.examples)
    absl::StrAppend(&footer, "\n  akin ", about.name, example.empty() ? "" : " ", example);
  return *app.add_subcommand(about.name, about.help)->footer(footer);
}

// Its options live as long as the application does.
template <typename Options>
std::pair<CLI::App&, Options&> AddCommand(CLI::App& app, Action& action, const About& about,
                                          absl::Status (*run)(const Client&, const Options&)) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = AddCommand(app, about);
  command.callback([options, run, &action] {
    action = [options, run](const Client& client) { return run(client, *options); };
  });
  return {command, *options};
}

// `add`, and the others that change the library or keep it safe.
void AddUpkeepCommands(CLI::App& app, Action& action);
// `similar`, and the others that only ask.
void AddQuestionCommands(CLI::App& app, Action& action);

}  // namespace akin
