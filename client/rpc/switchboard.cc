#include "client/rpc/switchboard.h"

#include <algorithm>

namespace akin {
namespace {

// In proportion, so that little time goes into finding again that a server is silent.
constexpr int kShunnedTimesAsLong = 10;
constexpr auto kLeastShunnedTime = std::chrono::seconds(2);

}  // namespace

Switchboard::Switchboard(const std::vector<std::string>& addresses,
                         const std::shared_ptr<grpc::ChannelCredentials>& credentials,
                         std::chrono::milliseconds patience) {
  for (const std::string& address : addresses)
    servers_.push_back({std::make_unique<Line>(address, credentials, patience)});
}

void Switchboard::Call(const std::function<bool(Line&)>& call) {
  const absl::MutexLock lock(&mutex_);
  std::vector<Server*> untried;
  untried.reserve(servers_.size());
  for (Server& server : servers_) untried.push_back(&server);
  while (!untried.empty()) {
    const Clock::time_point started = Clock::now();
    const auto best = std::ranges::min_element(untried, {}, [&](const Server* server) {
      return std::pair(server->shunned_until > started, server->open_calls);
    });
    Server& server = **best;
    untried.erase(best);
    ++server.open_calls;
    mutex_.Unlock();
    const bool is_served = call(*server.line);
    mutex_.Lock();
    --server.open_calls;
    if (is_served) return;
    server.shunned_until =
        Clock::now() + kLeastShunnedTime + kShunnedTimesAsLong * (Clock::now() - started);
  }
}

}  // namespace akin
