#include <set>

#include "client/mpd/run_mpd.h"
#include "client/subcommands.h"
#include "client/subsonic/instant_mix.h"
#include "client/ui/serve.h"

namespace akin {
namespace {

void AddUi(CLI::App& app, Action& action) {
  auto [command, options] = AddCommand(
      app, action,
      {"ui", "Serve a page for listening and looking", {"~/Music", "~/Music --port 0"}}, RunUi);
  command.add_option("MUSIC_DIR", options.folders, "The folders whose tracks it may play");
  command.add_option("--port", options.port, "On 127.0.0.1; 0 takes a free one")
      ->check(CLI::Range(0, 65535));
}

void AddReports(CLI::App& app, Action& action) {
  auto [list, listed] = AddCommand(app, action,
                                   {"list",
                                    "List or search the library's tracks",
                                    {"miles davis", "--bpm 120-126 --in-key 8A --compatible-keys",
                                     "--untagged genre --columns year,energy"}},
                                   RunList);
  list.add_option("WORD", listed.words, "Only tracks with these in their title, artist or album");
  list.add_flag("--missing", listed.missing, "The tracks whose audio is gone, and where it was");
  AddFilter(list, listed.filter);

  auto [info, shown] = AddCommand(
      app, action, {"info", "Show the server and its models, or some tracks", {"", "17 song.mp3"}},
      RunInfo);
  info.add_option("TRACK", shown, "Track ids, URIs, files or folders")->default_str("");

  auto [duplicates, among] = AddCommand(
      app, action,
      {"duplicates", "List recordings that are there twice", {"", "--under ~/Music/Inbox"}},
      RunDuplicates);
  AddFilter(duplicates, among);
}

void AddExport(CLI::App& app, Action& action) {
  auto [command, options] = AddCommand(
      app, action,
      {"export",
       "Write tracks, descriptors or neighbours",
       {"-o tracks.csv", "-o vectors.npy --inner-product", "-o neighbours.csv --neighbours 20"}},
      RunExport);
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
  CLI::Option* plain =
      command.add_flag("--inner-product", options.for_inner_product,
                       "Descriptors with one more value, whose inner product ranks as akin does");
  command
      .add_option("-k,--neighbours", options.neighbour_count,
                  "So many neighbours of each track, among those that pass the filters")
      ->check(CLI::Range(1, kMaxNeighbours))
      ->default_str("")
      ->excludes(plain);
  AddFilter(command, options.filter);
  command.parse_complete_callback([&app, format, formats, &chosen = options] {
    const std::string extension = FoldName(chosen.file.extension().string());
    if (format->empty() && app.get_option("--json")->count() > 0)
      chosen.format = ExportFormat::kJsonLines;
    if (format->empty() && !extension.empty() && formats.contains(extension.substr(1)))
      chosen.format = formats.at(extension.substr(1));
    static const std::set<std::string> kOtherFormats = {".db",  ".html", ".m3u",     ".m3u8",
                                                        ".npz", ".ods",  ".parquet", ".sqlite",
                                                        ".tsv", ".xls",  ".xlsx",    ".xml"};
    if (format->empty() && kOtherFormats.contains(extension))
      throw CLI::ValidationError("--output",
                                 "akin exports no " + extension + "; name it .csv, .jsonl or .npy");
    if (chosen.format == ExportFormat::kNpy && chosen.file.empty())
      throw CLI::RequiredError("--output");
    if (chosen.format == ExportFormat::kNpy && chosen.neighbour_count > 0)
      throw CLI::ValidationError("--neighbours", "they are written as .csv or .jsonl");
  });
}

constexpr char kSeedHelp[] = "Files, track ids, URIs, or words of a title and artist in quotes";
constexpr char kGroupsHelp[] =
    "Files, track ids, URIs, words in quotes, folders, M3U playlists, album:NAME or artist:NAME";

void AddUnlike(CLI::App& command, SearchOptions& search) {
  command.add_option("--unlike", search.unlike, "A seed to steer away from")
      ->allow_extra_args(false);
}

void AddSeeds(CLI::App& command, SearchOptions& search) {
  command.add_option("SEED", search.seeds, kGroupsHelp)->required();
  AddUnlike(command, search);
  command
      .add_option("--avoid", search.avoid, "A seed to leave out, such as a list of what was played")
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
      AddCommand(app, action,
                 {"similar",
                  "List the tracks that sound most alike",
                  {"song.mp3 -k 20 --other-artists",
                   "\"so what miles\" --bpm-within 4 --same-key --compatible-keys",
                   "\"album:Kind of Blue\" --by album"}},
                 RunSimilar);
  AddCount(similar, "-k", search.k, 1, 1000, "How many (default: 10)");
  CLI::Option* each =
      similar.add_flag("--each", search.each, "Answer for each seed, instead of for all together");
  AddChoice(
      similar, "--by", search.by,
      {{"album", v1::SimilarGroupsRequest::ALBUM}, {"artist", v1::SimilarGroupsRequest::ARTIST}},
      "List albums or artists, instead of tracks")
      ->excludes(each);
  AddSeeds(similar, search);

  auto [classify, asked] = AddCommand(
      app, action, {"classify", "Tell the genre", {"song.mp3 --timeline", "song.mp3 --method knn"}},
      RunClassify);
  classify.add_option("FILE", asked.search.seeds, kSeedHelp)->required();
  AddChoice(classify, "--method", asked.method,
            {{"model", v1::ClassifyOptions::MODEL}, {"knn", v1::ClassifyOptions::KNN}},
            "The genre model, or a vote among the library's own genre tags");
  classify.add_flag("--timeline", asked.timeline, "Also show the genre of every ten seconds");
  AddTimeRange(classify, asked.search);
  AddCount(classify, "-k", asked.search.k, 1, 20, "Voters, for knn (default: 10)");
  AddSearch(classify, asked.search);

  auto [describe, described] = AddCommand(app, action,
                                          {"describe",
                                           "Print descriptors, storing nothing",
                                           {"song.mp3", "song.mp3 --range 1:00-1:30"}},
                                          RunDescribe);
  describe.add_option("FILE", described.seeds, kSeedHelp)->required();
  AddChoice(describe, "--descriptor", described.kind, DescriptorNames(), "Which one");
  AddTimeRange(describe, described);
}

void AddSpacing(CLI::App& command, v1::PlaylistRequest& request) {
  AddNumber(command, "--artist-spacing", request, &v1::PlaylistRequest::set_artist_spacing, 0,
            kMaxArtistSpacing, "Other tracks between two of one artist (default: 3)");
}

void AddVariety(CLI::App& command, v1::PlaylistRequest& request) {
  using Request = v1::PlaylistRequest;
  AddNumber(command, "--variety", request, &Request::set_variety, 0.0, 1.0,
            "0 takes the nearest tracks, and more draws from further")
      ->default_str(absl::StrCat(request.variety()));
  AddSwitch(command, "--any-sound", request, &Request::set_any_sound,
            "Let speech, noise and jingles in");
}

void AddOrdering(CLI::App& command, v1::PlaylistRequest& request, const std::string& usual) {
  using Request = v1::PlaylistRequest;
  static const std::map<std::string, Request::Order> kOrders = {
      {"nearest", Request::NEAREST},
      {"flow", Request::FLOW},
      {"rising", Request::RISING_ENERGY},
      {"falling", Request::FALLING_ENERGY}};
  request.set_order(kOrders.at(usual));
  command
      .add_option_function<std::string>(
          "--order", [&request](const std::string& name) { request.set_order(kOrders.at(name)); },
          "As chosen or given, with small steps, or by energy")
      ->check(CLI::IsMember(kOrders))
      ->default_str(usual);
  AddSwitch(command, "--by-tempo", request, &Request::set_by_tempo,
            "Flow, with small steps in tempo too");
  AddSwitch(command, "--by-key", request, &Request::set_by_key,
            "Flow, through compatible keys too");
  AddSpacing(command, request);
}

void AddMixRules(CLI::App& command, PlaylistOptions& options) {
  using Request = v1::PlaylistRequest;
  Request& request = options.request;
  command
      .add_option_function<double>(
          "--minutes", [&request](double minutes) { request.set_minutes(minutes); },
          "At least how long")
      ->check(CLI::PositiveNumber);
  AddSwitch(command, "--with-seeds", request, &Request::set_with_seeds,
            "Start with the seed songs; let the tracks of other seeds take part");
  AddVariety(command, request);
  command.add_option("--random-seed", options.random_seed, "The same number gives the same list");
  AddNumber(command, "--max-per-artist", request, &Request::set_max_per_artist, 1, kMaxNeighbours,
            "The most tracks of one artist");
  AddNumber(command, "--max-per-album", request, &Request::set_max_per_album, 1, kMaxNeighbours,
            "The most tracks of one album");
}

void AddPlaylists(CLI::App& app, Action& action) {
  auto [playlist, wanted] =
      AddCommand(app, action,
                 {"playlist",
                  "Write a playlist around songs, albums, artists or lists",
                  {"\"so what miles\" --minutes 60 -o evening.m3u8",
                   "\"artist:Nina Simone\" --variety 0.5 --avoid played.m3u8 --order flow",
                   "\"album:Kind of Blue\" --mood calm -o calm.xspf"}},
                 RunPlaylist);
  AddCount(playlist, "-k,--count", wanted.search.k, 1, 1000, "How many tracks (default: 25)");
  AddMixRules(playlist, wanted);
  AddOrdering(playlist, wanted.request, "nearest");
  AddListOutput(playlist, wanted.output);
  AddSeeds(playlist, wanted.search);

  auto [order, ordered] = AddCommand(app, action,
                                     {"order",
                                      "Put your own tracks in an order that flows",
                                      {"party.m3u8 --by-tempo --by-key -o set.m3u8",
                                       "~/Music/Running --order rising -o run.m3u8"}},
                                     RunOrder);
  order.add_option("TRACKS", ordered.search.seeds, kGroupsHelp)->required();
  AddOrdering(order, ordered.request, "flow");
  AddSwitch(order, "--keep-first", ordered.request, &v1::PlaylistRequest::set_with_seeds,
            "The first track stays first");
  AddListOutput(order, ordered.output);
  AddFilter(order, ordered.search.filter);

  auto [path, way] = AddCommand(app, action,
                                {"path",
                                 "Write a playlist from one song to another",
                                 {"17 42 -k 15 -o journey.m3u8 --relative"}},
                                RunPath);
  path.add_option("FROM_AND_TO", way.search.seeds, kSeedHelp)->required()->expected(2);
  AddCount(path, "-k,--count", way.search.k, 2, 100,
           "How many tracks, with both ends (default: 12)");
  AddUnlike(path, way.search);
  AddListOutput(path, way.output);
  AddSearch(path, way.search);
}

void AddPlayers(CLI::App& app, Action& action) {
  auto [mpd, keeping] = AddCommand(app, action,
                                   {"mpd",
                                    "Keep MPD's queue filled with music like what is playing",
                                    {"~/Music", "~/Music --mood calm --variety 0.5",
                                     "--mpd nas:6600 /mnt/nas/music --once -k 30"}},
                                   RunMpd);
  mpd.add_option("MUSIC_DIR", keeping.music_folder, "MPD's music folder, as this machine sees it")
      ->required();
  mpd.add_option("--mpd", keeping.place, "HOST:PORT or a socket (default: MPD_HOST and MPD_PORT)");
  CLI::Option* once =
      mpd.add_flag("--once", keeping.once, "Queue one mix from the current song, and exit");
  mpd.add_option("-k,--count", keeping.count, "How many tracks that mix has")
      ->check(CLI::Range(1, kMaxNeighbours))
      ->needs(once);
  mpd.add_option("--ahead", keeping.ahead, "How many songs are to follow the current one")
      ->check(CLI::Range(1, 100))
      ->excludes(once);
  keeping.wishes.set_variety(0.2);
  AddVariety(mpd, keeping.wishes);
  AddSpacing(mpd, keeping.wishes);
  AddNumber(mpd, "--random-seed", keeping.wishes, &v1::PlaylistRequest::set_random_seed,
            uint64_t{1}, UINT64_MAX, "The same number gives the same choices");
  const auto search = std::make_shared<SearchOptions>();
  AddSearch(mpd, *search);
  mpd.parse_complete_callback([search, &query = *keeping.wishes.mutable_query()] {
    query.set_kind(search->kind);
    *query.mutable_filter() = search->filter;
  });

  auto [mix, serving] =
      AddCommand(app, action,
                 {"instant-mix",
                  "Answer Navidrome's AudioMuse-AI plugin",
                  {"http://localhost:4533 --plugin-token-file ~/.akin-plugin-token"}},
                 RunInstantMix);
  mix.add_option("URL", serving.server_url, "Navidrome's address, as `akin add` got it")
      ->required();
  mix.add_option("--listen", serving.listen, "HOST:PORT; port 0 takes a free one");
  mix.add_option("--plugin-token-file", serving.token_file,
                 "What the plugin must send, in place of AKIN_MIX_TOKEN");
  CLI::Option* certificate =
      mix.add_option("--tls-cert", serving.tls.certificate, "A certificate chain, in PEM");
  certificate->needs(
      mix.add_option("--tls-key", serving.tls.key, "Its private key")->needs(certificate));
  mix.add_flag("--plain-http", serving.allows_plain_http, "Listen beyond loopback without TLS");
}

}  // namespace

void AddQuestionCommands(CLI::App& app, Action& action) {
  for (const auto add : {AddQuestions, AddPlaylists, AddPlayers, AddUi, AddReports, AddExport})
    add(app, action);
}

}  // namespace akin
