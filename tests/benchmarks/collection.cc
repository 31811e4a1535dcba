// What a listener does with a whole collection: mixes of every kind, searches, a rescan and a move.

#include <google/protobuf/text_format.h>

#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/large_library.h"

namespace akin {
namespace {

template <typename Request>
std::function<void(const Connection&)> CallOf(const std::string& text) {
  Request request;
  if (!google::protobuf::TextFormat::ParseFromString(text, &request))
    throw std::invalid_argument(text);
  return [request](const Connection& server) { Must(server.Call(request)); };
}

struct Question {
  std::string name;
  Arguments command;
  std::function<void(const Connection&)> call;
};

std::vector<Question> Questions() {
  const std::string song = "seeds { track_id: 77 }";
  const std::string album = "seeds { group { criteria { albums: 'Album 7' } } }";
  const std::string artist = "seeds { group { criteria { artists: 'Artist 7' } } }";
  const std::string genre = " { group { criteria { genres: 'Genre 7' } } }";
  const auto mix = [](const std::string& query, const std::string& rest = "") {
    return CallOf<v1::PlaylistRequest>(absl::StrCat("query { ", query, " } ", rest));
  };
  return {
      {"similar, by tempo and key",
       {"similar", "77", "--bpm", "100-130", "--in-key", "Am", "--compatible-keys"},
       CallOf<v1::SimilarRequest>(song + "filter { include { bpm { min: 100 max: 130 } keys: 'Am' "
                                         "} compatible_keys: true }")},
      {"mix from a song", {"playlist", "77"}, mix(song)},
      {"mix with variety", {"playlist", "77", "--variety", "1"}, mix(song, "variety: 1")},
      {"mix of 1,000", {"playlist", "77", "-k", "1000"}, mix(song + "k: 1000")},
      {"mix that flows by tempo and key",
       {"playlist", "77", "--by-tempo", "--by-key"},
       mix(song, "order: FLOW by_tempo: true by_key: true")},
      {"mix from an album", {"playlist", "album:Album 7"}, mix(album)},
      {"mix from an artist", {"playlist", "artist:Artist 7"}, mix(artist)},
      {"mix that avoids a twentieth", {}, mix(song + "avoid" + genre)},
      {"mix from a twentieth", {}, mix("seeds" + genre)},
      {"ordering 50",
       {"order", "artist:Artist 7"},
       mix(artist, "only_seeds: true order: FLOW artist_spacing: 0")},
      {"albums like one",
       {"similar", "album:Album 7", "--by", "album"},
       CallOf<v1::SimilarGroupsRequest>("query { " + album + " }")},
      {"artists like one",
       {"similar", "artist:Artist 7", "--by", "artist"},
       CallOf<v1::SimilarGroupsRequest>("query { " + artist + " } by: ARTIST")},
      {"search by words",
       {"list", "song 777 album"},
       CallOf<v1::ListTracksRequest>("text: 'song 777 album'")}};
}

}  // namespace

void MeasureCollection(Bench& bench) {
  constexpr int kRuns = 5;
  const auto analyser = Must(Analyser::Create(Must(WithShippedModels({}))));
  const std::vector<Analysis> real = AnalyseAll(*analyser, bench.clips);
  for (const size_t size : {1000, 100'000}) {
    const TempFolder folder;
    WriteLargeLibrary(folder / "library.db", *analyser, real, size, folder / "old");
    const TestServer server(folder / "library.db");
    const auto run = [&](Arguments command) {
      command.insert(command.begin(), {"--origin", "bench"});
      const Outcome outcome = server.Cli(command);
      if (outcome.exit_status != 0) throw std::runtime_error(outcome.err);
    };
    const auto named = [&](const std::string& work) { return absl::StrCat(size, ": ", work); };
    for (const Question& question : Questions()) {
      std::optional<double> cli_ms;
      if (!question.command.empty())
        cli_ms = MedianMilliseconds(kRuns, [&] { run(question.command); });
      bench.Report(named(question.name),
                   MedianMilliseconds(kRuns, [&] { question.call(server.api()); }), "ms", "the CLI",
                   cli_ms);
    }
    bench.Report(named("rescan"),
                 MedianMilliseconds(3,
                                    [&] {
                                      run({"add", folder / "old"});
                                    }),
                 "ms");
    std::filesystem::rename(folder / "old", folder / "new");
    bench.Report(named("move"), Milliseconds([&] {
                   run({"move", folder / "old", folder / "new"});
                 }),
                 "ms");
  }
}

}  // namespace akin
