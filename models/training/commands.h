#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "common/command_line.h"

// The command line of akin-train.

namespace akin {

struct CorpusOptions;
struct GenreDataOptions;
struct GenreSettings;

// Set by the subcommand that was called.
using Action = std::function<absl::Status()>;

// `default`, `genres`, `traits`, `vary` and `excerpts`.
void AddNetworkCommands(CLI::App& app, Action& action);
// `mcrbm`, `bottleneck` and `filters`.
void AddPaperCommands(CLI::App& app, Action& action);
void AddEvaluate(CLI::App& app, Action& action);

// Options that several commands have.
void AddOutput(CLI::App& command, std::filesystem::path& output);
// For an option that names a file to write: one that is there must be an earlier such, by its
// start.
std::function<std::string(const std::string&)> ReplacesOnly(const std::string& start);
void AddReport(CLI::App& command, std::filesystem::path& report);
void AddThreads(CLI::App& command, int& threads);
void AddMaxHours(CLI::App& command, double& hours);
void AddCache(CLI::App& command, std::filesystem::path& folder);
void AddAllRows(CLI::App& command, bool& all_rows);
void AddNotMusic(CLI::App& command, std::vector<std::filesystem::path>& paths);
void AddCorpusLimits(CLI::App& command, CorpusOptions& corpus);
void AddGenreOptions(CLI::App& command, GenreDataOptions& data, GenreSettings& settings);

}  // namespace akin
