#include <sched.h>
#include <sys/resource.h>

#include <csignal>

#include "tests/benchmarks/benchmarks.h"

namespace akin {
namespace {

constexpr int kRounds = 3;

// Of all the processes that have ended so far, and of theirs.
double ChildrensCpuMs() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return 1e3 * (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-3 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

// Of a running program and its children.
double CpuMsSoFar(const Process& process) {
  std::vector<pid_t> pids = process.Children();
  pids.push_back(process.pid());
  double ms = 0;
  for (const pid_t pid : pids) {
    clockid_t clock{};
    timespec time{};
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
      throw std::runtime_error("a process has no clock");
    ms += 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
  }
  return ms;
}

// For each file.
struct Cost {
  double cpu_ms;
  double start_cpu_ms;  // The part of that in which the server starts and makes an empty library.
  double wall_ms;       // Of `akin add`.
};

Cost AddWithAkin(const std::string& files, size_t count) {
  const TempFolder scratch;
  const double before = ChildrensCpuMs();
  TestServer server(scratch / "library.db");
  const double start_ms = CpuMsSoFar(server.process());
  Outcome outcome;
  const double wall_ms = Milliseconds([&] { outcome = server.Cli({"add", files}); });
  if (!Holds(outcome.err, absl::StrCat(", ", count, " tracks analysed")))
    throw std::runtime_error(outcome.err);
  server.process().Stop(SIGTERM);
  return {(ChildrensCpuMs() - before) / count, start_ms / count, wall_ms / count};
}

double AddWithMusly(const std::string& musly, const std::string& files, size_t count) {
  const TempFolder scratch;
  Execute({musly, "-c", scratch / "collection", "-n", "timbre"});
  const double before = ChildrensCpuMs();
  // More threads would only add the CPU time of their waiting.
  const Outcome outcome =
      Execute({"env", "OMP_NUM_THREADS=1", musly, "-c", scratch / "collection", "-a", files});
  if (outcome.exit_status != 0 || Holds(outcome.out, "FAILED"))
    throw std::runtime_error(outcome.out + outcome.err);
  return (ChildrensCpuMs() - before) / count;
}

void Compare(Bench& bench, const std::string& work, const std::string& files, size_t count,
             const std::string& target) {
  std::vector<double> ours;
  std::vector<double> ours_once_started;
  std::vector<double> theirs;
  for (int round = 0; round < kRounds; ++round) {
    const Cost cost = AddWithAkin(files, count);
    ours.push_back(cost.cpu_ms);
    ours_once_started.push_back(cost.cpu_ms - cost.start_cpu_ms);
    if (!bench.musly.empty()) theirs.push_back(AddWithMusly(bench.musly, files, count));
  }
  const auto musly_ms = theirs.empty() ? std::nullopt : std::optional(Quantile(theirs, 0.5));
  bench.Report("add " + work + ", CPU a file", Quantile(ours, 0.5), "ms", "Musly", musly_ms,
               target);
  bench.Report("  without the server's start", Quantile(ours_once_started, 0.5), "ms", "Musly",
               musly_ms);
}

// With the client, the server and its decoders all on the first `cores` cores.
double FilesPerSecond(const std::string& files, size_t count, int cores) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  cpu_set_t chosen = allowed;
  for (int cpu = CPU_SETSIZE - 1; CPU_COUNT(&chosen) > cores; --cpu) CPU_CLR(cpu, &chosen);
  sched_setaffinity(0, sizeof chosen, &chosen);
  const Cost cost = AddWithAkin(files, count);
  sched_setaffinity(0, sizeof allowed, &allowed);
  return 1000 / cost.wall_ms;
}

}  // namespace

void MeasureAdding(Bench& bench) {
  const size_t count = bench.file_count;
  const std::string short_mp3s = bench.MakeFiles("short.mp3", count, 30, kMp3);
  Compare(bench, "30 s MP3", short_mp3s, count, "<= 0.4");
  Compare(bench, "4 min MP3", bench.MakeFiles("long.mp3", count / 3, 240, kMp3), count / 3,
          "<= 0.5");
  Compare(bench, "4 min FLAC",
          bench.MakeFiles("long.flac", count / 3, 240,
                          {"-ar", "44100", "-ac", "2", "-sample_fmt", "s16"}),
          count / 3, "<= 0.6");
  for (const auto& [work, name, encoding] :
       std::vector<std::tuple<std::string, std::string, Arguments>>{
           {"AAC", "long.m4a", {"-ar", "44100", "-ac", "2", "-b:a", "256k", "-aac_coder", "fast"}},
           {"Opus", "long.opus", {"-ac", "2", "-b:a", "128k", "-compression_level", "0"}},
           {"24/96 FLAC", "fine.flac", {"-ar", "96000", "-ac", "2", "-sample_fmt", "s32"}}}) {
    Compare(bench, "4 min " + work, bench.MakeFiles(name, count / 3, 240, encoding), count / 3, "");
  }
  Compare(bench, "30 s 22 kHz mono WAV",
          bench.MakeFiles("short.wav", count, 30, {"-ar", "22050", "-ac", "1"}), count, "");
  std::array<std::vector<double>, 2> rates;
  for (int run = 0; run < 2 * kRounds; ++run)
    rates.at(run % 2).push_back(FilesPerSecond(short_mp3s, count, 1 + run % 2));
  bench.Report("add 30 s MP3 on two cores", Quantile(rates[1], 0.5), "files/s", "one core",
               Quantile(rates[0], 0.5), ">= 1.8");
}

}  // namespace akin
