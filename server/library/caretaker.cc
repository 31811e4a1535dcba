#include "server/library/caretaker.h"

#include <spdlog/spdlog.h>

namespace akin {
namespace {

constexpr absl::Duration kRoundTime = absl::Seconds(1);
constexpr int kRoundsUntilQuiet = 5;

}  // namespace

Caretaker::~Caretaker() {
  stop_.Notify();
  thread_.join();
}

void Caretaker::Run() const {
  // Dropping a reindex frees space and changes no track.
  std::pair<Revision, const Analyser*> seen;
  int64_t quiet_rounds = 0;
  const auto tend = [&](Library& library) -> absl::Status {
    AKIN_ASSIGN_OR_RETURN(auto snapshot, library.Read());
    const std::pair now(snapshot->LatestRevision().value_or(Revision()), library.next_analyser());
    snapshot.reset();
    quiet_rounds = std::exchange(seen, now) == now ? quiet_rounds + 1 : 0;
    return library.Tend(quiet_rounds == kRoundsUntilQuiet);
  };
  absl::Status told;
  do {
    const absl::Status status = library_.Run([this] { return stop_.HasBeenNotified(); }, tend);
    if (std::exchange(told, status) != status && !status.ok() && !absl::IsCancelled(status) &&
        !absl::IsUnavailable(status))
      spdlog::error("upkeep: {}", std::string(status.message()));
  } while (!stop_.WaitForNotificationWithTimeout(kRoundTime));
}

}  // namespace akin
