#include "models/audio/matroska_tags.h"

#include <bit>
#include <optional>

#include "common/files.h"
#include "models/audio/big_endian.h"

namespace akin {
namespace {

// RFC 9559, section 5.1.
enum ElementId : uint64_t {
  kSegment = 0x18538067,
  kTags = 0x1254C367,
  kTag = 0x7373,
  kTargets = 0x63C0,
  kTargetTypeValue = 0x68CA,
  kTagChapterUid = 0x63C4,
  kTagAttachmentUid = 0x63C6,
  kSimpleTag = 0x67C8,
  kTagName = 0x45A3,
  kTagString = 0x4487,
};
constexpr uint64_t kSongLevel = 30;
constexpr uint64_t kAlbumLevel = 50;
constexpr size_t kMaxElementHeaderBytes = 12;
constexpr size_t kMaxTagsBytes = 4 << 20;

struct ElementHeader {
  uint64_t id = 0;
  uint64_t body_bytes = 0;
  size_t own_bytes = 0;
};

std::optional<ElementHeader> HeaderAt(absl::string_view bytes) {
  const auto width_at = [&](size_t at) -> size_t {
    return 1 + std::countl_zero(static_cast<uint8_t>(at < bytes.size() ? bytes[at] : 0));
  };
  const size_t id_bytes = width_at(0);
  const size_t size_bytes = width_at(id_bytes);
  if (id_bytes > 4 || size_bytes > 8 || id_bytes + size_bytes > bytes.size()) return std::nullopt;
  return ElementHeader{
      BigEndian(bytes.substr(0, id_bytes)),
      BigEndian(bytes.substr(id_bytes, size_bytes)) ^ uint64_t{1} << 7 * size_bytes,
      id_bytes + size_bytes};
}

std::vector<absl::string_view> Children(absl::string_view body, ElementId id) {
  std::vector<absl::string_view> found;
  while (const std::optional<ElementHeader> header = HeaderAt(body)) {
    const absl::string_view child = body.substr(header->own_bytes, header->body_bytes);
    if (header->id == id) found.push_back(child);
    body.remove_prefix(header->own_bytes + child.size());
  }
  return found;
}

// Empty if there is none.
absl::string_view FirstChild(absl::string_view body, ElementId id) {
  const std::vector<absl::string_view> found = Children(body, id);
  return found.empty() ? "" : found.front();
}

// The bodies of the segment's Tags elements, one after another.
std::string FindTags(int fd, const IsCancelled& is_cancelled) {
  std::string bodies;
  for (int64_t at = 0; !is_cancelled();) {
    const std::optional<ElementHeader> header =
        HeaderAt(ReadAt(fd, at, kMaxElementHeaderBytes).value_or(""));
    if (!header) break;
    at += static_cast<int64_t>(header->own_bytes);
    if (header->id == kTags && bodies.size() + header->body_bytes <= kMaxTagsBytes)
      bodies += ReadAt(fd, at, header->body_bytes).value_or("");
    if (header->id != kSegment) at += static_cast<int64_t>(header->body_bytes);
  }
  return bodies;
}

}  // namespace

FileTags ReadMatroskaLevels(int fd, const IsCancelled& is_cancelled) {
  const std::string bodies = FindTags(fd, is_cancelled);
  std::map<uint64_t, std::map<std::string, std::vector<std::string>>> levels;
  for (const absl::string_view tag : Children(bodies, kTag)) {
    const absl::string_view targets = FirstChild(tag, kTargets);
    if (BigEndian(FirstChild(targets, kTagChapterUid)) != 0 ||
        BigEndian(FirstChild(targets, kTagAttachmentUid)) != 0) {
      continue;
    }
    const uint64_t level = BigEndian(FirstChild(targets, kTargetTypeValue));
    for (const absl::string_view simple : Children(tag, kSimpleTag)) {
      const absl::string_view text = FirstChild(simple, kTagString);
      levels[level == 0 ? kAlbumLevel : level][std::string(FirstChild(simple, kTagName))]
          .emplace_back(text.substr(0, text.find('\0')));
    }
  }
  FileTags tags;
  if (!levels[kSongLevel].contains("TITLE")) return tags;
  for (const auto& [name, values] : levels[kSongLevel]) tags.Add(name, values);
  auto& album = levels[kAlbumLevel];
  tags.Add("ALBUM", album["TITLE"]);
  tags.Add("ALBUMARTIST", album["ARTIST"]);
  tags.Add("DISCNUMBER", std::exchange(album["PART_NUMBER"], {}));
  for (const auto& [name, values] : album) tags.Add(name, values);
  return tags;
}

}  // namespace akin
