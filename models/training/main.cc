// akin-train: trains and evaluates models, without a server.

#include <functional>

#include "common/command_line.h"
#include "common/memory.h"
#include "models/training/embedding/train_embedding.h"
#include "models/training/evaluate.h"
#include "models/training/mcrbm/train_mcrbm.h"
#include "models/training/reports/filters.h"
#include "models/training/train_bottleneck.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// Set by the subcommand that was called.
using Action = std::function<absl::Status()>;

void AddOutput(CLI::App& command, fs::path& output) {
  command.add_option("-o,--output", output, "The model file to write (*.akin)")
      ->required()
      ->check(IsNotAudio);
}

void AddReport(CLI::App& command, fs::path& report) {
  command.add_option("--report", report, "Also write an HTML file with charts")->check(IsNotAudio);
}

void AddThreads(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Threads to use")->check(CLI::Range(1, 1024));
}

void AddCorpusLimits(CLI::App& command, CorpusOptions& corpus) {
  command.add_option("--clips-per-file", corpus.clips_per_file, "Most 30 s clips from one file")
      ->check(CLI::Range(1, 100));
  command.add_option("--max-hours", corpus.max_hours, "Most audio to hear, which bounds memory")
      ->check(CLI::Range(0.01, 1000.0));
}

void AddBandLimit(CLI::App& command, float& hz) {
  command.add_option("--band-limit", hz, "Ignore scattering paths above this, in Hz")
      ->check(CLI::Range(1000.0F, kFullBandHz));
}

