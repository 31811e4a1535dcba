#include "common/http/http_server.h"

#include "common/http/json_api.h"
#include "common/sockets.h"

namespace akin {
namespace {

constexpr size_t kMaxConnections = 512;
// Longer than clients' pools keep a connection, so that it is they who close it.
constexpr auto kIdleTime = std::chrono::minutes(5);
constexpr auto kLingerTime = std::chrono::seconds(5);

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Open(Address address,
                                                             const Options& options,
                                                             Handler handler) {
  AKIN_ASSIGN_OR_RETURN(TlsContext tls, LoadTls(options.tls));
  absl::StatusOr<UniqueFd> listener = ListenOn(address);
  if (!listener.ok()) {
    return FailedPrecondition("cannot listen on ", address.ToString(),
                              "; is another program running there?");
  }
  std::unique_ptr<HttpServer> server(new HttpServer(options, std::move(tls), std::move(handler)));
  server->address_ = std::move(address);
  server->door_ =
      std::make_unique<Door>(*std::move(listener), options.owners,
                             [&self = *server](int socket, const absl::Status& verdict) {
                               self.Admit(socket, verdict.ok());
                             });
  return server;
}

// The connection that has been idle for longest gives way.
bool HttpServer::MakeRoom() {
  visitors_.remove_if([](Visitor& visitor) {
    if (visitor.link == nullptr) visitor.thread.join();
    return visitor.link == nullptr;
  });
  if (visitors_.size() < kMaxConnections) return true;
  Visitor& idlest = *std::ranges::min_element(visitors_, {}, [](const Visitor& visitor) {
    return visitor.idle_since.value_or(Wire::Clock::time_point::max());
  });
  if (!idlest.idle_since) return false;
  idlest.link->wire.Stop();
  idlest.idle_since.reset();
  return true;
}

void HttpServer::Admit(int socket, bool is_owners) {
  const std::string peer = PeerAddressOf(socket).value_or(Address()).ToString();
  std::unique_ptr<HttpLink> link(new HttpLink{{socket, tls_}, peer, is_owners, patience_});
  const absl::MutexLock lock(&mutex_);
  if (!MakeRoom()) return;
  Visitor& visitor = visitors_.emplace_back(Visitor{link.get()});
  visitor.thread = std::thread([this, &visitor, link = std::move(link)] {
    Attend(visitor, *link);
    const absl::MutexLock last(&mutex_);
    visitor.link = nullptr;
  });
}

bool HttpServer::SetIdle(Visitor& visitor, bool is_idle) {
  const absl::MutexLock lock(&mutex_);
  visitor.idle_since = is_idle ? std::optional(Wire::Clock::now()) : std::nullopt;
  return !is_closing_;
}

void HttpServer::Attend(Visitor& visitor, HttpLink& link) {
  for (bool stays_open = true; stays_open;) {
    HttpCall call(link);
    const absl::Status head = call.ReadHead(Wire::Clock::now() + kIdleTime);
    if (absl::IsCancelled(head) || !SetIdle(visitor, false)) return;
    head.ok() ? handler_(call) : RespondWithError(call, head);
    if (!SetIdle(visitor, true)) return;
    stays_open = call.LeavesLinkOpen();
  }
  link.wire.Linger(Wire::Clock::now() + kLingerTime);
}

bool HttpServer::AreAllGone() const {
  return std::ranges::all_of(visitors_, [](const Visitor& each) { return each.link == nullptr; });
}

void HttpServer::Close(std::chrono::seconds patience) {
  door_.reset();
  const absl::MutexLock lock(&mutex_);
  is_closing_ = true;
  for (const bool spares_busy : {true, false}) {
    for (const Visitor& visitor : visitors_) {
      if (visitor.link != nullptr && (visitor.idle_since || !spares_busy))
        visitor.link->wire.Stop();
    }
    mutex_.AwaitWithTimeout(absl::Condition(this, &HttpServer::AreAllGone),
                            spares_busy ? absl::FromChrono(patience) : absl::InfiniteDuration());
  }
  MakeRoom();
}

}  // namespace akin
