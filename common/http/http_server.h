#pragma once

#include <list>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "common/door.h"
#include "common/http/http_call.h"

namespace akin {

// Serves HTTP/1.1, with a thread for each connection. The process must ignore SIGPIPE.
//
// It stands on a parser, and not on a whole server's library, because it must hold each socket: to
// ask the kernel whose that is, to refuse a request before its body, and to notice a caller leave.
class HttpServer {
 public:
  struct Options {
    // For HttpLink::is_owners, as a Door takes them. They must outlive the server.
    const Owners* owners = nullptr;
    TlsFiles tls = {};
    std::chrono::seconds patience = std::chrono::seconds(60);
  };
  // Called on many threads at once.
  using Handler = std::function<void(HttpCall&)>;

  static absl::StatusOr<std::unique_ptr<HttpServer>> Open(Address address, const Options& options,
                                                          Handler handler);
  ~HttpServer() { Close(std::chrono::seconds(0)); }

  // With the port that was taken.
  const Address& address() const { return address_; }

  // Takes no further request, and cancels those that outlast `patience`.
  void Close(std::chrono::seconds patience);

 private:
  struct Visitor {
    // Null once it has left.
    HttpLink* link;
    // Unless a request of its is being answered.
    std::optional<Wire::Clock::time_point> idle_since = Wire::Clock::now();
    std::thread thread = {};
  };

  HttpServer(const Options& options, TlsContext tls, Handler handler)
      : patience_(options.patience), tls_(std::move(tls)), handler_(std::move(handler)) {}

  void Admit(int socket, bool is_owners);
  bool MakeRoom() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Attend(Visitor& visitor, HttpLink& link);
  // False if the server is closing.
  bool SetIdle(Visitor& visitor, bool is_idle);
  bool AreAllGone() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::chrono::seconds patience_;
  const TlsContext tls_;
  const Handler handler_;
  Address address_;

  absl::Mutex mutex_;
  std::list<Visitor> visitors_ ABSL_GUARDED_BY(mutex_);
  bool is_closing_ ABSL_GUARDED_BY(mutex_) = false;

  std::unique_ptr<Door> door_;
};

}  // namespace akin
