#include "tests/support/programs.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "absl/strings/str_split.h"

namespace akin {
namespace {

Arguments Prefixed(Arguments prefix, Arguments rest) {
  std::ranges::move(rest, std::back_inserter(prefix));
  return prefix;
}

Connection Connect(ConnectionOptions options, const std::string& address) {
  options.address = address;
  return Must(Connection::Create(options));
}

}  // namespace

void Await(const std::function<bool()>& holds) {
  while (!holds()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

std::string ReadProc(pid_t pid, const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(absl::StrCat("/proc/", pid, "/", name)).rdbuf();
  return text.str();
}

int64_t Process::Status(const std::string& field) const {
  std::vector<pid_t> family = Children();
  family.push_back(pid_);
  int64_t sum = 0;
  for (const pid_t pid : family) {
    const std::string status = ReadProc(pid, "status");
    const size_t at = status.find(field + ":");
    if (at != std::string::npos) sum += std::stoll(status.substr(at + field.size() + 1));
  }
  return sum;
}

std::vector<pid_t> Process::Children() const {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    if (pid > 0 && Holds(ReadProc(pid, "status"), absl::StrCat("\nPPid:\t", pid_, "\n")))
      children.push_back(pid);
  }
  return children;
}

std::vector<std::string> Outcome::Lines() const {
  return absl::StrSplit(out, '\n', absl::SkipEmpty());
}

Process::Process(Arguments command) {
  if (command.front().starts_with("akin")) command.front().insert(0, AKIN_BUILD "/bin/");
  std::vector<char*> argv;
  for (std::string& argument : command) argv.push_back(argument.data());
  argv.push_back(nullptr);
  const std::string out = output_.Write("out", "");
  const std::string err = output_.Write("err", "");
  pid_ = fork();
  if (pid_ < 0) Must(ErrnoStatus("fork"));
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(out.c_str(), O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  dup2(open(err.c_str(), O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  execvp(argv.front(), argv.data());
  _exit(127);
}

Process::~Process() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::string Process::AwaitLine(const std::string& text) const {
  while (true) {
    siginfo_t ended{};
    waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT);
    const std::string err = Contents(output_ / "err");
    const size_t start = err.find(text);
    if (const size_t end = err.find('\n', start); end != std::string::npos) {
      return err.substr(start + text.size(), end - start - text.size());
    }
    if (ended.si_pid != 0) throw std::runtime_error("the program ended early: " + err);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

Outcome Process::Wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          Contents(output_ / "out"), Contents(output_ / "err")};
}

Outcome Process::Stop(int signal) {
  kill(pid_, signal);
  return Wait();
}

Outcome Execute(Arguments command) { return Process(std::move(command)).Wait(); }

std::string Ffmpeg(Arguments arguments) {
  std::string output = arguments.back();
  const Outcome outcome = Execute(Prefixed({"ffmpeg", "-v", "error", "-y"}, std::move(arguments)));
  if (outcome.exit_status != 0) throw std::runtime_error("ffmpeg failed: " + outcome.err);
  return output;
}

TestServer::TestServer(const std::string& database, Arguments options, ConnectionOptions client)
    : process_(Prefixed({"akin-server", "--db", database, "--listen", "127.0.0.1:0"},
                        std::move(options))),
      connection_(Connect(std::move(client), process_.AwaitLine("listening on "))) {}

Outcome TestServer::Cli(Arguments arguments) const {
  return Execute(Prefixed({"akin", "--server", connection_.address()}, std::move(arguments)));
}

v1::Track TestServer::Add(const std::string& file, const std::string& artist,
                          const std::string& genre) const {
  v1::AddRequest::Header header;
  header.mutable_source()->set_uri("test:" + file);
  if (!artist.empty()) header.mutable_tags()->set_artist(artist);
  if (!genre.empty()) header.mutable_tags()->set_genre(genre);
  return Must(connection_.Upload(header, file)).tracks(0);
}

std::vector<v1::Track> TestServer::List() const {
  std::vector<v1::Track> tracks;
  Must(connection_.ForEachPage(v1::ListTracksRequest(), [&](const v1::ListTracksResponse& page) {
    tracks.insert(tracks.end(), page.tracks().begin(), page.tracks().end());
    return absl::OkStatus();
  }));
  return tracks;
}

}  // namespace akin
