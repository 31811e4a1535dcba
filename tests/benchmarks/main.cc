// speed_benchmark: prints each figure of docs/performance.md beside its peer or limit.

#include "common/command_line.h"
#include "common/memory.h"
#include "common/parallel.h"
#include "tests/benchmarks/benchmarks.h"

namespace akin {

void Bench::Report(const std::string& work, double figure, const std::string& unit,
                   const std::string& against, std::optional<double> other,
                   const std::string& target) {
  const auto shown = [&](double value) { return absl::StrFormat("%.4g %s", value, unit); };
  table.AddRow({work, shown(figure), other ? against : "", other ? shown(*other) : "",
                other ? absl::StrFormat("%.3g", figure / *other) : "", target});
  Remark(work + ": " + shown(figure) + (other ? ", " + against + " " + shown(*other) : ""));
}

std::optional<double> Bench::AskPeer(const Arguments& arguments) const {
  if (python.empty()) return std::nullopt;
  Arguments command = {python, AKIN_SOURCE "/tests/benchmarks/peers.py"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Outcome outcome = Execute(command);
  absl::FPrintF(stderr, "%s", outcome.err);
  if (outcome.exit_status == 0) return std::stod(outcome.out);
  Remark("no figure for " + arguments.front());
  return std::nullopt;
}

std::string Bench::MakeFiles(const std::string& name, size_t count, int seconds,
                             const Arguments& encoding) const {
  std::string made = KeptPath(name);
  if (!std::filesystem::create_directory(made)) return made;
  const auto songs = Must(FindAudioFiles({music}, [](auto&&...) {}));
  ThreadPool(AvailableCores()).ForEach(count, [&](size_t i) {
    // A short song is repeated. Each use of one starts elsewhere, so that no audio is known
    // already.
    Arguments command = {"-stream_loop", "-1",
                         "-i",           songs.at(i % songs.size()),
                         "-ss",          absl::StrCat(i / songs.size() * 3),
                         "-t",           absl::StrCat(seconds),
                         "-vn"};
    command.insert(command.end(), encoding.begin(), encoding.end());
    command.push_back(absl::StrCat(made, "/", i, std::filesystem::path(name).extension().string()));
    Ffmpeg(command);
  });
  return made;
}

}  // namespace akin

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::map<std::string, void (*)(akin::Bench&)> parts = {
      {"add", akin::MeasureAdding},        {"analysis", akin::MeasureAnalysis},
      {"flac", akin::MeasureFlacFrames},   {"index", akin::MeasureIndex},
      {"library", akin::MeasureLibraries}, {"postgres", akin::MeasurePostgres},
      {"training", akin::MeasureTraining}};
  akin::Bench bench;
  std::vector<std::string> chosen = {"add",   "analysis", "flac",    "training",
                                     "index", "library",  "postgres"};
  CLI::App app("Measures akin's speed beside that of its peers.", "speed_benchmark");
  app.option_defaults()->always_capture_default();
  app.add_option("--music", bench.music, "A folder of whole songs")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--clips", bench.clips, "A folder of many clips (default: the music)")
      ->check(CLI::ExistingDirectory);
  app.add_option("--musly", bench.musly, "The musly program")->check(CLI::ExistingFile);
  app.add_option("--python", bench.python, "A Python that has Faiss, Kymatio and PyTorch")
      ->check(CLI::ExistingFile);
  app.add_option("--keep", bench.keep, "A folder in which libraries are kept for later runs")
      ->check(CLI::ExistingDirectory);
  app.add_option("--only", chosen, "The parts to run")->check(CLI::IsMember(parts));
  app.add_option("--tracks", bench.library_sizes, "The sizes of library to search")
      ->check(CLI::Range(1000, 100'000'000));
  app.add_option("--files", bench.file_count, "Short files to add; a third as many long ones")
      ->check(CLI::Range(6, 10'000));
  if (const auto exit_status = akin::ParseCommandLine(app, argc, argv)) return *exit_status;
  akin::KeepFreedMemory();
  if (bench.clips.empty()) bench.clips = bench.music;
  for (const std::string& name : chosen) parts.at(name)(bench);
  absl::PrintF("%s", bench.table.ToString());
  return 0;
}
