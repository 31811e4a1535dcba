#include "models/training/commands.h"
#include "models/training/mcrbm/train_mcrbm.h"
#include "models/training/reports/filters.h"
#include "models/training/train_bottleneck.h"

namespace akin {
namespace {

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

void AddBottleneck(CLI::App& app, Action& action) {
  const auto job = std::make_shared<BottleneckJob>();
  CLI::App& command =
      *app.add_subcommand("bottleneck", "Train the bottleneck paper's extractor and classifier");
  command.footer("Run the same command again to go on after an interruption.");
  command.add_option("--labelled", job->labelled, "Labels CSVs, or folders of genre folders")
      ->required();
  AddOutput(command, job->output);
  AddReport(command, job->report);
  AddAllRows(command, job->all_rows);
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

}  // namespace

// Options take effect in the order in which they are declared, so the others override the preset.
void AddGenreOptions(CLI::App& command, GenreDataOptions& data, GenreSettings& settings) {
  const auto choose_preset = [&](const std::string& name) {
    if (name != "paper") return;
    settings = GenreSettings::Paper();
    data.variations = 0;
    data.band_limit_hz = kFullBandHz;
    data.rejects_not_music = false;
  };
  command
      .add_option_function<std::string>("--preset", choose_preset, "The paper's settings, or ours")
      ->check(CLI::IsMember({"default", "paper"}));
  command.add_option("--unlabelled", data.unlabelled.paths, "Folders of music to pseudo-label");
  AddCorpusLimits(command, data.unlabelled);
  AddNotMusic(command, data.not_music);
  AddCache(command, data.cache);
  command.add_option("--variations", data.variations, "Degraded copies of each labelled file")
      ->check(CLI::Range(0, 100));
  command
      .add_option("--band-limit", data.band_limit_hz, "Ignore scattering paths above this, in Hz")
      ->check(CLI::Range(1000.0F, kFullBandHz));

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

void AddPaperCommands(CLI::App& app, Action& action) {
  AddMcRbm(app, action);
  AddBottleneck(app, action);
  AddFilters(app, action);
}

}  // namespace akin
