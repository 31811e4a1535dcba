#include "server/edge/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include "common/cause.h"

namespace akin {
namespace {

const char* CauseOf(const absl::Status& status) {
  if (HasCause(status, Cause::kOverloaded)) return "overload";
  if (HasCause(status, Cause::kDecoder)) return "decoder";
  if (HasCause(status, Cause::kStalled)) return "stalled";
  switch (status.code()) {
    case absl::StatusCode::kCancelled:
    case absl::StatusCode::kDeadlineExceeded:
      return "cancelled";
    case absl::StatusCode::kUnauthenticated:
    case absl::StatusCode::kPermissionDenied:
      return "access";
    case absl::StatusCode::kResourceExhausted:
      return "disk_full";
    case absl::StatusCode::kDataLoss:
      return "damage";
    case absl::StatusCode::kNotFound:
      return "not_found";
    case absl::StatusCode::kAborted:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kOutOfRange:
      return "bad_input";
    default:
      return "internal";
  }
}

}  // namespace

struct Metrics::Families {
  prometheus::Family<prometheus::Gauge>& Level(const char* name, const char* help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& requests = prometheus::BuildCounter()
                                                          .Name("akin_requests_total")
                                                          .Help("Finished calls")
                                                          .Register(registry);
  prometheus::Family<prometheus::Counter>& failures = prometheus::BuildCounter()
                                                          .Name("akin_failures_total")
                                                          .Help("Failed calls")
                                                          .Register(registry);
  prometheus::Family<prometheus::Histogram>& seconds = prometheus::BuildHistogram()
                                                           .Name("akin_request_seconds")
                                                           .Help("Time of a call")
                                                           .Register(registry);
  prometheus::Family<prometheus::Gauge>& queues =
      Level("akin_queue_length", "Calls that wait their turn");
  prometheus::Family<prometheus::Gauge>& transfers =
      Level("akin_open_transfers", "Open uploads and downloads");
  prometheus::Family<prometheus::Gauge>& uploads =
      Level("akin_upload_bytes", "Memory and disk that open uploads have claimed");
  prometheus::Family<prometheus::Gauge>& tracks = Level("akin_tracks", "Tracks in the library");
  prometheus::Family<prometheus::Gauge>& refused =
      Level("akin_refused_files", "Files that were refused and have not changed");
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}
Metrics::~Metrics() = default;

void Metrics::Record(const std::string& call, const absl::Status& status,
                     std::chrono::duration<double> time) {
  static const prometheus::Histogram::BucketBoundaries kBounds = {0.001, 0.003, 0.01, 0.03, 0.1,
                                                                  0.3,   1,     3,    10,   30};
  families_->requests.Add({{"call", call}, {"code", absl::StatusCodeToString(status.code())}})
      .Increment();
  families_->seconds.Add({{"call", call}}, kBounds).Observe(time.count());
  if (!status.ok()) families_->failures.Add({{"cause", CauseOf(status)}}).Increment();
}

std::string Metrics::Report(const Levels& levels) {
  for (const auto& [queue, length] : levels.queue_lengths)
    families_->queues.Add({{"queue", queue}}).Set(length);
  families_->transfers.Add({}).Set(levels.open_transfers);
  families_->uploads.Add({}).Set(levels.upload_bytes);
  families_->tracks.Add({}).Set(levels.tracks);
  families_->refused.Add({}).Set(levels.refused_files);
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

}  // namespace akin
