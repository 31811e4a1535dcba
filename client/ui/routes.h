#pragma once

#include "client/rpc/client.h"
#include "client/ui/library_map.h"
#include "client/ui/music_folders.h"
#include "common/http/http_call.h"

namespace akin {

// The page's files, its questions to the library, and the audio. The page can change nothing.
// Thread-safe.
class Routes {
 public:
  // Both must outlive it.
  Routes(const Client& client, const MusicFolders& music) : client_(client), music_(music) {}

  // It has answered unless it fails.
  absl::Status Answer(HttpCall& call);

 private:
  absl::Status AnswerGet(HttpCall& call) const;
  absl::Status AnswerPost(HttpCall& call);
  absl::StatusOr<v1::Track> TrackWithId(absl::string_view id) const;
  absl::StatusOr<std::string> Timeline(absl::string_view id) const;
  absl::StatusOr<std::string> ClassifyDropped(HttpCall& call) const;

  const Client& client_;
  const MusicFolders& music_;
  LibraryMap map_;
};

}  // namespace akin
