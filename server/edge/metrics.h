#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "common/status.h"

namespace akin {

// What docs/operating.md lists. Thread-safe.
class Metrics {
 public:
  // What is read when the metrics are asked for.
  struct Levels {
    std::map<std::string, size_t> queue_lengths;
    size_t open_transfers = 0;
    int64_t upload_bytes = 0;
    int64_t tracks = 0;
    int64_t refused_files = 0;
  };

  Metrics();
  ~Metrics();

  void Record(const std::string& call, const absl::Status& status,
              std::chrono::duration<double> time);
  // In Prometheus's text format.
  std::string Report(const Levels& levels);

 private:
  struct Families;
  const std::unique_ptr<Families> families_;
};

}  // namespace akin
