#include "common/hatch.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/tokens.h"

namespace akin {
namespace {

constexpr size_t kSecretBytes = 16;
// As many as there may be uploads.
constexpr size_t kMaxLenders = 256;
constexpr absl::Duration kSweepTime = absl::Seconds(1);

// A socket for which `join`, which is bind or connect, has succeeded. It does not block.
UniqueFd JoinHatch(absl::string_view name, int (*join)(int, const sockaddr*, socklen_t)) {
  // The prefix keeps a server from naming any other program's socket.
  const std::string path = absl::StrCat("akin-hatch-", name.substr(0, 2 * kSecretBytes));
  sockaddr_un address{AF_UNIX, {}};
  path.copy(&address.sun_path[1], path.size());
  UniqueFd end(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const socklen_t size = offsetof(sockaddr_un, sun_path) + 1 + path.size();
  return join(end.get(), reinterpret_cast<sockaddr*>(&address), size) == 0 ? std::move(end)
                                                                           : UniqueFd();
}

// A descriptor gives more than the bytes would, and one on a user's own file system can block.
bool LeadsToThisUser(const UniqueFd& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == geteuid();
}

}  // namespace

Hatch::Hatch() : name_(RandomHex(kSecretBytes)), listener_(JoinHatch(name_, bind)) {
  listen(listener_.get(), kMaxLenders);
  sweeper_ = std::thread([this] {
    while (!stop_.WaitForNotificationWithTimeout(kSweepTime)) {
      const absl::MutexLock lock(&mutex_);
      Collect();
    }
  });
}

Hatch::~Hatch() {
  stop_.Notify();
  sweeper_.join();
}

void Hatch::Collect() {
  for (size_t room = kMaxLenders - lenders_.size(); room > 0; --room) {
    UniqueFd socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (socket.get() < 0) break;
    if (LeadsToThisUser(socket)) lenders_.push_back({std::move(socket), std::nullopt});
  }
  lenders_.remove_if([](const Lender& lender) {
    pollfd hang_up{lender.socket.get(), 0, 0};
    return poll(&hang_up, 1, 0) > 0;
  });
  for (Lender& lender : lenders_) {
    if (!lender.parcel) lender.parcel = ReceiveParcel(lender.socket.get());
  }
}

absl::StatusOr<UniqueFd> Hatch::Claim(absl::string_view ticket) {
  const absl::MutexLock lock(&mutex_);
  Collect();
  const auto lender = std::ranges::find_if(
      lenders_, [&](const Lender& each) { return each.parcel && each.parcel->note == ticket; });
  struct stat status {};
  if (lender == lenders_.end() || fstat(lender->parcel->file.get(), &status) != 0 ||
      !S_ISREG(status.st_mode))
    return absl::AbortedError("no file has been lent under that ticket");
  UniqueFd file = std::move(lender->parcel->file);
  lenders_.erase(lender);
  return file;
}

std::optional<Loan> Loan::Offer(absl::string_view hatch_name, int fd) {
  Loan loan{JoinHatch(hatch_name, connect), RandomHex(kSecretBytes)};
  if (!LeadsToThisUser(loan.socket) || !SendParcel(loan.socket.get(), fd, loan.ticket))
    return std::nullopt;
  return loan;
}

}  // namespace akin
