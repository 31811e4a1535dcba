#pragma once

#include <sys/types.h>

#include <string>

#include "common/address.h"

namespace akin {

// Whom a program on loopback serves without a token: the user who runs it, root, and perhaps the
// members of a group. Immutable, so thread-safe.
class Owners {
 public:
  // `group` is a name, or empty. It tries a connection to `host`, and fails where the kernel does
  // not tell who made that, since everybody would be refused.
  static absl::StatusOr<Owners> Create(const std::string& host, const std::string& group = "");

  // OK if one of them holds the other end of a connection, on the terms of UserOfPeer. The message
  // of a failure is for a log.
  absl::Status Check(const Address& peer, const Address& local) const;

  // As in "serves only ...".
  const std::string& description() const { return description_; }
  const std::string& group() const { return group_; }

 private:
  Owners() = default;

  std::string description_;
  std::string group_;
  gid_t group_id_ = 0;
};

}  // namespace akin
