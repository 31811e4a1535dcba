#pragma once

#include "models/audio/decode.h"
#include "server/ingest/ingest.h"
#include "server/queries/queries.h"
#include "server/upkeep/upkeep.h"
#include "tests/support/frozen.h"

namespace akin {

// The server's logic without its edge or a decoder process. A new library gets tiny models.
class InProcess {
 public:
  explicit InProcess(const std::string& database)
      : library_(Must(Library::Open(
            database, std::filesystem::exists(database) ? "" : FrozenPath("models-1")))) {}

  // What the last call's answer would say of damage.
  const std::string& damage() const { return damage_; }

  // `is_cancelled` is asked before each read and write, so a test can step in there.
  template <typename Response>
  absl::StatusOr<Response> Run(const std::function<absl::StatusOr<Response>(Library&)>& operation,
                               const IsCancelled& is_cancelled = NeverCancelled) {
    Response response;
    AKIN_RETURN_IF_ERROR(library_.Run(is_cancelled, [&](Library& view) -> absl::Status {
      AKIN_ASSIGN_OR_RETURN(response, operation(view));
      damage_ = view.damage();
      return absl::OkStatus();
    }));
    return response;
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Call(absl::StatusOr<Response> (*operation)(Library&, const Request&),
                                const std::type_identity_t<Request>& request = {},
                                const IsCancelled& is_cancelled = NeverCancelled) {
    return Run<Response>([&](Library& view) { return operation(view, request); }, is_cancelled);
  }

  absl::StatusOr<v1::AddResponse> Add(const v1::AddRequest::Header& header,
                                      const std::string& file) {
    const UniqueFd audio = Must(OpenForReading(file));
    const Upload upload = [&](const Listener& listener) {
      return DecodeAudio(audio.get(), listener);
    };
    return Run<v1::AddResponse>([&](Library& view) { return akin::Add(view, header, upload); });
  }

  v1::Track Add(const std::string& uri, const std::string& file) {
    v1::AddRequest::Header header;
    header.mutable_source()->set_uri(uri);
    return Must(Add(header, file)).tracks(0);
  }

 private:
  Library library_;
  std::string damage_;
};

inline v1::SimilarRequest SimilarTo(int64_t id, int k = 0) {
  v1::SimilarRequest request;
  request.add_seeds()->set_track_id(id);
  request.set_k(k);
  return request;
}

}  // namespace akin
