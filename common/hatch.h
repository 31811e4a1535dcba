#pragma once

#include <list>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"
#include "common/sockets.h"

namespace akin {

// Where a program of the same user and machine lends the server an open file, which spares both the
// copies of an upload. It is an abstract Unix socket with a random name. The loan carries a secret
// ticket, by which a call then claims it. Thread-safe.
class Hatch {
 public:
  // Where it may have no Unix socket, nobody can lend anything.
  Hatch();
  ~Hatch();

  const std::string& name() const { return name_; }

  // A regular file, once. ABORTED if there is no such loan.
  absl::StatusOr<UniqueFd> Claim(absl::string_view ticket);

 private:
  struct Lender {
    UniqueFd socket;
    // Its note is the ticket.
    std::optional<Parcel> parcel;
  };

  // Takes in what has come, and lets go of what its lender has withdrawn.
  void Collect() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string name_;
  const UniqueFd listener_;
  absl::Mutex mutex_;
  std::list<Lender> lenders_ ABSL_GUARDED_BY(mutex_);
  absl::Notification stop_;
  // A file that stayed open would keep its disk from being unmounted.
  std::thread sweeper_;
};

// The offer stands for as long as this lives.
struct Loan {
  // Nothing if there is no such hatch of this user.
  static std::optional<Loan> Offer(absl::string_view hatch_name, int fd);

  UniqueFd socket;
  std::string ticket;
};

}  // namespace akin
