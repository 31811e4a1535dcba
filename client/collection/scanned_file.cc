#include "client/collection/scanned_file.h"

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cmath>

#include "common/attribute_fields.h"
#include "common/files.h"

namespace akin {
namespace {

constexpr size_t kHashedPieceBytes = 256 << 10;

void ToMessage(const Cut& cut, v1::Cut& message) {
  message.set_number(cut.number);
  message.mutable_range()->set_start_seconds(cut.range.start_seconds);
  if (std::isfinite(cut.range.end_seconds))
    message.mutable_range()->set_end_seconds(cut.range.end_seconds);
  SetEdits(cut.tags, *message.mutable_tags());
}

std::string EndOfStamp(const ScannedFile& file) {
  return file.sheet == nullptr ? "" : " " + file.sheet->digest;
}

}  // namespace

SheetNotes::SheetNotes(const Album& album) : is_faulty(!album.fault.ok()) {
  if (album.cuts.size() == 1) {
    SetEdits(album.cuts.front().tags, *header.mutable_sheet_tags());
  } else {
    for (const Cut& cut : album.cuts) ToMessage(cut, *header.add_cuts());
  }
  const std::string meaning =
      absl::StrCat(header.SerializeAsString(), album.fault.raw_code(), album.has_unreadable_text);
  digest = absl::StrCat(absl::Hex(XXH3_64bits(meaning.data(), meaning.size())));
  if (is_faulty) {
    complaint = absl::StrCat("akin: ", album.sheet.string(), ": ", album.fault.message(),
                             "; its audio is added without it");
  } else if (album.has_unreadable_text) {
    complaint = album.sheet.string() +
                ": its text is not UTF-8, and is left out; name its encoding with --cue-encoding, "
                "such as windows-1252";
  }
}

absl::StatusOr<FileState> StateOf(const ScannedFile& file) {
  struct stat about {};
  if (stat(file.path.c_str(), &about) != 0) return ErrnoStatus("cannot read");
  const bool is_closed = (about.st_mode & S_IROTH) == 0 && access(file.path.c_str(), R_OK) != 0;
  return FileState{about.st_size, absl::StrCat(about.st_size, " ", about.st_mtim.tv_sec, ".",
                                               about.st_mtim.tv_nsec, " ", about.st_ctim.tv_sec,
                                               ".", about.st_ctim.tv_nsec, EndOfStamp(file),
                                               is_closed ? " closed" : "")};
}

absl::string_view SizeAndTimeOf(absl::string_view stamp) {
  return stamp.substr(0, stamp.find(' ', stamp.find(' ') + 1));
}

absl::StatusOr<std::string> ContentOf(const ScannedFile& file) {
  AKIN_ASSIGN_OR_RETURN(const UniqueFd fd, OpenForReading(file.path));
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::vector<char> piece(kHashedPieceBytes);
  int64_t size = 0;
  while (const ssize_t count = read(fd.get(), piece.data(), piece.size())) {
    if (count < 0) return ErrnoStatus("cannot read");
    XXH3_128bits_update(state.get(), piece.data(), count);
    size += count;
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return absl::StrCat(size, " ", absl::Hex(hash.high64), absl::Hex(hash.low64, absl::kZeroPad16),
                      EndOfStamp(file));
}

bool MayBeOnlyTouched(const ScannedFile& file, const std::string& stamp) {
  // Both start with the size.
  return file.known_content.starts_with(stamp.substr(0, stamp.find(' ') + 1)) &&
         file.known_content.ends_with(EndOfStamp(file));
}

}  // namespace akin
