#include "server/decoder/confinement.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "tests/support/expect.h"

namespace akin {
namespace {

// Whether `attempt` succeeds in a child process.
bool Succeeds(bool confined, const std::function<bool()>& attempt) {
  const pid_t child = fork();
  if (child == 0) _exit(confined && !Confine(99).ok() ? 2 : attempt() ? 1 : 0);
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) < 2);
  return WEXITSTATUS(status) == 1;
}

TEST(ConfinementTest, LeavesOnlyReadingWhatItWasGiven) {
  const TempFolder folder;
  const std::string path = folder.Write("library.db", "secret");
  const UniqueFd given(open(path.c_str(), O_RDWR));
  const pid_t parent = getpid();
  char byte = 0;
  struct stat about {};
  const std::map<std::string, std::function<bool()>> attempts = {
      {"open", [&] { return open(path.c_str(), O_RDONLY) >= 0; }},
      {"stat", [&] { return stat(path.c_str(), &about) == 0; }},
#ifndef AKIN_SANITIZED
      {"write", [&] { return write(given.get(), "x", 1) == 1; }},
#endif
      {"pwrite", [&] { return pwrite(given.get(), "x", 1, 0) == 1; }},
      {"truncate", [&] { return ftruncate(given.get(), 3) == 0; }},
      {"socket", [] { return socket(AF_UNIX, SOCK_STREAM, 0) >= 0; }},
      {"signal", [&] { return kill(parent, 0) == 0 || tgkill(parent, parent, 0) == 0; }},
      {"execute", [] { return execl("/bin/false", "false", nullptr) == 0; }},
      {"code", [] {
         return mmap(nullptr, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
       }}};
  for (const auto& [name, attempt] : attempts) {
    EXPECT_TRUE(Succeeds(false, attempt)) << name;
    EXPECT_FALSE(Succeeds(true, attempt)) << name;
  }
  EXPECT_TRUE(Succeeds(true, [&] { return pread(given.get(), &byte, 1, 0) == 1; }));
}

}  // namespace
}  // namespace akin
