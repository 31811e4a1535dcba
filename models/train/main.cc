// akin-train: trains and evaluates models, without a server.

#include <functional>

#include "common/command_line.h"
#include "models/evaluation/report.h"
#include "models/train/train_mcrbm.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// Set by the subcommand that was called.
using Action = std::function<absl::Status()>;

void AddThreads(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Threads to use")->check(CLI::Range(1, 1024));
}

void AddCorpusLimits(CLI::App& command, CorpusOptions& corpus) {
  command.add_option("--clips-per-file", corpus.clips_per_file, "Most 30 s clips from one file")
      ->check(CLI::Range(1, 100));
  command.add_option("--max-hours", corpus.max_hours, "Most audio to hear, which bounds memory")
      ->check(CLI::Range(0.01, 1000.0));
}

void AddMcRbm(CLI::App& app, Action& action) {
  const auto job = std::make_shared<McRbmJob>();
  CLI::App& command = *app.add_subcommand("mcrbm", "Train an mcRBM on unlabelled music");
  command.footer("Run the same command again to go on after an interruption, or to more epochs.");
  command.add_option("PATH", job->corpus.paths, "Folders or files of music")->required();
  command.add_option("-o,--output", job->output, "The model file to write (*.akin)")->required();
  command.add_option("--epochs", job->epochs)->check(CLI::Range(0, 100'000));
  command.add_option("--epoch-updates", job->schedule.updates_per_epoch, "Batches of 128 an epoch")
      ->check(CLI::Range(1, 1'000'000));
  command
      .add_option("--frozen-epochs", job->schedule.frozen_epochs, "Epochs before pooling learns")
      ->check(CLI::Range(0, 100'000));
  command.add_option("--learning-rate", job->schedule.learning_rate)->check(CLI::PositiveNumber);
  AddChoice(command, "--topography", job->shape.topography,
            {{"1d", Topography::kRing}, {"2d", Topography::kTorus}}, "How factors are pooled");
  command.add_option("--components", job->shape.visible_count, "Principal components of a block")
      ->check(CLI::Range(1, 1560));
  command.add_option("--covariance-units", job->shape.covariance_count, "Each has four factors")
      ->check(CLI::Range(4, 10'000));
  command.add_option("--mean-units", job->shape.mean_count)->check(CLI::Range(1, 10'000));
  AddCorpusLimits(command, job->corpus);
  command.add_option("--seed", job->schedule.seed, "With the same threads, the same model");
  AddThreads(command, job->threads);
  command.callback([job, &action] { action = [job] { return TrainMcRbm(*job); }; });
}

struct Evaluation {
  std::vector<fs::path> labels;
  fs::path models;
  NeighbourProtocol neighbours;
  bool json = false;
  int threads = AvailableCores();
};

absl::Status Evaluate(const Evaluation& job) {
  AKIN_ASSIGN_OR_RETURN(Dataset dataset, Dataset::Read(job.labels));
  AKIN_ASSIGN_OR_RETURN(const ModelFiles files,
                        job.models.empty() ? WithShippedModels({}) : ReadModelFiles(job.models));
  AKIN_ASSIGN_OR_RETURN(const auto analyser, Analyser::Create(files));
  ThreadPool pool(job.threads);
  AKIN_ASSIGN_OR_RETURN(const NeighbourReport report,
                        EvaluateNeighbours(std::move(dataset), *analyser, job.neighbours, pool));
  absl::PrintF("%s", job.json ? ToJson(report) : ToText(report));
  return absl::OkStatus();
}

void AddEvaluate(CLI::App& app, Action& action) {
  const auto job = std::make_shared<Evaluation>();
  CLI::App& command = *app.add_subcommand("evaluate", "Score models on labelled music");
  command.add_option("LABELS", job->labels, "A labels CSV, or a folder of genre folders")
      ->required();
  command.add_option("--models", job->models, "A model file or folder (default: the shipped ones)");
  command.add_flag("!--no-artist-filter", job->neighbours.artist_filter,
                   "Let a query's own artist be among its neighbours");
  AddChoice(command, "--queries", job->neighbours.queries,
            {{"all", Split::kNone},
             {"train", Split::kTrain},
             {"valid", Split::kValid},
             {"test", Split::kTest}},
            "The rows that serve as queries");
  command.add_flag("--json", job->json, "Print JSON instead of tables");
  AddThreads(command, job->threads);
  command.callback([job, &action] { action = [job] { return Evaluate(*job); }; });
}

}  // namespace
}  // namespace akin

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  CLI::App app("Trains and evaluates akin's models.", "akin-train");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);
  akin::Action action;
  akin::AddMcRbm(app, action);
  akin::AddEvaluate(app, action);
  if (const auto exit_status = akin::ParseCommandLine(app, argc, argv)) return *exit_status;
  return akin::ExitStatus(app, action());
}
