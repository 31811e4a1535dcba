#include "server/decoder/decoder.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "server/decoder/session.h"

namespace akin {
namespace {

constexpr timeval kPollTime{0, 100'000};
// Loading FFmpeg's libraries from a cold disk may take a while.
constexpr auto kStartPatience = std::chrono::seconds(60);

// It gets no environment, which may hold tokens, and no descriptor but its socket. In a process
// group of its own, it outlives the Ctrl-C after which the server finishes its calls.
absl::StatusOr<pid_t> Spawn(int socket) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, kDecoderSocket);
  posix_spawn_file_actions_addclosefrom_np(&actions, kDecoderSocket + 1);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::string program = InstallPrefix() / "libexec/akin/akin-decoder";
  char* const arguments[] = {program.data(), nullptr};
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, program.c_str(), &actions, &attributes, arguments, &arguments[1]);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return pid;
  return DecoderFailure(absl::ErrnoToStatus(error, "cannot be started from " + program).message());
}

}  // namespace

absl::Status Decoder::Start() {
  if (pid_ != 0 && waitpid(pid_, nullptr, WNOHANG) == 0) return absl::OkStatus();
  pid_ = 0;
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return ErrnoStatus("no socket for a decoder");
  socket_ = UniqueFd(ends[0]);
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket_.get(), SOL_SOCKET, option, &kPollTime, sizeof kPollTime);
  }
  AKIN_ASSIGN_OR_RETURN(pid_, Spawn(UniqueFd(ends[1]).get()));
  absl::Status status = DecoderSession(socket_.get(), kStartPatience, NeverCancelled).AwaitReady();
  if (!status.ok()) Stop();
  return status;
}

void Decoder::Stop() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(std::exchange(pid_, 0), nullptr, 0);
}

absl::Status Decoder::Decode(int fd, const Listener& listener, const IsCancelled& is_cancelled) {
  AKIN_RETURN_IF_ERROR(Start());
  DecoderSession session(socket_.get(), patience_, is_cancelled);
  absl::Status status = session.Run(fd, listener);
  if (!session.has_ended()) Stop();
  return status;
}

}  // namespace akin
