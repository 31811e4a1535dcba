#include "server/edge/front_desk.h"

#include <google/protobuf/descriptor.h>
#include <spdlog/spdlog.h>

#include "common/cause.h"
#include "common/text.h"
#include "server/edge/errand.h"

namespace akin {
namespace {

using std::chrono::seconds;

constexpr size_t kQueriesAtOnce = 64;
// Each takes up to three of the connections that PostgreSQL has for all servers.
constexpr size_t kSharedQueriesAtOnce = 8;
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
      upload_room_(library.home().scratch_folder, {}),
      queries_(library.home().catalogue->is_shared() ? kSharedQueriesAtOnce : kQueriesAtOnce,
               seconds(options.queue_seconds)),
      edits_(kEditsAtOnce, seconds(options.queue_seconds)),
      upkeep_(kUpkeepAtOnce, seconds(options.queue_seconds)),
      additions_(PoolOptions(options, kScanNiceness)),
      questions_(PoolOptions(options, 0)) {}

AnalysisPool& FrontDesk::PoolOf(Queue queue) {
  return queue == Queue::kAdditions ? additions_ : questions_;
}

Gate& FrontDesk::GateOf(Queue queue) {
  if (queue == Queue::kUpkeep) return upkeep_;
  return queue == Queue::kEdits ? edits_ : queries_;
}

absl::Status FrontDesk::Admit(const Call& call, const Caller& caller, Exchange& exchange) {
  AKIN_RETURN_IF_ERROR(caller.verdict);
  AKIN_RETURN_IF_ERROR(access_.Check(call.method->name(), call.right, caller.authorization));
  const auto run = [&](Transfers::Transfer* transfer) {
    Errand errand(*this, call, exchange, transfer);
    return call.run(errand);
  };
  if (!call.method->client_streaming() && !call.method->server_streaming()) return run(nullptr);
  Transfers::Transfer transfer(call.right == Right::kWrite, [&] { exchange.Cancel(); });
  return transfers_.Run(transfer, [&] { return run(&transfer); });
}

absl::Status FrontDesk::Answer(const Call& call, const Caller& caller, Exchange& exchange) {
  const auto started = std::chrono::steady_clock::now();
  absl::Status status = Admit(call, caller, exchange);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - started;
  metrics_.Record(call.method->name(), status, time);
  const bool is_own_fault =
      absl::IsInternal(status) || absl::IsDataLoss(status) || HasCause(status, Cause::kDiskFull);
  spdlog::log(is_own_fault ? spdlog::level::err : spdlog::level::info, "{} {} {:.1f} ms {}{}{}",
              call.method->name(), absl::StatusCodeToString(status.code()), 1000 * time.count(),
              caller.peer, status.ok() ? "" : " ", Printable(CleanText(status.message(), 300)));
  return status;
}

std::string FrontDesk::ReportMetrics() {
  Metrics::Levels levels{{{"additions", additions_.waiting_count()},
                          {"questions", questions_.waiting_count()},
                          {"queries", queries_.waiting_count()},
                          {"edits", edits_.waiting_count()},
                          {"upkeep", upkeep_.waiting_count()}},
                         transfers_.open_count(),
                         upload_room_.claimed_bytes()};
  const absl::Status status = library_.Run(NeverCancelled, [&](Library& view) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, view.Read());
    AKIN_ASSIGN_OR_RETURN(const CatalogueCounts counts, snapshot->Counts());
    levels.tracks = counts.present_tracks;
    levels.refused_files = counts.failed_sources;
    return absl::OkStatus();
  });
  if (!status.ok()) spdlog::error("cannot count the tracks: {}", Printable(status.message()));
  return metrics_.Report(levels);
}

}  // namespace akin
