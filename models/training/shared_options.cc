#include <fstream>

#include "models/training/commands.h"
#include "models/training/corpus/corpus.h"

namespace akin {

namespace fs = std::filesystem;

void AddOutput(CLI::App& command, fs::path& output) {
  command.add_option("-o,--output", output, "The model file to write (*.akin)")
      ->required()
      ->check(IsNotAudio);
}

std::function<std::string(const std::string&)> ReplacesOnly(const std::string& start) {
  return [start](const std::string& path) -> std::string {
    std::error_code error;
    if (!fs::is_regular_file(path, error) || fs::is_empty(path, error)) return "";
    std::string found(start.size(), '\0');
    std::ifstream(path).read(found.data(), std::ssize(found));
    return found == start ? "" : "this would overwrite another kind of file: " + path;
  };
}

void AddReport(CLI::App& command, fs::path& report) {
  command.add_option("--report", report, "Also write an HTML file with charts")
      ->check(ReplacesOnly("<!doctype html>"));
}

void AddThreads(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Threads to use")->check(CLI::Range(1, 1024));
}

void AddMaxHours(CLI::App& command, double& hours) {
  command.add_option("--max-hours", hours, "Most audio to hear, which bounds memory")
      ->check(CLI::Range(0.01, 1000.0));
}

void AddCache(CLI::App& command, fs::path& folder) {
  command.add_option("--cache", folder, "A folder for features and checkpoints");
}

void AddAllRows(CLI::App& command, bool& all_rows) {
  command.add_flag("--all-rows", all_rows, "Train also on rows marked test, or with no split");
}

void AddNotMusic(CLI::App& command, std::vector<fs::path>& paths) {
  command.add_option("--not-music", paths, "Recordings that have no genre, beside generated ones");
}

void AddCorpusLimits(CLI::App& command, CorpusOptions& corpus) {
  command.add_option("--clips-per-file", corpus.clips_per_file, "Most 30 s clips from one file")
      ->check(CLI::Range(1, 100));
  AddMaxHours(command, corpus.max_hours);
}

}  // namespace akin
