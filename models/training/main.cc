// akin-train: trains and evaluates models, without a server.

#include "common/memory.h"
#include "models/training/commands.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  CLI::App app("Trains and evaluates akin's models.", "akin-train");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);
  akin::Action action;
  akin::AddNetworkCommands(app, action);
  akin::AddPaperCommands(app, action);
  akin::AddEvaluate(app, action);
  if (const auto exit_status = akin::ParseCommandLine(app, argc, argv)) return *exit_status;
  akin::KeepFreedMemory();
  return akin::ExitStatus(app, action());
}
