#pragma once

#include <thread>

#include "absl/synchronization/notification.h"
#include "server/library/library.h"

namespace akin {

// A thread that loads a library's indexes, and keeps them current and saved. Once the writes pause,
// it also gives free space back, and prepares the indexes that nobody has used yet.
class Caretaker {
 public:
  explicit Caretaker(Library library) : library_(std::move(library)), thread_([this] { Run(); }) {}
  ~Caretaker();

 private:
  void Run() const;

  const Library library_;
  absl::Notification stop_;
  std::thread thread_;
};

}  // namespace akin
