#pragma once

#include "common/hatch.h"
#include "server/edge/calls.h"
#include "server/edge/exchange.h"
#include "server/edge/metrics.h"
#include "server/edge/queues.h"
#include "server/edge/transfers.h"
#include "server/edge/upload_room.h"
#include "server/library/library.h"

namespace akin {

// What every call passes on its way to the library: the check of its token, a queue, and afterwards
// the log and the metrics. Thread-safe.
class FrontDesk {
 public:
  struct Caller {
    std::string peer;
    absl::string_view authorization;
    // A failure if no call over its connection may be answered.
    absl::Status verdict;
  };

  // `library` and `access` must outlive it.
  FrontDesk(const ServerOptions& options, const Library& library, const Access& access);

  // Runs the call if the caller may, and records the outcome.
  absl::Status Answer(const Call& call, const Caller& caller, Exchange& exchange);

  const Library& library() const { return library_; }
  int analysis_slots() const { return analysis_slots_; }
  Hatch& hatch() { return hatch_; }
  UploadRoom& upload_room() { return upload_room_; }
  // The queues of audio are pools, and the others gates.
  AnalysisPool& PoolOf(Queue queue);
  Gate& GateOf(Queue queue);

  std::string ReportMetrics();

 private:
  absl::Status Admit(const Call& call, const Caller& caller, Exchange& exchange);

  const Library& library_;
  const Access& access_;
  const int analysis_slots_;
  Metrics metrics_;
  Transfers transfers_;
  Hatch hatch_;
  UploadRoom upload_room_;
  Gate queries_;
  Gate edits_;
  Gate upkeep_;
  AnalysisPool additions_;
  AnalysisPool questions_;
};

}  // namespace akin
