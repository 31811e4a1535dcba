// Every call and command, on libraries of each size.

#include <fcntl.h>
#include <httplib.h>

#include <malloc.h>
#include <atomic>
#include <csignal>
#include <thread>

#include "absl/strings/str_format.h"
#include "common/parallel.h"
#include "common/uri.h"
#include "tests/benchmarks/large_library.h"
#include "tests/benchmarks/questions.h"
#include "tests/benchmarks/true_neighbours.h"
#include "tests/benchmarks/web.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxTracksWithFiles = 100'000;
// Beyond it, a library has only the default model, and is only started and searched.
constexpr size_t kMaxTracksInFull = 2'000'000;
// The server saves no index of fewer.
constexpr size_t kLeastTracksSaved = 20'000;

class LibraryBench {
 public:
  LibraryBench(Bench& bench, const RealMusic& real, size_t size)
      : bench_(bench), real_(real), size_(size) {}

  void Run() {
    Prepare();
    MeasureStarts();
    Report("similar", MedianMilliseconds(2000, [&] { Ask(); }), "ms", "<= 1.5 ms");
    if (size_ <= kMaxTracksInFull) {
      MeasureFilters();
      // A large process is slow to start the CLI.
      malloc_trim(0);
      ReportMemory("after those searches");
      MeasureLoad();
      MeasureWeb(bench_, *server_, size_, music_);
      MeasureQuestions();
      ReportMemory("after all those");
      const auto mcrbm = Parsed<v1::SimilarRequest>("kind: DESCRIPTOR_MCRBM");
      Report("the first similar by mcrbm", Milliseconds([&] { Ask(mcrbm); }) / 1000, "s", "<= 1 s");
      Report("similar by mcrbm", MedianMilliseconds(101, [&] { Ask(mcrbm); }), "ms");
      MeasureWholeLibrary();
    }
    server_.reset();
    if (bench_.keep.empty()) fs::remove_all(kept_);
  }

 private:
  void Report(const std::string& work, double figure, const std::string& unit,
              const std::string& target = "", const std::string& against = "",
              std::optional<double> other = std::nullopt) {
    bench_.Report(absl::StrCat(size_, ": ", work), figure, unit, against, other,
                  size_ == 1'000'000 ? target : "");
  }

  // Of the server, without its decoders.
  double Mebibytes(const std::string& field) {
    const std::string status = ReadProc(server_->process().pid(), "status");
    return std::stod(status.substr(status.find(field) + field.size())) / 1024;
  }
  void ReportMemory(const std::string& when) {
    Report("resident memory " + when, Mebibytes("VmRSS:"), "MiB", "<= 350 MiB", "not mapped files",
           Mebibytes("RssAnon:"));
  }

  TrackId AnyId() const { return 1 + Random(++draws_).Below(size_); }

  std::vector<TrackId> Ask(v1::SimilarRequest request, TrackId seed) const {
    request.add_seeds()->set_track_id(seed);
    const v1::SimilarResponse response = Must(server_->api().Call(request));
    std::vector<TrackId> ids;
    for (const v1::Neighbour& found : response.neighbours()) ids.push_back(found.track().id());
    return ids;
  }
  void Ask(const v1::SimilarRequest& request = {}) const { Ask(request, AnyId()); }

  void Command(Arguments command) const {
    command.insert(command.begin(), {"--origin", "bench"});
    const Outcome outcome = server_->Cli(command);
    if (outcome.exit_status != 0) throw std::runtime_error(outcome.err);
  }

