// akin: the command-line client.

#include <functional>

#include "absl/strings/str_replace.h"
#include "client/commands/options.h"
#include "client/ui/serve.h"
#include "common/address.h"

namespace akin {
namespace {

// Set by the subcommand that was called.
using Action = std::function<absl::Status(const Client&)>;

// Declares a subcommand. Its options live as long as the application does.
template <typename Options>
std::pair<CLI::App&, Options&> AddCommand(CLI::App& app, Action& action, const std::string& name,
                                          const std::string& help,
                                          absl::Status (*run)(const Client&, const Options&)) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([options, run, &action] {
    action = [options, run](const Client& client) { return run(client, *options); };
  });
  return {command, *options};
}

void AddUpkeep(CLI::App& app, Action& action) {
  auto [add, adding] = AddCommand(app, action, "add", "Add music, or bring it up to date", RunAdd);
  add.add_option("PATH", adding.paths, "Files or folders")->required();
  add.add_flag("--prune", adding.prune,
               "Set tracks whose files are gone from these folders aside, as missing");
  add.add_flag("--dry-run", adding.dry_run, "Only say what would be uploaded or go missing");
  add.add_flag("--retry", adding.retry, "Try the files that were refused before, though unchanged");
  add.add_flag("--again", adding.again,
               "Send every file, though unchanged, to mend damaged tracks");
  add.add_option("--labels", adding.labels, "A CSV whose tags replace the files' own");
  add.add_option("-j,--jobs", adding.jobs, "Uploads at once; 0 keeps the server busy")
      ->check(CLI::Range(0, 256));

  app.add_subcommand("failures", "List the files that were refused, and why")->callback([&action] {
    action = RunFailures;
  });

  auto [remove, removed] = AddCommand(
      app, action, "remove", "Forget tracks, with their ids and edits; files stay", RunRemove);
  remove.add_option("TRACK", removed.tracks, "Track ids, files or folders")->default_str("");
  remove.add_flag("--missing", removed.missing,
                  "Only missing tracks; without a TRACK, all that this machine added");
  remove.require_option(1, 0);
}

void AddSafekeeping(CLI::App& app, Action& action) {
  auto [backup, saved] =
      AddCommand(app, action, "backup", "Copy the library to a file while it serves", RunBackup);
  backup.add_option("FILE", saved.file, "The file to write")->required()->check(IsNotAudio);
  backup.add_flag("--replace", saved.replace, "Write over the file if it exists");

  auto [restore, restored] =
      AddCommand(app, action, "restore", "Put a backup in the library's place", RunRestore);
  restore.add_option("FILE", restored.file, "What `akin backup` wrote")->required();
  restore.add_flag("--replace", restored.replace, "Even if the library has tracks");

  app.add_subcommand("check", "Look for damage in the library")->callback([&action] {
    action = RunCheck;
  });

  auto [reindex, move] = AddCommand(
      app, action, "reindex", "Move the library to new models, or go on with that", RunReindex);
  CLI::Option* models =
      reindex.add_option("--models", move.models, "A model file, or a folder of them");
  CLI::Option* shipped = reindex.add_flag(
      "--shipped", move.shipped, "The server's own models, in the roles that --models leaves open");
  CLI::Option* anyway =
      reindex.add_flag("--anyway", move.anyway, "Switch even if some tracks' audio cannot be sent");
  reindex.add_flag("--cancel", move.cancel, "Keep the present models")
      ->excludes(models, shipped, anyway);
}

void AddUi(CLI::App& app, Action& action) {
  auto [command, options] =
      AddCommand(app, action, "ui", "Serve a page for listening and looking", RunUi);
  command.add_option("MUSIC_DIR", options.folders, "The folders whose tracks it may play");
  command.add_option("--port", options.port, "On 127.0.0.1; 0 takes a free one")
      ->check(CLI::Range(0, 65535));
}

void AddTag(CLI::App& app, Action& action) {
  auto [command, options] =
      AddCommand(app, action, "tag", "Edit tags in the library; files stay", RunTag);
  CLI::Option* tracks = command.add_option("TRACK", options.tracks, "Track ids, files or folders");
  CLI::App& changes = *command.add_option_group("Changes")->require_option(1, 0);
  for (const Attribute& tag : kAttributes) {
    if (tag.source != Attribute::kTag) continue;
    const auto set = [&tag, &edit = options.edits[tag]](const std::string& text) {
      edit = tag.is_number() ? Value::OfNumber(tag, std::atoi(text.c_str())) : Value::OfName(text);
    };
    CLI::Option* option =
        changes
            .add_option_function<std::string>(
                absl::StrCat("--", absl::StrReplaceAll(tag.name, {{"_", "-"}})), set)
            ->needs(tracks);
    if (tag.is_number()) option->type_name("INT")->check(CLI::Range(0, static_cast<int>(tag.most)));
  }
  changes.add_flag("--reset", options.reset, "Go back to the file's own tags")->needs(tracks);
  changes.add_option("--labels", options.labels, "Take files and tags from a CSV")
      ->excludes(tracks);
}

void AddReports(CLI::App& app, Action& action) {
  auto [list, listed] =
      AddCommand(app, action, "list", "List or search the library's tracks", RunList);
  list.add_option("WORD", listed.words, "Only tracks with these in their title, artist or album");
  list.add_flag("--missing", listed.missing, "The tracks whose audio is gone, and where it was");
  AddFilter(list, listed.filter);

  auto [info, shown] =
      AddCommand(app, action, "info", "Show the server and its models, or some tracks", RunInfo);
  info.add_option("TRACK", shown, "Track ids, files or folders")->default_str("");

  auto [duplicates, among] =
      AddCommand(app, action, "duplicates", "List recordings that are there twice", RunDuplicates);
  AddFilter(duplicates, among);
}

void AddExport(CLI::App& app, Action& action) {
  auto [command, options] =
      AddCommand(app, action, "export", "Write tracks and descriptors", RunExport);
  command.add_option("-o,--output", options.file, "The file to write (default: standard output)")
      ->check(IsNotAudio);
  const std::map<std::string, ExportFormat> formats = {{"csv", ExportFormat::kCsv},
                                                       {"json", ExportFormat::kJsonLines},
                                                       {"jsonl", ExportFormat::kJsonLines},
                                                       {"npy", ExportFormat::kNpy}};
  const CLI::Option* format = AddChoice(command, "--format", options.format, formats,
                                        "By default, that of the file's extension");
  std::map<std::string, std::optional<v1::DescriptorKind>> kinds(DescriptorNames().begin(),
                                                                 DescriptorNames().end());
  AddChoice(command, "--descriptor", options.kind, kinds,
            "Include this descriptor; npy always has one");
  AddFilter(command, options.filter);
  command.parse_complete_callback([&app, format, formats, &chosen = options] {
    const std::string extension = FoldName(chosen.file.extension().string());
    if (format->empty() && app.get_option("--json")->count() > 0)
      chosen.format = ExportFormat::kJsonLines;
    if (format->empty() && !extension.empty() && formats.contains(extension.substr(1)))
      chosen.format = formats.at(extension.substr(1));
    if (chosen.format == ExportFormat::kNpy && chosen.file.empty())
      throw CLI::RequiredError("--output");
  });
}

constexpr char kSeedHelp[] = "Files, track ids, or words of a title and artist in quotes";

void AddSeeds(CLI::App& command, SearchOptions& search) {
  command.add_option("SEED", search.seeds, kSeedHelp)->required();
  command.add_option("--unlike", search.unlike, "A seed to steer away from")
      ->allow_extra_args(false);
  AddTimeRange(command, search);
  AddSearch(command, search);
}

void AddCount(CLI::App& command, const std::string& flags, int& count, int least, int most,
              const std::string& help) {
  command.add_option(flags, count, help)->check(CLI::Range(least, most))->default_str("");
}

void AddQuestions(CLI::App& app, Action& action) {
  auto [similar, search] =
      AddCommand(app, action, "similar", "List the tracks that sound most alike", RunSimilar);
  AddCount(similar, "-k", search.k, 1, 1000, "How many (default: 10)");
  similar.add_flag("--each", search.each, "Answer for each seed, instead of for all together");
  AddSeeds(similar, search);

  auto [classify, asked] = AddCommand(app, action, "classify", "Tell the genre", RunClassify);
  classify.add_option("FILE", asked.search.seeds, kSeedHelp)->required();
  AddChoice(classify, "--method", asked.method,
            {{"model", v1::ClassifyOptions::MODEL}, {"knn", v1::ClassifyOptions::KNN}},
            "The genre model, or a vote among the library's own genre tags");
  classify.add_flag("--timeline", asked.timeline, "Also show the genre of every ten seconds");
  AddTimeRange(classify, asked.search);
  AddCount(classify, "-k", asked.search.k, 1, 20, "Voters, for knn (default: 10)");
  AddSearch(classify, asked.search);

  auto [describe, described] =
      AddCommand(app, action, "describe", "Print descriptors, storing nothing", RunDescribe);
  describe.add_option("FILE", described.seeds, kSeedHelp)->required();
  AddChoice(describe, "--descriptor", described.kind, DescriptorNames(), "Which one");
  AddTimeRange(describe, described);
}

void AddPlaylists(CLI::App& app, Action& action) {
  auto [playlist, wanted] =
      AddCommand(app, action, "playlist", "Write a playlist around some songs", RunPlaylist);
  AddCount(playlist, "-k,--count", wanted.search.k, 1, 1000, "How many tracks (default: 25)");
  playlist.add_option("--minutes", wanted.minutes, "How long")
      ->check(CLI::PositiveNumber)
      ->default_str("");
  playlist
      .add_option("--artist-spacing", wanted.artist_spacing,
                  "Other tracks between two of one artist")
      ->check(CLI::Range(0, 100));
  playlist.add_flag("--with-seeds", wanted.with_seeds, "Start with the seeds themselves");
  AddListOutput(playlist, wanted.output);
  AddSeeds(playlist, wanted.search);

  auto [path, way] =
      AddCommand(app, action, "path", "Write a playlist from one song to another", RunPath);
  path.add_option("FROM_AND_TO", way.search.seeds, kSeedHelp)->required()->expected(2);
  AddCount(path, "-k,--count", way.search.k, 2, 100,
           "How many tracks, with both ends (default: 12)");
  AddListOutput(path, way.output);
  AddSearch(path, way.search);
}

}  // namespace
}  // namespace akin

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  CLI::App app("Finds music that sounds alike, and its genre, through an akin-server.", "akin");
  app.footer(
      "Examples:\n"
      "  akin add ~/Music\n"
      "  akin similar song.mp3 -k 20 --other-artists\n"
      "  akin classify song.mp3\n"
      "  akin playlist \"so what miles\" --minutes 60 -o evening.m3u8\n"
      "`akin COMMAND --help` lists a command's options.");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);
  app.fallthrough();
  akin::ConnectionOptions server;
  std::string origin = akin::HostName();
  bool json = false;
  akin::AddConnection(app, server);
  app.add_option("--origin", origin, "This machine's name in the library")->envname("AKIN_ORIGIN");
  app.add_flag("--json", json, "Print one JSON object a line");
  akin::Action action;
  for (const auto add : {akin::AddUpkeep, akin::AddQuestions, akin::AddPlaylists, akin::AddUi,
                         akin::AddReports, akin::AddTag, akin::AddExport, akin::AddSafekeeping}) {
    add(app, action);
  }
  if (const auto exit_status = akin::ParseCommandLine(app, argc, argv)) return *exit_status;

  const absl::StatusOr<akin::Connection> connection = akin::Connection::Create(server);
  if (!connection.ok()) return akin::ExitStatus(app, connection.status());
  const absl::Status status = action({*connection, akin::ToValidUtf8(origin), json});
  const int exit_status = akin::ExitStatus(app, status);
  const std::vector<std::string> damage = connection->TakeDamage();
  for (const std::string& text : damage) akin::Remark("akin: " + text);
  return damage.empty() ? exit_status : akin::kExitFailure;
}
