// The largest library of `--only library`, on a PostgreSQL with its default settings on this
// machine.

#include "tests/support/postgres.h"
#include "common/parallel.h"
#include "storage/arrival.h"
#include "storage/postgres/postgres_catalogue.h"
#include "tests/benchmarks/large_library.h"

namespace akin {
namespace {

double SimilarMs(const TestServer& server, size_t size) {
  Random random(1);
  return MedianMilliseconds(2000, [&] {
    v1::SimilarRequest request;
    request.add_seeds()->set_track_id(1 + random.Below(size));
    Must(server.api().Call(request));
  });
}

// All that Add asks of the catalogue for a new file.
void AddAnalysed(Catalogue& catalogue, const Analysis& analysis, TrackId number) {
  const Track made_up = MadeUpTrack(number, "/more");
  Arrival arrival{{made_up.source, "stamp", absl::StrCat(made_up.recording), ""}, {}, {}, "", true};
  NewTrack& track = arrival.tracks.emplace_back();
  track.recording = made_up.recording;
  track.own = made_up.own;
  track.analysis = analysis;
  const Source& source = arrival.source;
  const auto claim = Must(catalogue.Claim(source.audio_hash, NeverCancelled));
  Damage damage;
  const auto snapshot = Must(catalogue.Read(damage, NeverCancelled));
  Must(snapshot->TracksOf(source.name));
  Must(snapshot->UrisOfAudio(source.name.origin, source.audio_hash));
  Must(snapshot->TracksOfRecording(track.recording));
  Must(WouldTakeOver(*Must(catalogue.Read(damage, NeverCancelled)), arrival));
  Must(catalogue.Write([&](CatalogueWriter& writer) {
    AKIN_RETURN_IF_ERROR(writer.read().FindTwin(source.name, source.audio_hash).status());
    return PutSource(writer, arrival).status();
  }));
}

}  // namespace

void MeasurePostgres(Bench& bench) {
  const RealMusic real(bench);
  const size_t size = std::ranges::max(bench.library_sizes);
  const std::string folder = bench.KeptPath(absl::StrCat(size));
  const std::string file = folder + "/library.db";
  if (std::filesystem::create_directory(folder))
    WriteLargeLibrary(file, real, Must(WithShippedModels({})), size, folder + "/music", false);
  const auto named = [&](const std::string& work) {
    return absl::StrCat(size, " in PostgreSQL: ", work);
  };

  const TestPostgres postgres;
  const auto catalogue =
      Must(OpenPostgresCatalogue(postgres.Uri(), [] { return WithShippedModels({}); }));
  const double restore_ms = Milliseconds([&] {
    Must(catalogue->Become(file, 2,
                           [](const CatalogueReader& /*present*/) { return absl::OkStatus(); }));
  });
  bench.Report(named("filling it from a backup"), restore_ms / 1000, "s");
  postgres.Sql("VACUUM ANALYZE");
  postgres.Sql("CHECKPOINT");
  bench.Report(named("database"),
               std::stod(postgres.Sql("SELECT pg_database_size('postgres')")) / 1000 / size,
               "kB a track");

  std::optional<TestServer> server;
  const auto ready_seconds = [&](const std::string& database) {
    server.reset();
    return Milliseconds([&] {
             server.emplace(database, Arguments{"--cache", bench.folder / "cache"});
             server->Cli({"similar", "1"});
           }) /
           1000;
  };
  bench.Report(named("a new server is ready"), ready_seconds(postgres.Uri()), "s");
  // Its work in the background would disturb what follows.
  for (const auto& [role, model] : real.analyser->models()) {
    if (size >= 20'000)
      server->process().AwaitLine(absl::StrCat("the ", RoleName(role), " index is saved"));
  }
  bench.Report(named("ready, on a restart"), ready_seconds(postgres.Uri()), "s");
  const double similar_ms = SimilarMs(*server, size);
  ready_seconds(file);
  SimilarMs(*server, size);
  bench.Report(named("similar"), similar_ms, "ms", "SQLite", SimilarMs(*server, size), "1 ms more");
  server.reset();

  constexpr size_t kAdds = 3000;
  const double add_ms = Milliseconds([&] {
    ThreadPool(4).ForEach(kAdds, [&](size_t i) {
      AddAnalysed(*catalogue, real.clips[i % real.clips.size()], size + 1 + i);
    });
  });
  bench.Report(named("analysed tracks taken"), 1000 * kAdds / add_ms, "/s", "", {}, ">= 1000");
}

}  // namespace akin