  // The measurements work on a copy of the library and its indexes.
  void Prepare() {
    const std::string original = kept_ + "/library.db";
    ModelFiles models = Must(WithShippedModels({}));
    std::erase_if(models, [&](const auto& file) {
      return size_ > kMaxTracksInFull && file.first != Role::kDefault;
    });
    if (fs::create_directory(kept_))
      WriteLargeLibrary(original, real_, models, size_, music_, size_ <= kMaxTracksWithFiles);
    size_t model_bytes = 0;
    for (const auto& [role, file] : models) model_bytes += file.size();
    Report("database, without the models", (fs::file_size(original) - model_bytes) / 1000.0 / size_,
           "kB a track", "<= 4 kB");
    if (size_ >= kLeastTracksSaved && !fs::exists(original + "-index")) {
      const double ms = Milliseconds([&] {
        server_.emplace(original);
        Report("ready, without a saved index", Milliseconds([&] { Ask(); }) / 1000, "s");
        server_->process().AwaitLine("the tags index is saved");
        for (const auto& [role, file] : models)
          server_->process().AwaitLine(absl::StrCat("the ", RoleName(role), " index is saved"));
      });
      Report("building every index", ms / 1000, "s");
      Report("peak memory meanwhile", Mebibytes("VmHWM:"), "MiB");
      server_->process().Stop(SIGTERM);
    }
    if (size_ > kMaxTracksInFull) return;
    fs::copy(original, database_ = folder_ / "library.db");
    if (size_ < kLeastTracksSaved) return;
    fs::copy(original + "-index", database_ + "-index");
    uintmax_t index_bytes = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(database_ + "-index"))
      index_bytes += file.file_size();
    Report("saved indexes", index_bytes / 1000.0 / size_, "kB a track");
  }

  void Start(const std::string& when, const std::string& target) {
    server_.reset();
    Report("ready, " + when, Milliseconds([&] {
                               server_.emplace(database_, Arguments{"--http", "127.0.0.1:0"});
                               Ask();
                             }) / 1000,
           "s", target);
  }

  void MeasureStarts() {
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(fs::path(database_).parent_path())) {
      const UniqueFd file(open(entry.path().c_str(), O_RDONLY | O_CLOEXEC));
      fsync(file.get());
      posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
    }
    Start("from a cold disk", "");
    // All that follows is with the files in the page cache.
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(fs::path(database_).parent_path())) {
      if (size_ <= kMaxTracksInFull && entry.is_regular_file())
        Execute({"dd", "bs=1M", "of=/dev/null", "if=" + entry.path().string()});
    }
    Start("on a restart", "<= 1 s");
    // The server checks the files' names meanwhile, and a question about them waits for that.
    if (size_ > kMaxTracksInFull) return Command({"list", "--under", music_ + "/none"});
    // Nearly as many as it may leave unsaved.
    for (size_t edited = 0; edited + 500 < size_ / 128; edited += 500) {
      v1::EditTagsRequest request;
      for (int i = 0; i < 500; ++i) request.add_edits()->set_track_id(AnyId());
      Must(server_->api().Call(request));
    }
    Start("after edits and a kill", "<= 1 s");
    Command({"list", "--under", music_ + "/none"});
  }

  void MeasureFilters() {
    const Blender blender(real_, Role::kDefault);
    Matrix descriptors;
    for (size_t id = 1; id <= size_; ++id) descriptors.AppendRow(blender.Blend(id));
    const RowIndex exact(real_.analyser->models().at(Role::kDefault).space, descriptors, SIZE_MAX);
    const auto artist = [](TrackId id) { return MadeUpTrack(id, "/")[kArtist].text; };
    const std::vector<std::tuple<std::string, std::string, Passes>> filters = {
        {"", "", PassesAll},
        {" among 50%", "year { max: 1984 }", [](TrackId id) { return id / 10 % 70 < 35; }},
        {" among 1%", "bpm { min: 99.95 max: 100.95 }",
         [](TrackId id) { return std::floor(*MadeUpTrack(id, "/")[kBpm].number) == 100; }},
        {" among 100 tracks", absl::StrFormat("artists: ['%s', '%s']", artist(50), artist(100)),
         [](TrackId id) { return id >= 50 && id < 150; }},
        {" in one predicted genre", "predicted_genres: 'jazz'",
         [&](TrackId id) {
           return real_.clips[blender.MainClipOf(id)].genre.SureGenre() == "jazz";
         }},
        {" in a folder of 50%", "uri_prefixes: '" + FileUri(music_ + "/1/") + "'",
         [](TrackId id) { return id / 50 % 2 == 1; }}};
    for (const auto& [name, criteria, passes] : filters) {
      const auto request = Parsed<v1::SimilarRequest>("filter { include { " + criteria + " } }");
      std::vector<bool> verdicts(size_ + 1);
      for (size_t id = 1; id <= size_; ++id) verdicts[id] = passes(id);
      if (!name.empty())
        Report("similar" + name, MedianMilliseconds(101, [&, request] { Ask(request); }), "ms",
               "<= 5 ms");
      Report("recall at 10" + name,
             RecallOf([&](TrackId seed) { return Ask(request, seed); },
                      exact.Among([&](TrackId id) { return verdicts[id]; }), size_),
             "", ">= 0.99");
    }
  }

  // Of queries one after another while `work` runs.
  std::vector<double> TimesDuring(const std::function<void()>& work) const {
    std::vector<double> times;
    std::jthread asker([&](const std::stop_token& stop) {
      do times.push_back(Milliseconds([&] { Ask(); }));
      while (!stop.stop_requested());
    });
    work();
    asker.request_stop();
    asker.join();
    return times;
  }

  void MeasureLoad() {
    constexpr size_t kClients = 32;
    constexpr size_t kQueriesEach = 100;
    const double ms = Milliseconds([&] {
      ThreadPool(kClients).ForEach(kClients, [&](size_t /*client*/) {
        for (size_t i = 0; i < kQueriesEach; ++i) Ask();
      });
    });
    Report("similar from 32 clients", 1000 * kClients * kQueriesEach / ms, "/s");
    Report("99th percentile during a scan",
           Quantile(TimesDuring([&] {
                      Command({"add", songs_});
                    }),
                    0.99),
           "ms");
  }

  void MeasureQuestions() {
    constexpr size_t kQuestionRounds = 11;
    std::vector<std::vector<Question>> rounds(kQuestionRounds);
    for (auto& round : rounds) round = QuestionsAbout(AnyId(), music_, songs_ + "/0.mp3");
    for (size_t q = 0; q < rounds[0].size(); ++q) {
      size_t round = 0;
      const double ms =
          MedianMilliseconds(kQuestionRounds - 1, [&] { rounds[round++][q].call(server_->api()); });
      std::optional<double> cli_ms;
      if (!rounds[0][q].command.empty())
        cli_ms = MedianMilliseconds(3, [&] { Command(rounds[--round][q].command); });
      Report(rounds[0][q].name, ms, "ms", rounds[0][q].target, "the CLI", cli_ms);
    }
  }

  void MeasureWholeLibrary() {
    const auto time = [&](const std::string& name, const Arguments& command,
                          const std::string& target = "") {
      Report(name, Milliseconds([&] { Command(command); }) / 1000, "s", target);
    };
    time("duplicates", {"duplicates"}, "<= 10 s");
    {
      const Process page({"akin", "--server", server_->api().address(), "ui", "--port", "0"});
      const std::string address = page.AwaitLine("the page is at ");
      httplib::Client browser(address.substr(0, address.size() - 1));
      browser.set_read_timeout(600);
      for (const char* load : {"the page's map", "the page's map again"}) {
        const double ms = Milliseconds([&] {
          const httplib::Result map = browser.Post("/page/map", "", "application/json");
          if (!map || map->status != 200) throw std::runtime_error("there is no map");
        });
        Report(load, ms / 1000, "s");
      }
    }
    time("export", {"export", "-o", folder_ / "tracks.csv"});
    time("check", {"check"});
    time("backup", {"backup", folder_ / "backup.db"});
    fs::remove(folder_ / "backup.db");
    if (size_ <= kMaxTracksWithFiles) time("an unchanged rescan", {"add", music_});
    const std::string moved = kept_ + "/moved";
    fs::rename(music_, moved);
    time("move", {"move", music_, moved});
    Report("the next similar", Milliseconds([&] { Ask(); }) / 1000, "s");
    const uintmax_t bytes = fs::file_size(database_);
    const Track track = MadeUpTrack(100, moved);
    const fs::path artist = PathOfUri(track.source.uri)->parent_path().parent_path();
    fs::create_directories(artist);
    time("removing 50", {"remove", artist});
    if (size_ <= kMaxTracksWithFiles) {
      time("removing half", {"remove", moved + "/1"});
      std::this_thread::sleep_for(std::chrono::seconds(15));
      Report("database 15 s later", 100.0 * fs::file_size(database_) / bytes, "%");
    }
    fs::rename(moved, music_);
  }

  Bench& bench_;
  const RealMusic& real_;
  const size_t size_;
  const std::string kept_ = bench_.KeptPath(absl::StrCat(size_));
  const std::string music_ = kept_ + "/music";
  const std::string songs_ = bench_.MakeFiles("short.mp3", bench_.file_count, 30, kMp3);
  const TempFolder folder_;
  std::string database_ = kept_ + "/library.db";
  std::optional<TestServer> server_;
  mutable std::atomic<uint64_t> draws_ = 0;
};

}  // namespace

void MeasureLibraries(Bench& bench) {
  const RealMusic real(bench);
  for (const size_t size : bench.library_sizes) LibraryBench(bench, real, size).Run();
}

}  // namespace akin
