#include "server/edge/front_desk.h"

#include <spdlog/spdlog.h>

#include "common/cause.h"
#include "common/text.h"

namespace akin {
namespace {

using std::chrono::seconds;

constexpr size_t kQueriesAtOnce = 64;
constexpr size_t kEditsAtOnce = 4;
constexpr size_t kUpkeepAtOnce = 2;
constexpr int kScanNiceness = 10;

AnalysisPool::Options PoolOptions(const ServerOptions& options, int niceness) {
  return {static_cast<size_t>(options.analysis_slots), niceness, seconds(options.queue_seconds),
          seconds(options.decoder_seconds)};
}

}  // namespace

FrontDesk::FrontDesk(const ServerOptions& options, const Library& library, const Access& access)
    : library_(library),
      access_(access),
      analysis_slots_(options.analysis_slots),
      transfers_(seconds(options.idle_seconds)),
      queries_(kQueriesAtOnce, seconds(options.queue_seconds)),
      edits_(kEditsAtOnce, seconds(options.queue_seconds)),
      upkeep_(kUpkeepAtOnce, seconds(options.queue_seconds)),
      additions_(PoolOptions(options, kScanNiceness)),
      questions_(PoolOptions(options, 0)) {}

absl::Status FrontDesk::Admit(const Caller& caller, const std::function<absl::Status()>& work) {
  const auto started = std::chrono::steady_clock::now();
  absl::Status status = access_.Check(caller.call, caller.authorization);
  if (status.ok()) status = work();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - started;
  metrics_.Record(caller.call, status, time);
  const bool is_own_fault =
      absl::IsInternal(status) || absl::IsDataLoss(status) || HasCause(status, Cause::kDiskFull);
  spdlog::log(is_own_fault ? spdlog::level::err : spdlog::level::info, "{} {} {:.1f} ms {}{}{}",
              caller.call, absl::StatusCodeToString(status.code()), 1000 * time.count(),
              caller.peer, status.ok() ? "" : " ", Printable(CleanText(status.message(), 300)));
  return status;
}

std::string FrontDesk::ReportMetrics() {
  Metrics::Levels levels{{{"additions", additions_.waiting_count()},
                          {"questions", questions_.waiting_count()},
                          {"queries", queries_.waiting_count()},
                          {"edits", edits_.waiting_count()},
                          {"upkeep", upkeep_.waiting_count()}},
                         transfers_.open_count()};
  const absl::Status status = library_.Run(NeverCancelled, [&](Library& view) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, view.Read());
    AKIN_ASSIGN_OR_RETURN(const CatalogueCounts counts, snapshot->Counts());
    levels.tracks = counts.tracks;
    levels.refused_files = counts.failed_sources;
    return absl::OkStatus();
  });
  if (!status.ok()) spdlog::error("cannot count the tracks: {}", Printable(status.message()));
  return metrics_.Report(levels);
}

}  // namespace akin
