#pragma once

#include <optional>

#include "common/status.h"

namespace google::protobuf {
class Message;
}

namespace akin {

// The messages of one call, as a protocol carries them. Reads and writes are for one thread; the
// rest is thread-safe.
class Exchange {
 public:
  virtual ~Exchange() = default;

  // The caller's next message, or false after the last, and also if the call was broken off.
  virtual absl::StatusOr<bool> Read(google::protobuf::Message& message) = 0;
  // The response, or the next of a stream. False if the caller is gone.
  virtual bool Write(const google::protobuf::Message& message) = 0;

  // The size of an upload's file, if the protocol has told it by the first read; otherwise 0.
  virtual int64_t stated_bytes() const { return 0; }
  // If the file has been lent in place of its bytes: see Hatch.
  virtual std::optional<absl::string_view> loan_ticket() const { return std::nullopt; }

  virtual bool IsCancelled() const = 0;
  // Makes a waiting read or write return.
  virtual void Cancel() = 0;
};

}  // namespace akin
