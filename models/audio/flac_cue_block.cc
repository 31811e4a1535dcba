#include "models/audio/flac_cue_block.h"

#include "absl/strings/str_format.h"
#include "common/files.h"
#include "models/audio/big_endian.h"

namespace akin {
namespace {

// RFC 9639, sections 8.1 and 8.7.
constexpr size_t kBlockHeaderBytes = 4;
constexpr uint8_t kCueSheetBlock = 5;
constexpr uint8_t kLastBlockBit = 0x80;
constexpr size_t kSheetHeaderBytes = 396;
constexpr size_t kTrackBytes = 36;
constexpr size_t kIndexBytes = 12;
constexpr uint8_t kDataTrackBit = 0x80;
constexpr int kMaxMetadataBlocks = 1000;

std::string SheetOfBlock(absl::string_view block, int rate_hz) {
  std::string sheet = "FILE \"\" WAVE\n";
  for (size_t at = kSheetHeaderBytes; at + kTrackBytes <= block.size();) {
    const absl::string_view track = block.substr(at, kTrackBytes);
    at += kTrackBytes;
    for (auto left = static_cast<uint8_t>(track.back());
         left > 0 && at + kIndexBytes <= block.size(); --left, at += kIndexBytes) {
      if (block[at + 8] != 1 || (track[21] & kDataTrackBit) != 0) continue;
      const uint64_t frames =
          (BigEndian(track.substr(0, 8)) + BigEndian(block.substr(at, 8))) * 75 / rate_hz;
      absl::StrAppendFormat(&sheet, "TRACK %d AUDIO\nINDEX 01 %d:%d:%d\n",
                            static_cast<uint8_t>(track[8]), frames / 75 / 60, frames / 75 % 60,
                            frames % 75);
    }
  }
  return sheet;
}

}  // namespace

std::string ReadFlacCueBlock(int fd, int64_t offset, int rate_hz) {
  if (rate_hz <= 0 || ReadAt(fd, offset, 4).value_or("") != "fLaC") return "";
  offset += 4;
  for (int block = 0; block < kMaxMetadataBlocks; ++block) {
    const std::string header = ReadAt(fd, offset, kBlockHeaderBytes).value_or("");
    if (header.size() < kBlockHeaderBytes) break;
    offset += kBlockHeaderBytes;
    const size_t size = BigEndian(header.substr(1));
    if ((header[0] & (kLastBlockBit - 1)) == kCueSheetBlock)
      return SheetOfBlock(ReadAt(fd, offset, size).value_or(""), rate_hz);
    if ((header[0] & kLastBlockBit) != 0) break;
    offset += static_cast<int64_t>(size);
  }
  return "";
}

}  // namespace akin
