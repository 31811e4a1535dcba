#include "absl/strings/str_replace.h"
#include "client/subcommands.h"

namespace akin {
namespace {

std::string IsEncoding(const std::string& name) {
  return name.empty() || FromEncoding("", name)
             ? ""
             : "there is no encoding named " + name + "; try one like windows-1251 or shift_jis";
}

void AddScanning(CLI::App& app, Action& action) {
  auto [add, adding] =
      AddCommand(app, action,
                 {"add",
                  "Add music, or bring it up to date",
                  {"~/Music", "~/Music --prune --quiet --exclude Podcasts",
                   "~/Music/Russian --cue-encoding windows-1251", "--manifest catalogue.csv",
                   "http://ann@localhost:4533 --password-file ~/.navidrome-password"}},
                 RunAdd);
  CLI::Option* paths =
      add.add_option("PATH", adding.paths, "Files, folders, or the address of a Subsonic server")
          ->default_str("");
  add.add_option("--manifest", adding.manifest,
                 "A table of files to add, with the columns path, uri, tags and label:NAME");
  add.parse_complete_callback([&chosen = adding] {
    if (chosen.paths.empty() && chosen.manifest.empty()) throw CLI::RequiredError("PATH");
    std::erase_if(chosen.paths, [&](const std::string& path) {
      if (IsWebAddress(path)) chosen.subsonic_urls.push_back(path);
      return IsWebAddress(path);
    });
  });
  AddSubsonicLogin(add, adding.login);
  add.add_flag("--prune", adding.prune,
               "Set tracks whose files are gone from these folders aside, as missing")
      ->needs(paths);
  add.add_flag("--dry-run", adding.dry_run, "Only say what would be uploaded or go missing");
  add.add_flag("--retry", adding.retry, "Try the files that were refused before, though unchanged");
  add.add_flag("--again", adding.again,
               "Send every file, though unchanged, to mend damaged tracks");
  add.add_option("--labels", adding.labels, "A CSV whose tags replace the files' own")
      ->needs(paths);
  add.add_option("--exclude", adding.excluded,
                 "A pattern to pass over, in later scans too: see `akin exclude`")
      ->allow_extra_args(false)
      ->default_str("");
  add.add_option("--cue-encoding", adding.cue_encoding,
                 "Of the cue sheets here that are not Unicode, in later scans too")
      ->check(IsEncoding);
  add.add_flag("-q,--quiet", adding.quiet,
               "Tell only of failures; with --json, print only the summary");
  add.add_option("-j,--jobs", adding.jobs, "Uploads at once; 0 keeps the server busy")
      ->check(CLI::Range(0, 256));

  AddCommand(app, {"failures", "List the files that were refused, and why", {""}})
      .callback([&action] { action = RunFailures; });

  auto [remove, removed] = AddCommand(app, action,
                                      {"remove",
                                       "Forget tracks, with their ids and edits; files stay",
                                       {"17 ~/Music/Old", "--missing"}},
                                      RunRemove);
  remove.add_option("TRACK", removed.tracks, "Track ids, URIs, files or folders")->default_str("");
  remove.add_flag("--missing", removed.missing,
                  "Only missing tracks; without a TRACK, all that this machine added");
  remove.require_option(1, 0);
}

void AddSafekeeping(CLI::App& app, Action& action) {
  auto [backup, saved] = AddCommand(
      app, action,
      {"backup", "Copy the library to a file while it serves", {"akin-backup.db --replace"}},
      RunBackup);
  backup.add_option("FILE", saved.file, "The file to write")->required()->check(IsNotAudio);
  backup.add_flag("--replace", saved.replace, "Write over the file if it exists");

  auto [restore, restored] = AddCommand(
      app, action, {"restore", "Put a backup in the library's place", {"akin-backup.db --replace"}},
      RunRestore);
  restore.add_option("FILE", restored.file, "What `akin backup` wrote")->required();
  restore.add_flag("--replace", restored.replace, "Even if the library has tracks");

  AddCommand(app, {"check", "Look for damage in the library", {""}}).callback([&action] {
    action = RunCheck;
  });

  auto [reindex, move] = AddCommand(app, action,
                                    {"reindex",
                                     "Move the library to new models, or go on with that",
                                     {"--shipped", "--models ~/my-models"}},
                                    RunReindex);
  CLI::Option* models =
      reindex.add_option("--models", move.models, "A model file, or a folder of them");
  CLI::Option* shipped = reindex.add_flag(
      "--shipped", move.shipped, "The server's own models, in the roles that --models leaves open");
  CLI::Option* anyway =
      reindex.add_flag("--anyway", move.anyway, "Switch even if some tracks' audio cannot be sent");
  reindex.add_flag("--cancel", move.cancel, "Keep the present models")
      ->excludes(models, shipped, anyway);
}

void AddPlaces(CLI::App& app, Action& action) {
  auto [exclude, excluding] =
      AddCommand(app, action,
                 {"exclude",
                  "Keep files and folders out of every scan, or list the patterns",
                  {"~/Music/Podcasts '*.wav' Samples", "--drop '*.wav'"}},
                 RunExclude);
  CLI::Option* patterns = exclude
                              .add_option("PATTERN", excluding.patterns,
                                          "A path, or a name anywhere; * and ? work as in a shell")
                              ->default_str("");
  exclude.add_flag("--drop", excluding.drop, "Stop excluding these")->needs(patterns);
  exclude.add_flag("--clear", excluding.clear, "Stop excluding anything")->excludes(patterns);

  auto [move, moving] =
      AddCommand(app, action,
                 {"move",
                  "Tell the library that music has a new folder or machine; files stay",
                  {"/mnt/old/Music /mnt/new/Music", "--from-origin old-hostname"}},
                 RunMove);
  move.add_option("FROM_AND_TO", moving.folders, "The folder as it was, and as it is")->expected(2);
  move.add_option("--from-origin", moving.from_origin,
                  "The machine that had the music, if not this one");
  move.require_option(1, 0);

  auto [mount, mounting] =
      AddCommand(app, action,
                 {"mount",
                  "Use this machine's paths for music that another has added, or list them",
                  {"/mnt/nas/music /srv/music", "--drop /mnt/nas/music"}},
                 RunMount);
  CLI::Option* here = mount.add_option("HERE", mounting.here, "The folder on this machine");
  CLI::Option* there =
      mount.add_option("THERE", mounting.there, "The same folder on the one that added it");
  mount.add_flag("--drop", mounting.drop, "Forget this one")->needs(here)->excludes(there);
  mount.parse_complete_callback([&chosen = mounting] {
    if (!chosen.here.empty() && chosen.there.empty() && !chosen.drop)
      throw CLI::RequiredError("THERE");
  });
}

void AddTag(CLI::App& app, Action& action) {
  auto [command, options] =
      AddCommand(app, action,
                 {"tag",
                  "Edit tags in the library; files stay",
                  {"17 --artist \"Nina Simone\" --year 1965", "~/Music/Bach --genre Baroque",
                   "shop:17 --label region=de", "--labels tracks.csv"}},
                 RunTag);
  CLI::Option* tracks =
      command.add_option("TRACK", options.tracks, "Track ids, URIs, files or folders");
  CLI::App& changes = *command.add_option_group("Changes")->require_option(1, 0);
  for (const Attribute& tag : kAttributes) {
    if (tag.source != Attribute::kTag) continue;
    // `--key` is the connection's.
    const std::string flag =
        "--" + absl::StrReplaceAll(&tag == &kMusicalKey ? tag.option : tag.name, {{"_", "-"}});
    const auto set = [&tag, flag, &edit = options.edits[tag]](const std::string& text) {
      absl::StatusOr<Value> value = Value::Parse(tag, text);
      if (!value.ok()) throw CLI::ValidationError(flag, std::string(value.status().message()));
      edit = *std::move(value);
    };
    changes.add_option_function<std::string>(flag, set)->needs(tracks)->type_name(
        tag.is_number() ? "NUMBER" : "TEXT");
  }
  AddRepeatable(changes, "--label", "A label of your own; an empty value removes it",
                [&labels = options.label_changes](const std::string& text) {
                  const size_t equals = text.find('=');
                  const absl::Status status =
                      equals == std::string::npos
                          ? InvalidArgument("it needs NAME=VALUE")
                          : SetLabelChange(text.substr(0, equals), text.substr(equals + 1), labels);
                  if (!status.ok())
                    throw CLI::ValidationError("--label", std::string(status.message()));
                })
      ->needs(tracks)
      ->type_name("NAME=VALUE");
  changes.add_flag("--clear-labels", options.clear_labels, "Remove every label")->needs(tracks);
  changes.add_flag("--reset", options.reset, "Go back to the file's own tags")->needs(tracks);
  changes
      .add_option("--labels", options.labels,
                  "Take tags from a CSV, such as an export that you have edited")
      ->excludes(tracks);
}

void AddAccept(CLI::App& app, Action& action) {
  auto [command, options] =
      AddCommand(app, action,
                 {"accept",
                  "Give tracks without a genre their predicted one, where it is sure",
                  {"--dry-run", "--under ~/Music/Inbox", "--undo"}},
                 RunAccept);
  command.add_flag("--dry-run", options.dry_run, "Only list the tracks");
  command.add_flag("--undo", options.undo, "Take accepted genres back");
  AddFilter(command, options.filter);
}

}  // namespace

void AddUpkeepCommands(CLI::App& app, Action& action) {
  for (const auto add : {AddScanning, AddPlaces, AddTag, AddAccept, AddSafekeeping})
    add(app, action);
}

}  // namespace akin
