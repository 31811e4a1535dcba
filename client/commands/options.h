#pragma once

#include "client/commands/commands.h"
#include "common/command_line.h"

// Groups of options that several commands share. What they fill must outlive the parsing.

namespace akin {

const std::map<std::string, v1::DescriptorKind>& DescriptorNames();

void AddConnection(CLI::App& app, ConnectionOptions& server);
void AddFilter(CLI::App& command, v1::Filter& filter);
void AddTimeRange(CLI::App& command, SearchOptions& search);
// The descriptor, the filter and --other-artists.
void AddSearch(CLI::App& command, SearchOptions& search);
void AddListOutput(CLI::App& command, ListOutput& output);

}  // namespace akin
