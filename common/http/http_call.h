#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "common/http/wire.h"

namespace akin {

// What the requests of one connection share.
struct HttpLink {
  Wire wire;
  std::string peer;
  bool is_owners;
  // For each step of a body or an answer.
  Wire::Clock::duration patience;
  // Read, but not yet parsed.
  std::string input = {};
};

// One HTTP/1.1 request and its answer, for one thread. Only Cancel and IsCancelled are for any.
class HttpCall {
 public:
  using Query = std::vector<std::pair<std::string, std::string>>;

  explicit HttpCall(HttpLink& link);
  ~HttpCall();

  // The first step. INVALID_ARGUMENT for what is not HTTP, or has more than 60 KiB before its body.
  absl::Status ReadHead(Wire::Clock::time_point deadline);

  const HttpLink& link() const { return link_; }
  std::string method() const;
  // Both are decoded.
  const std::string& path() const { return path_; }
  const Query& query() const { return query_; }
  // These are empty if the request lacks it.
  std::string Header(const char* name) const;
  std::string Parameter(absl::string_view name) const;

  // The size of the body, unless that comes in chunks.
  std::optional<uint64_t> stated_bytes() const { return stated_bytes_; }
  // The next bytes of the body; none after the last.
  absl::StatusOr<std::string> ReadPiece();
  // All the rest, after `start`. OUT_OF_RANGE beyond `max_bytes`. Large bodies share a budget, and
  // fail as overloaded when others hold that.
  absl::StatusOr<std::string> ReadBody(size_t max_bytes, std::string start = "");

  // For the answer, before it begins. The value holds no line break.
  void AddHeader(absl::string_view name, absl::string_view value);
  // A whole answer. Like the three below, it returns false if the caller is gone.
  bool Respond(int status, absl::string_view type, absl::string_view body);
  // An answer in pieces. One that is never ended breaks the connection, so the caller can tell.
  bool Begin(int status, absl::string_view type, std::optional<uint64_t> bytes = std::nullopt);
  bool Write(absl::string_view bytes);
  bool End();
  bool has_begun() const { return has_begun_; }

  bool IsCancelled() const { return link_.wire.HasHungUp(); }
  // Makes a waiting read or write return. An answer that has not begun can still be given.
  void Cancel() { has_begun_ ? link_.wire.Stop() : link_.wire.StopReading(); }

  // Whether another request may follow on its connection.
  bool LeavesLinkOpen() const { return has_ended_ && stays_open_; }

 private:
  struct Parser;

  // Gives the parser some input, and reads more if that was not enough.
  absl::Status Advance(Wire::Clock::time_point deadline);
  std::string HeadOfAnswer(int status, absl::string_view type, std::optional<uint64_t> bytes);
  bool Send(absl::string_view bytes) { return link_.wire.Write(bytes, link_.patience).ok(); }

  HttpLink& link_;
  const std::unique_ptr<Parser> parser_;
  std::string path_;
  Query query_;
  std::optional<uint64_t> stated_bytes_;
  bool awaits_go_ahead_ = false;

  std::string added_headers_;
  std::atomic<bool> has_begun_ = false;
  bool is_chunked_ = false;
  bool stays_open_ = false;
  bool has_ended_ = false;
};

}  // namespace akin
