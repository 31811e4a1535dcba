#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "common/files.h"
#include "common/owners.h"

namespace akin {

// Accepts connections for as long as it lives, and parts those of the owners from the others.
//
// That is decided once, with the socket in hand. A call knows only its peer's address, and by the
// time that it runs, its connection may be gone and the port be another user's.
class Door {
 public:
  // It takes over the socket, which does not block. Called on the door's own thread.
  // A failed verdict says, for a log, why the connection is not an owner's.
  using HandOver = std::function<void(int socket, const absl::Status& verdict)>;

  // `listener` is of ListenOn. `owners` must outlive the door; without any, everybody is one.
  Door(UniqueFd listener, const Owners* owners, HandOver hand_over);
  ~Door();

 private:
  void Serve() const;
  absl::Status CheckIsOwners(int socket) const;

  const UniqueFd listener_;
  const Owners* const owners_;
  const HandOver hand_over_;
  std::thread thread_;
};

}  // namespace akin
