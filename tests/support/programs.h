#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "client/rpc/connection.h"
#include "tests/support/expect.h"

namespace akin {

using Arguments = std::vector<std::string>;

// For commands that start them in turn.
inline constexpr char kClient[] = AKIN_BUILD "/bin/akin";
inline constexpr char kServer[] = AKIN_BUILD "/bin/akin-server";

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
  // Of standard error, so far.
  std::string Log() const { return Contents(output_ / "err"); }
  // A figure of /proc/PID/status, such as "VmRSS", summed over the program and its children.
  int64_t Status(const std::string& field) const;
  std::vector<pid_t> Children() const;
  Outcome Wait();
  Outcome Stop(int signal);

 private:
  TempFolder output_;
  pid_t pid_ = 0;
};

Outcome Execute(Arguments command);

// Runs ffmpeg, which must succeed, and returns the last argument: the output file.
std::string Ffmpeg(Arguments arguments);

// Polls until `holds` does. The test's own time limit ends a wait in vain.
void Await(const std::function<bool()>& holds);

// The contents of a file in /proc, which has no size.
std::string ReadProc(pid_t pid, const std::string& name);

// A real server on a free loopback port.
class TestServer {
 public:
  // `client` says how api() connects, except for the address.
  explicit TestServer(const std::string& database, Arguments options = {},
                      ConnectionOptions client = {});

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
