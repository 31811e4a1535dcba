#include "models/training/commands.h"
#include "models/training/embedding/train_embedding.h"
#include "models/training/embedding/varied_music.h"
#include "models/training/restate_excerpts.h"
#include "models/training/train_genres.h"
#include "models/training/train_traits.h"

namespace akin {
namespace {

void AddEmbedding(CLI::App& app, Action& action) {
  const auto job = std::make_shared<EmbeddingJob>();
  MaterialOptions& material = job->material;
  CLI::App& command = *app.add_subcommand("default", "Train or adapt the default descriptor");
  command.footer("Run the same command again to go on after an interruption.");
  command.add_option("PATH", job->music, "Folders or files of music, or labels CSVs")->required();
  AddOutput(command, job->output);
  CLI::Option* teacher =
      command.add_option("--teacher", job->teacher, "NAME.npy files, each beside NAME.rows.csv");
  command
      .add_option("--teacher-probabilities", job->teacher_probabilities,
                  "How many of the teacher's last values are probabilities")
      ->needs(teacher);
  command.add_option("--learn", material.label_columns, "Columns of the labels: genre,moods")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform([](const std::string& name) { return FoldName(name); });
  command.add_option("--varied", job->varied, "Folders from `akin-train vary`, or other sound");
  CLI::Option* fresh = command.add_flag("--fresh", job->is_fresh, "Start from random weights");
  command.add_option("--layers", job->layers, "See docs/training.md")->needs(fresh);
  command.add_option("--from", job->start, "The model to adapt (default: the shipped one)")
      ->excludes(fresh);
  command.add_option("--steps", job->steps, "Batches (default: 200, or 7000 if fresh)")
      ->check(CLI::Range(0, 100'000'000));
  command.add_option("--batch", job->batch_size, "Windows of 3 s")->check(CLI::Range(4, 4096));
  command.add_option("--learning-rate", job->learning_rate, "(default: 0.0002, or 0.004 if fresh)")
      ->check(CLI::PositiveNumber);
  const CLI::Range weight(0.0, 100.0);
  command.add_option("--weight-decay", job->weight_decay)->check(weight);
  command.add_option("--label-weight", job->label_weight, "Beside the teacher's 1")->check(weight);
  command.add_option("--pair-weight", job->pair_weight, "Of knowing a song or artist again")
      ->check(weight);
  command.add_option("--varied-share", job->varied_share, "Of each batch")
      ->check(CLI::Range(0.0, 1.0));
  AddMaxHours(command, material.max_hours);
  AddCache(command, material.cache);
  command.add_option("--seed", job->seed, "The same seed gives the same model");
  AddThreads(command, job->threads);
  command.callback([job, &action] { action = [job] { return TrainEmbedding(*job); }; });
}

void AddGenres(CLI::App& app, Action& action) {
  const auto job = std::make_shared<GenresJob>();
  CLI::App& command = *app.add_subcommand("genres", "Train a genre model on the default's network");
  command.add_option("LABELS", job->labelled, "Labels CSVs, or folders of genre folders")
      ->required();
  AddOutput(command, job->output);
  AddAllRows(command, job->all_rows);
  AddNotMusic(command, job->not_music);
  command.add_option("--from", job->start, "The default model (default: the shipped one)");
  AddCache(command, job->cache);
  command.add_option("--seed", job->seed, "The same seed gives the same model");
  AddThreads(command, job->threads);
  command.callback([job, &action] { action = [job] { return TrainGenres(*job); }; });
}

void AddTraits(CLI::App& app, Action& action) {
  const auto job = std::make_shared<TraitsJob>();
  CLI::App& command =
      *app.add_subcommand("traits", "Train tempo, key and mood on the default's network");
  command.add_option("LABELS", job->tables, "CSVs with bpm, key, energy, valence or instrumental")
      ->required();
  AddOutput(command, job->output);
  command.add_option("--from", job->start, "The default model (default: the shipped one)");
  command.add_option("--seed", job->seed, "The same seed gives the same model");
  AddThreads(command, job->threads);
  command.callback([job, &action] { action = [job] { return TrainTraits(*job); }; });
}

void AddVary(CLI::App& app, Action& action) {
  const auto job = std::make_shared<VaryJob>();
  CLI::App& command =
      *app.add_subcommand("vary", "Write shifted and mixed clips for a teacher to label");
  command.add_option("PATH", job->sources, "Folders or files of music, or labels CSVs")->required();
  command.add_option("-o,--output", job->output_folder, "The folder for the WAV files")->required();
  command.add_option("--clips-per-file", job->clips_per_file, "From 30 s; a song gives more")
      ->check(CLI::Range(0.0, 100.0));
  command.add_option("--seed", job->seed, "The same seed gives the same clips");
  AddThreads(command, job->threads);
  command.callback([job, &action] { action = [job] { return WriteVariedMusic(*job); }; });
}

void AddExcerpts(CLI::App& app, Action& action) {
  const auto job = std::make_shared<ExcerptsJob>();
  CLI::App& command = *app.add_subcommand("excerpts", "Change how much of a song a model hears");
  command.add_option("MODEL", job->model, "A model file")->required();
  AddOutput(command, job->output);
  AddChoice(command, "--hear", job->excerpting,
            {{"brief", kBriefExcerpting}, {"standard", Excerpting()}}, "30 s of a song, or 60 s");
  command.callback([job, &action] { action = [job] { return RestateExcerpts(*job); }; });
}

}  // namespace

void AddNetworkCommands(CLI::App& app, Action& action) {
  AddEmbedding(app, action);
  AddGenres(app, action);
  AddTraits(app, action);
  AddVary(app, action);
  AddExcerpts(app, action);
}

}  // namespace akin
