#pragma once

#include "absl/synchronization/mutex.h"
#include "client/rpc/connection.h"

namespace akin {

// The page's map, which is laid out again only when the library has changed. Thread-safe.
class LibraryMap {
 public:
  // As JSON. Of a very large library, it shows a sample.
  absl::StatusOr<std::string> Get(const Connection& server);

 private:
  absl::Mutex mutex_;
  std::string revision_ ABSL_GUARDED_BY(mutex_);
  std::string json_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace akin
