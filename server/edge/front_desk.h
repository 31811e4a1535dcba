#pragma once

#include "server/edge/access.h"
#include "server/edge/metrics.h"
#include "server/edge/queues.h"
#include "server/edge/transfers.h"
#include "server/library/library.h"

namespace akin {

// What every call passes on its way to the library: the check of its token, a queue, and afterwards
// the log and the metrics. Thread-safe.
class FrontDesk {
 public:
  struct Caller {
    std::string call;
    std::string peer;
    absl::string_view authorization;
  };

  // `library` and `access` must outlive it.
  FrontDesk(const ServerOptions& options, const Library& library, const Access& access);

  // Runs `work` if the caller may, and records the outcome.
  absl::Status Admit(const Caller& caller, const std::function<absl::Status()>& work);

  const Library& library() const { return library_; }
  int analysis_slots() const { return analysis_slots_; }
  Transfers& transfers() { return transfers_; }
  Gate& queries() { return queries_; }
  Gate& edits() { return edits_; }
  // For calls that read or write the whole library.
  Gate& upkeep() { return upkeep_; }
  AnalysisPool& additions() { return additions_; }
  // For uploads that someone is waiting for.
  AnalysisPool& questions() { return questions_; }

  std::string ReportMetrics();

 private:
  const Library& library_;
  const Access& access_;
  const int analysis_slots_;
  Metrics metrics_;
  Transfers transfers_;
  Gate queries_;
  Gate edits_;
  Gate upkeep_;
  AnalysisPool additions_;
  AnalysisPool questions_;
};

}  // namespace akin
