#include "client/ui/send_file.h"

#include <unistd.h>

#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text.h"

namespace akin {
namespace {

constexpr uint64_t kSentPieceBytes = 256 << 10;

// The first byte and the one after the last. Nothing for any other header, such as one of several
// ranges, which then gets the whole file, as HTTP allows.
std::optional<std::pair<uint64_t, uint64_t>> AskedRange(absl::string_view header, uint64_t size) {
  if (!absl::ConsumePrefix(&header, "bytes=")) return std::nullopt;
  const std::pair<std::string, std::string> ends = absl::StrSplit(header, absl::MaxSplits('-', 1));
  uint64_t first = 0;
  uint64_t last = size - 1;
  if (ends.first.empty() && absl::SimpleAtoi(ends.second, &last))
    return std::pair(size - std::min(last, size), size);
  if (!absl::SimpleAtoi(ends.first, &first) ||
      (!ends.second.empty() && !absl::SimpleAtoi(ends.second, &last)))
    return std::nullopt;
  return std::pair(first, std::min(last, size - 1) + 1);
}

}  // namespace

std::string TypeOfFile(const std::filesystem::path& name) {
  static const std::map<std::string, std::string> kTypes = {
      {".aac", "audio/aac"},      {".css", "text/css"},
      {".flac", "audio/flac"},    {".html", "text/html; charset=utf-8"},
      {".jpeg", "image/jpeg"},    {".jpg", "image/jpeg"},
      {".js", "text/javascript"}, {".m4a", "audio/mp4"},
      {".mp3", "audio/mpeg"},     {".oga", "audio/ogg"},
      {".ogg", "audio/ogg"},      {".opus", "audio/ogg"},
      {".png", "image/png"},      {".svg", "image/svg+xml"},
      {".wav", "audio/wav"},      {".webp", "image/webp"}};
  const auto type = kTypes.find(FoldName(name.extension().string()));
  return type == kTypes.end() ? "application/octet-stream" : type->second;
}

absl::Status SendFile(HttpCall& call, const UniqueFd& file, const std::string& type) {
  const off_t size = lseek(file.get(), 0, SEEK_END);
  if (size <= 0) return NotFound("this file is empty");
  const auto range = AskedRange(call.Header("Range"), size);
  auto [offset, end] = range.value_or(std::pair<uint64_t, uint64_t>(0, size));
  call.AddHeader("Accept-Ranges", "bytes");
  if (offset >= end) {
    call.AddHeader("Content-Range", absl::StrCat("bytes */", size));
    call.Respond(416, type, "");
    return absl::OkStatus();
  }
  if (range)
    call.AddHeader("Content-Range", absl::StrCat("bytes ", offset, "-", end - 1, "/", size));
  for (bool goes_on = call.Begin(range ? 206 : 200, type, end - offset); goes_on && offset < end;) {
    const std::string piece =
        ReadAt(file.get(), static_cast<int64_t>(offset), std::min(end - offset, kSentPieceBytes))
            .value_or("");
    goes_on = !piece.empty() && call.Write(piece);
    offset += piece.size();
  }
  if (offset == end) call.End();
  return absl::OkStatus();
}

}  // namespace akin
