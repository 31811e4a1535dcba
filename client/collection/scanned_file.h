#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "akin/v1/akin.pb.h"
#include "client/collection/albums.h"

namespace akin {

// What a cue sheet adds to the upload of a file.
struct SheetNotes {
  explicit SheetNotes(const Album& album);

  // With the cuts, or the tags of a file that is one track.
  v1::AddRequest::Header header;
  // A line for the user, if the sheet is not as it should be.
  std::string complaint;
  bool is_faulty = false;
  // Changes when any of that does.
  std::string digest;
};

// A file to add.
struct ScannedFile {
  std::filesystem::path path;
  // Null without a sheet.
  std::shared_ptr<const SheetNotes> sheet = nullptr;
  // In the library, and not missing.
  bool has_tracks = false;
  // That the library has of it, if only its stamp is known to have changed.
  std::string known_content = {};
};

struct FileState {
  int64_t size_bytes = 0;
  // Changes when the file or its cue sheet does, even if a tagger puts the time and size back, and
  // when this user comes to be allowed to read it.
  std::string stamp;
};
absl::StatusOr<FileState> StateOf(const ScannedFile& file);

// The part of a stamp that renaming the file does not change.
absl::string_view SizeAndTimeOf(absl::string_view stamp);

// Changes only with its bytes or its sheet's meaning. It reads the whole file.
absl::StatusOr<std::string> ContentOf(const ScannedFile& file);
// Whether that may be its `known_content`, as far as a stamp tells.
bool MayBeOnlyTouched(const ScannedFile& file, const std::string& stamp);

}  // namespace akin
