#include "models/training/commands.h"
#include "models/training/evaluate.h"
#include "models/training/reports/report.h"

namespace akin {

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
  CLI::Option* vectors = command.add_option(
      "--vectors", job->vectors, "Other programs' embeddings: NAME.npy beside NAME.rows.csv");
  CLI::Option* classify = command.add_flag("--classify")
                              ->description("Score a finished genre model instead")
                              ->excludes(vectors, "--no-artist-filter");
  command.add_option("--predictions", job->predictions, "Also write each file's genre, as CSV")
      ->check(ReplacesOnly(kPredictionsHeader));
  AddReport(command, job->report);
  classify->excludes("--report");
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
  protocol->excludes("--models", "--no-artist-filter", "--queries", vectors, classify);
  command.callback([job, protocol, classify, &action] {
    if (*protocol) {
      action = [job] { return ScoreGenre(*job); };
    } else if (*classify) {
      action = [job] { return ScoreClassifier(*job); };
    } else if (job->predictions.empty()) {
      action = [job] { return ScoreSimilarity(*job); };
    } else {
      throw CLI::RequiresError("--predictions", "--classify or --protocol");
    }
  });
}

}  // namespace akin
