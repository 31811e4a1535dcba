#pragma once

#include "client/commands/commands.h"
#include "common/command_line.h"

// Groups of options that several commands share. What they fill must outlive the parsing.

namespace akin {

const std::map<std::string, v1::DescriptorKind>& DescriptorNames();

// Options for fields of a message.
template <typename Message>
CLI::Option* AddSwitch(CLI::App& command, const std::string& flag, Message& message,
                       void (Message::*set)(bool), const std::string& help) {
  return command.add_flag_callback(
      flag, [&message, set] { (message.*set)(true); }, help);
}
template <typename Message, typename Number>
CLI::Option* AddNumber(CLI::App& command, const std::string& flag, Message& message,
                       void (Message::*set)(Number), Number least, Number most,
                       const std::string& help) {
  return command
      .add_option_function<Number>(
          flag, [&message, set](Number number) { (message.*set)(number); }, help)
      ->check(CLI::Range(least, most));
}

// Takes one value each time it is given, so that it cannot swallow the seeds after it.
CLI::Option* AddRepeatable(CLI::App& command, const std::string& flag, const std::string& help,
                           const std::function<void(const std::string&)>& take);

void AddConnection(CLI::App& app, ConnectionOptions& server);
void AddFilter(CLI::App& command, v1::Filter& filter);
void AddTimeRange(CLI::App& command, SearchOptions& search);
// The descriptor, and the filter with what goes by the seeds.
void AddSearch(CLI::App& command, SearchOptions& search);
void AddSubsonicLogin(CLI::App& command, SubsonicLogin& login);
void AddListOutput(CLI::App& command, ListOutput& output);

}  // namespace akin