void AddMcRbm(CLI::App& app, Action& action) {
  const auto job = std::make_shared<McRbmJob>();
  CLI::App& command = *app.add_subcommand("mcrbm", "Train an mcRBM on unlabelled music");
  command.footer("Run the same command again to go on after an interruption, or to more epochs.");
  command.add_option("PATH", job->corpus.paths, "Folders or files of music")->required();
  AddOutput(command, job->output);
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

void AddEmbedding(CLI::App& app, Action& action) {
  const auto job = std::make_shared<EmbeddingJob>();
  CLI::App& command =
      *app.add_subcommand("default", "Train the default descriptor on unlabelled music");
  command.add_option("PATH", job->corpus.paths, "Folders or files of music")->required();
  AddOutput(command, job->output);
  command.add_option("--mcrbm", job->mcrbm, "The mcRBM to build on (default: the shipped one)");
  command.add_option("--without", job->without, "Ingredients to leave out")
      ->check(CLI::IsMember(IngredientNames()));
  AddBandLimit(command, job->band_limit_hz);
  AddCorpusLimits(command, job->corpus);
  command.add_option("--seed", job->seed, "The same seed gives the same model");
  AddThreads(command, job->threads);
  command.callback([job, &action] { action = [job] { return TrainEmbedding(*job); }; });
}

// Options take effect in the order in which they are declared, so the others override the preset.
void AddGenreOptions(CLI::App& command, GenreDataOptions& data, GenreSettings& settings) {
  const auto choose_preset = [&](const std::string& name) {
    if (name != "paper") return;
    settings = GenreSettings::Paper();
    data.variations = 0;
    data.rejects_not_music = false;
  };
  command
      .add_option_function<std::string>("--preset", choose_preset, "The paper's settings, or ours")
      ->check(CLI::IsMember({"default", "paper"}));
  command.add_option("--unlabelled", data.unlabelled.paths, "Folders of music to pseudo-label");
  AddCorpusLimits(command, data.unlabelled);
  command.add_option("--not-music", data.not_music, "Speech and other sounds that have no genre");
  command.add_option("--cache", data.cache, "A folder for features and checkpoints");
  command.add_option("--variations", data.variations, "Degraded copies of each labelled file")
      ->check(CLI::Range(0, 100));
  AddBandLimit(command, data.band_limit_hz);

  const CLI::Range units(1, 8192);
  const CLI::Range epochs(0.0, 100'000.0);
  const CLI::Range noise(0.0, 0.9);
  command.add_option("--ann-units", settings.ann_units, "Of the labeller and other ANNs")
      ->check(units);
  command.add_option("--labeller-epochs", settings.labeller_epochs, "Also of baselines")
      ->check(epochs);
  command.add_option("--hidden-units", settings.hidden_units, "h in i-h-h-b-h-o")->check(units);
  command.add_option("--bottleneck-units", settings.bottleneck_units, "b in i-h-h-b-h-o")
      ->check(units);
  AddChoice(command, "--hidden-activation", settings.hidden_activation,
            {{"relu", Activation::kRelu}, {"sigmoid", Activation::kSigmoid}}, "");
  AddChoice(command, "--bottleneck-activation", settings.bottleneck_activation,
            {{"linear", Activation::kLinear}, {"sigmoid", Activation::kSigmoid}}, "");
  command.add_option("--epochs", settings.epochs, "Of the bottleneck DNN")->check(epochs);
  command.add_option("--unlabelled-share", settings.unlabelled_share, "Of each batch")
      ->check(CLI::Range(0.0, 1.0));
  AddChoice(command, "--classifier", settings.classifier,
            {{"svm", FrameClassifier::kSvm}, {"ann", FrameClassifier::kAnn}},
            "Of bottleneck features");
  command.add_option("--classifier-epochs", settings.classifier_epochs)->check(epochs);
  AddChoice(command, "--optimiser", settings.optimiser,
            {{"adam", Optimiser::kAdam}, {"sgd", Optimiser::kSgd}}, "");
  command.add_option("--learning-rate", settings.learning_rate)->check(CLI::PositiveNumber);
  command.add_option("--input-dropout", settings.input_dropout)->check(noise);
  command.add_option("--hidden-dropout", settings.hidden_dropout)->check(noise);

  command.add_option("--varied-share", settings.varied_share, "Of frames, from degraded copies")
      ->check(CLI::Range(0.0, 1.0));
  command.add_option("--seed", settings.seed, "With the same threads, the same result");
}

void AddBottleneck(CLI::App& app, Action& action) {
  const auto job = std::make_shared<BottleneckJob>();
  CLI::App& command =
      *app.add_subcommand("bottleneck", "Train a genre classifier and its extractor");
  command.footer("Run the same command again to go on after an interruption.");
  command.add_option("--labelled", job->labelled, "Labels CSVs, or folders of genre folders")
      ->required();
  AddOutput(command, job->output);
  AddReport(command, job->report);
  command.add_flag("--all-rows", job->all_rows, "Train also on rows marked test, or with no split");
  AddGenreOptions(command, job->data, job->settings);
  AddThreads(command, job->threads);
  command.callback([job, &action] { action = [job] { return TrainBottleneck(*job); }; });
}

void AddFilters(CLI::App& app, Action& action) {
  const auto job = std::make_shared<FiltersJob>();
  CLI::App& command = *app.add_subcommand("filters", "Draw what an mcRBM has learnt");
  command.add_option("MODEL", job->model, "A model file or folder (default: the shipped one)");
  command.add_option("-o,--output", job->output_folder, "The folder for the two PNG files")
      ->required();
  command.add_option("--rows", job->max_rows, "Show only this many rows")
      ->check(CLI::Range(1, 1000))
      ->default_str("");
  command.add_option("--columns", job->max_columns, "Show only this many columns")
      ->check(CLI::Range(1, 1000))
      ->default_str("");
  command.callback([job, &action] { action = [job] { return DrawFilters(*job); }; });
}

void AddEvaluate(CLI::App& app, Action& action) {
  const auto job = std::make_shared<EvaluationJob>();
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
  AddReport(command, job->report);
  command.add_flag("--json", job->json, "Print JSON instead of tables");
  AddThreads(command, job->threads);

  CLI::Option* protocol =
      AddChoice(command, "--protocol", job->genre.protocol,
                {{"artist", GenreProtocol::kArtistFolds},
                 {"split", GenreProtocol::kGivenSplit},
                 {"paper", GenreProtocol::kRandomFolds}},
                "Train and score genre classifiers, with the options below, instead of neighbours")
          ->default_str("");
  const size_t shared_count = command.get_options().size();
  command.add_option("--folds", job->genre.fold_count)->check(CLI::Range(2, 100));
  command.add_option("--repeats", job->genre.repeat_count, "The paper has 10")
      ->check(CLI::Range(1, 100));
  command.add_option("--label-share", job->genre.label_share, "Of the training files, to use")
      ->check(CLI::Range(0.0, 1.0));
  command
      .add_option("--sweep", job->genre.sweep_units,
                  "Also score these widths of bottleneck: 10,100")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 8192));
  command.add_flag("--baselines", job->genre.baselines, "Add the RBF SVM and the plain DNNs");
  AddGenreOptions(command, job->data, job->settings);
  const std::vector<CLI::Option*> options = command.get_options();
  for (CLI::Option* option : std::span(options).subspan(shared_count)) option->needs(protocol);
  protocol->excludes("--models", "--no-artist-filter", "--queries");
  command.callback([job, protocol, &action] {
    action = [job, protocol] { return *protocol ? ScoreGenre(*job) : ScoreSimilarity(*job); };
  });
}

}  // namespace
}  // namespace akin

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  CLI::App app("Trains and evaluates akin's models.", "akin-train");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);
  akin::Action action;
  akin::AddMcRbm(app, action);
  akin::AddBottleneck(app, action);
  akin::AddEmbedding(app, action);
  akin::AddEvaluate(app, action);
  akin::AddFilters(app, action);
  if (const auto exit_status = akin::ParseCommandLine(app, argc, argv)) return *exit_status;
  akin::KeepFreedMemory();
  return akin::ExitStatus(app, action());
}
