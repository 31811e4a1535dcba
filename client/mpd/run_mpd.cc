#include "client/mpd/run_mpd.h"

#include <csignal>
#include <thread>

#include "client/mpd/queue_keeper.h"
#include "common/files.h"
#include "common/text.h"

namespace akin {
namespace {

constexpr auto kRetryPause = std::chrono::seconds(2);

// One for each MPD, named without its password.
std::filesystem::path EveningFile(const std::string& place) {
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value == nullptr ? "" : value);
  };
  const std::string name = place.empty() ? setting("MPD_HOST") + ":" + setting("MPD_PORT") : place;
  std::string key = PercentEncoded(name.substr(name.rfind('@') + 1));
  std::ranges::replace(key, '/', '-');
  return OwnFolder("XDG_STATE_HOME", ".local/state") / ("mpd-" + key.substr(0, 200) + ".json");
}

// No waiting will mend these.
bool NeedsTheUser(const absl::Status& status) {
  return absl::IsPermissionDenied(status) || absl::IsUnauthenticated(status) ||
         absl::IsInvalidArgument(status);
}

class MpdDaemon {
 public:
  MpdDaemon(const Client& client, const MusicDirectory& directory, const MpdOptions& options)
      : options_(options), keeper_(client, directory, options.wishes, Evening::Load(file_)) {}

  absl::Status Run() {
    while (true) {
      absl::StatusOr<MpdPlayer> player = MpdPlayer::Connect(options_.place);
      absl::Status status = player.ok() ? Attend(*player) : player.status();
      if (NeedsTheUser(status)) return status;
      Tell(status);
      std::this_thread::sleep_for(kRetryPause);
    }
  }

 private:
  // For as long as the connection lasts.
  absl::Status Attend(MpdPlayer& player) {
    keeper_.Reconnect();
    Remark("connected to MPD");
    while (true) {
      absl::Status status = keeper_.Tend(player, options_.ahead);
      std::fflush(stdout);
      Save();
      if (player.is_broken() || NeedsTheUser(status)) return status;
      Tell(status);
      // Other failures last until something changes in MPD.
      const bool may_pass =
          !status.ok() && !absl::IsNotFound(status) && !absl::IsFailedPrecondition(status);
      AKIN_RETURN_IF_ERROR(
          player.AwaitChange(may_pass ? std::optional(kRetryPause) : std::nullopt));
    }
  }

  // Each trouble once, however long it lasts.
  void Tell(const absl::Status& status) {
    const absl::Status before = std::exchange(last_told_, status);
    if (!status.ok() && before != status && !(IsOutage(before) && IsOutage(status)))
      Remark(absl::StrCat("akin: ", status.message()));
  }

  void Save() {
    const std::string text = keeper_.evening().ToText();
    if (std::exchange(saved_, text) == text) return;
    absl::Status status = CreateFolders(file_.parent_path());
    status.Update(WriteFileAtomically(file_, text, kPrivateMode));
    if (!std::exchange(has_failed_to_save_, !status.ok()) && !status.ok())
      Remark(absl::StrCat("akin: a restart will forget what has played: ", status.message()));
  }

  const MpdOptions& options_;
  const std::filesystem::path file_ = EveningFile(options_.place);
  QueueKeeper keeper_;
  absl::Status last_told_;
  std::string saved_;
  bool has_failed_to_save_ = false;
};

}  // namespace

absl::Status RunMpd(const Client& client, const MpdOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  AKIN_ASSIGN_OR_RETURN(const auto directory, MusicDirectory::Create(client, options.music_folder));
  if (!options.once) return MpdDaemon(client, directory, options).Run();
  AKIN_ASSIGN_OR_RETURN(MpdPlayer player, MpdPlayer::Connect(options.place));
  return QueueKeeper(client, directory, options.wishes, {}).QueueMix(player, options.count);
}

}  // namespace akin
