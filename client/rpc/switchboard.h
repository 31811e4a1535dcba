#pragma once

#include "absl/synchronization/mutex.h"
#include "client/rpc/line.h"

namespace akin {

// Spreads calls over servers that share one library. Thread-safe.
class Switchboard {
 public:
  Switchboard(const std::vector<std::string>& addresses,
              const std::shared_ptr<grpc::ChannelCredentials>& credentials,
              std::chrono::milliseconds patience);

  // Gives `call` the least busy line, and then each other one for as long as it returns false,
  // which says that the server could not serve it. Such a server comes last for a while.
  void Call(const std::function<bool(Line&)>& call);

 private:
  using Clock = std::chrono::steady_clock;

  struct Server {
    std::unique_ptr<Line> line;
    int open_calls = 0;
    Clock::time_point shunned_until = {};
  };

  absl::Mutex mutex_;
  std::vector<Server> servers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace akin
