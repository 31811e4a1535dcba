#include "common/http/http_call.h"

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/cause.h"
#include "common/uri.h"

namespace akin {
namespace {

namespace http = boost::beast::http;

constexpr size_t kMaxHeadBytes = 60 << 10;
constexpr size_t kReadBytes = 64 << 10;
// Of the bodies that are being read whole, and are larger than one read.
constexpr int64_t kBodyBudgetBytes = 256 << 20;

std::string FormDecoded(absl::string_view text) {
  return PercentDecoded(absl::StrReplaceAll(text, {{"+", " "}}));
}

}  // namespace

struct HttpCall::Parser : http::request_parser<http::buffer_body> {};

HttpCall::HttpCall(HttpLink& link) : link_(link), parser_(std::make_unique<Parser>()) {
  parser_->header_limit(kMaxHeadBytes);
  parser_->body_limit(UINT64_MAX);
}

HttpCall::~HttpCall() = default;

absl::Status HttpCall::Advance(Wire::Clock::time_point deadline) {
  std::string& input = link_.input;
  boost::system::error_code error = http::error::need_more;
  if (!input.empty()) input.erase(0, parser_->put(boost::asio::buffer(input), error));
  if (!error || error == http::error::need_buffer) return absl::OkStatus();
  // The parser limits the head, but not the line before a chunk.
  if (error != http::error::need_more || input.size() > kMaxHeadBytes)
    return InvalidArgument("the request is not valid HTTP: ", error.message());
  std::array<char, kReadBytes> bytes;
  AKIN_ASSIGN_OR_RETURN(const size_t count, link_.wire.Read(bytes, deadline));
  input.append(bytes.data(), count);
  return absl::OkStatus();
}

absl::Status HttpCall::ReadHead(Wire::Clock::time_point deadline) {
  while (!parser_->is_header_done()) AKIN_RETURN_IF_ERROR(Advance(deadline));
  if (!Header("Content-Encoding").empty() ||
      (!Header("Transfer-Encoding").empty() && !parser_->chunked())) {
    return InvalidArgument("a request's body must not be compressed");
  }
  const std::string target(parser_->get().target());
  const std::pair<std::string, std::string> parts = absl::StrSplit(target, absl::MaxSplits('?', 1));
  path_ = PercentDecoded(parts.first);
  for (const absl::string_view entry : absl::StrSplit(parts.second, '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(entry, absl::MaxSplits('=', 1));
    query_.emplace_back(FormDecoded(pair.first), FormDecoded(pair.second));
  }
  if (!parser_->chunked()) stated_bytes_ = parser_->content_length().value_or(0);
  awaits_go_ahead_ = absl::EqualsIgnoreCase(Header("Expect"), "100-continue");
  return absl::OkStatus();
}

std::string HttpCall::method() const { return std::string(parser_->get().method_string()); }

std::string HttpCall::Header(const char* name) const { return std::string(parser_->get()[name]); }

std::string HttpCall::Parameter(absl::string_view name) const {
  const auto entry = std::ranges::find(query_, name, &Query::value_type::first);
  return entry == query_.end() ? "" : entry->second;
}

absl::StatusOr<std::string> HttpCall::ReadPiece() {
  if (parser_->is_done()) return "";
  if (std::exchange(awaits_go_ahead_, false)) Send("HTTP/1.1 100 Continue\r\n\r\n");
  std::string piece(std::min<uint64_t>(stated_bytes_.value_or(kReadBytes), kReadBytes), '\0');
  http::buffer_body::value_type& room = parser_->get().body();
  room.data = piece.data();
  room.size = piece.size();
  const auto deadline = Wire::Clock::now() + link_.patience;
  while (room.size == piece.size() && !parser_->is_done()) AKIN_RETURN_IF_ERROR(Advance(deadline));
  piece.resize(piece.size() - room.size);
  return piece;
}

absl::StatusOr<std::string> HttpCall::ReadBody(size_t max_bytes, std::string start) {
  static std::atomic<int64_t> held_by_all = 0;
  int64_t held = 0;
  const absl::Cleanup release = [&held] { held_by_all -= held; };
  while (std::max<uint64_t>(start.size(), stated_bytes_.value_or(0)) <= max_bytes) {
    AKIN_ASSIGN_OR_RETURN(const std::string piece, ReadPiece());
    if (piece.empty()) return start;
    start += piece;
    if (start.size() <= kReadBytes) continue;
    held += std::ssize(piece);
    if ((held_by_all += std::ssize(piece)) > kBodyBudgetBytes) return Overloaded();
  }
  return absl::OutOfRangeError(
      absl::StrCat("the request is larger than the limit of ", max_bytes >> 20, " MiB"));
}

void HttpCall::AddHeader(absl::string_view name, absl::string_view value) {
  absl::StrAppend(&added_headers_, name, ": ", value, "\r\n");
}

std::string HttpCall::HeadOfAnswer(int status, absl::string_view type,
                                   std::optional<uint64_t> bytes) {
  has_begun_ = true;
  const bool is_modern = parser_->is_header_done() && parser_->get().version() >= 11;
  is_chunked_ = !bytes && is_modern;
  // The unread rest of a body would pass for the next request.
  stays_open_ = is_modern && parser_->is_done() && parser_->keep_alive() && !path_.empty();
  if (bytes) AddHeader("Content-Length", absl::StrCat(*bytes));
  if (is_chunked_) AddHeader("Transfer-Encoding", "chunked");
  if (!stays_open_) AddHeader("Connection", "close");
  return absl::StrCat("HTTP/1.1 ", status, " ",
                      std::string(http::obsolete_reason(http::int_to_status(status))),
                      "\r\nContent-Type: ", type, "\r\nX-Content-Type-Options: nosniff\r\n",
                      added_headers_, "\r\n");
}

bool HttpCall::Respond(int status, absl::string_view type, absl::string_view body) {
  return has_ended_ = Send(
             absl::StrCat(HeadOfAnswer(status, type, body.size()), method() == "HEAD" ? "" : body));
}

bool HttpCall::Begin(int status, absl::string_view type, std::optional<uint64_t> bytes) {
  return Send(HeadOfAnswer(status, type, bytes));
}

bool HttpCall::Write(absl::string_view bytes) {
  if (!is_chunked_ || bytes.empty()) return Send(bytes);
  return Send(absl::StrCat(absl::Hex(bytes.size()), "\r\n", bytes, "\r\n"));
}

bool HttpCall::End() { return has_ended_ = Send(is_chunked_ ? "0\r\n\r\n" : ""); }

}  // namespace akin
