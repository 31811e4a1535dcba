#pragma once

#include <array>
#include <optional>

#include "server/edge/front_desk.h"
#include "server/library/listening.h"

namespace akin {

// The steps from which the table of calls is built, for one call that has been let in.
class Errand {
 public:
  using Message = google::protobuf::Message;
  // Only audio may be lent instead of sent.
  enum class File { kAudio, kNameless, kNamed };

  // `transfer` is null unless the call streams. All must outlive it.
  Errand(FrontDesk& desk, const Call& call, Exchange& exchange, Transfers::Transfer* transfer)
      : desk_(desk), call_(call), exchange_(exchange), transfer_(transfer) {}

  absl::Status ReadRequest(Message& request);
  // Reads a whole upload. Its bytes stay for as long as the errand.
  absl::Status Receive(Message& header, int64_t max_bytes, File file);
  std::string received_path() const { return upload_->spool().path(); }

  // These wait in the call's queue, and then run `operation` as Library::Run does. Analyse is for
  // the two queues of audio, and hands on what was received.
  absl::Status Perform(const std::function<absl::Status(Library&)>& operation);
  absl::Status Analyse(const std::function<absl::Status(Library&, const Upload&)>& operation);
  // Why the operation's answer is not whole; empty if it is.
  const std::string& damage() const { return damage_; }

  // Adds what only the edge knows: the damage, if it has a field of that name.
  absl::Status Respond(Message& response);
  // One message of a stream.
  absl::Status Send(const Message& message);

 private:
  struct LentFile {
    UniqueFd fd;
    // Changes with the contents.
    std::array<int64_t, 3> version;
  };

  // Gives the size.
  absl::StatusOr<int64_t> Borrow(absl::string_view ticket);
  absl::StatusOr<bool> ReadPiece(Message& piece);
  absl::Status Run(const IsCancelled& is_cancelled,
                   const std::function<absl::Status(Library&)>& operation);

  FrontDesk& desk_;
  const Call& call_;
  Exchange& exchange_;
  Transfers::Transfer* const transfer_;
  std::optional<UploadRoom::Share> upload_;
  // Its spool then stays empty.
  std::optional<LentFile> lent_;
  std::string damage_;
};

}  // namespace akin
