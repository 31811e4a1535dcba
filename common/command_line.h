#pragma once

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "common/audio_files.h"
#include "common/cause.h"
#include "common/text.h"

// What the three programs share: the default address, and exit statuses.

namespace akin {

inline constexpr char kDefaultAddress[] = "127.0.0.1:50551";

inline constexpr int kExitFailure = 1;
inline constexpr int kExitWrongCall = 2;

// An option that takes one of some names.
template <typename Value>
CLI::Option* AddChoice(CLI::App& command, const std::string& flag, Value& target,
                       const std::map<std::string, Value>& choices, const std::string& help) {
  std::vector<std::string> names;
  std::string current;
  for (const auto& [name, value] : choices) {
    names.push_back(name);
    if (value == target) current = name;
  }
  const auto choose = [&target, choices](const std::string& name) { target = choices.at(name); };
  return command.add_option_function<std::string>(flag, choose, help)
      ->check(CLI::IsMember(names))
      ->default_str(current);
}

// The first step of a program. Gives an exit status when it should end at once: after help, or on a
// wrong call.
inline std::optional<int> ParseCommandLine(CLI::App& app, int argc, char** argv) {
#ifndef AKIN_SANITIZED
  // Debian's Abseil is built to keep a graph of all locks, under one lock of its own.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
#endif
  app.set_version_flag("--version", app.get_name() + " " AKIN_VERSION);
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    std::string call = failed->get_name();
    for (const CLI::App* command : failed->get_subcommands()) call += " " + command->get_name();
    return Printable(error.what()) + "\nSee `" + call + " --help`.\n";
  });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitWrongCall;
  }
  return std::nullopt;
}

// Prints a failure on standard error.
inline int ExitStatus(const CLI::App& app, const absl::Status& status) {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    absl::FPrintF(stderr, "%s: cannot write the output\n", app.get_name());
    return kExitFailure;
  }
  if (status.ok()) return 0;
  if (!HasCause(status, Cause::kReported)) {
    absl::FPrintF(stderr, "%s: %s\n", app.get_name(), Printable(status.message()));
  }
  return kExitFailure;
}

// For an option that names a file to write. Leaving out its value would otherwise overwrite the
// song that comes next.
inline std::string IsNotAudio(const std::string& path) {
  return HasAudioName(path) ? "refusing to write over what is named like audio: " + path : "";
}

}  // namespace akin
