#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "client/connection.h"
#include "tests/support/expect.h"

namespace akin {

using Arguments = std::vector<std::string>;

struct Outcome {
  int exit_status = 0;  // 128 + the signal, if one ended it.
  std::string out;
  std::string err;

  std::vector<std::string> Lines() const;
};

// A running program, killed with this object or with the test. akin's programs are those just
// built; others come from PATH.
class Process {
 public:
  explicit Process(Arguments command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  // Waits until standard error holds `text`, and gives the rest of that line.
  std::string AwaitLine(const std::string& text) const;
  Outcome Wait();
  Outcome Stop(int signal);

 private:
  TempFolder output_;
  pid_t pid_ = 0;
};

Outcome Execute(Arguments command);

// Runs ffmpeg, which must succeed, and returns the last argument: the output file.
std::string Ffmpeg(Arguments arguments);

// A real server on a free loopback port.
class TestServer {
 public:
  explicit TestServer(const std::string& database, Arguments options = {});

  const Connection& api() const { return connection_; }
  Process& process() { return process_; }

  // Runs `akin` against it.
  Outcome Cli(Arguments arguments) const;
  // The URI is "test:" and the file's path.
  v1::Track Add(const std::string& file, const std::string& artist = "",
                const std::string& genre = "") const;
  std::vector<v1::Track> List() const;

 private:
  Process process_;
  Connection connection_;
};

}  // namespace akin
