#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "akin/v1/akin.pb.h"
#include "common/status.h"

namespace akin {

// Music that another machine has added, and that this one sees in a folder of its own.
struct SharedFolder {
  // Both are URIs of folders, and end in a slash.
  std::string here;
  std::string there;
  std::string origin;
};

// This user's shared folders, which are kept in a file of theirs.
class SharedFolders {
 public:
  // "akin/mounts" in the user's folder for settings; empty if there is none.
  static std::filesystem::path UsualFile();
  // None if there is no such file.
  static absl::StatusOr<SharedFolders> Read(const std::filesystem::path& file);
  absl::Status Write(const std::filesystem::path& file) const;

  const std::vector<SharedFolder>& all() const { return folders_; }
  // In place of one at the same folder here.
  void Put(SharedFolder folder);
  // Whether there was one.
  bool Drop(const std::string& here);

  // The innermost that holds a URI of this machine's, or is it. Null if none does.
  const SharedFolder* Holding(const std::string& uri) const;
  // The library's name for that URI, given this machine's origin.
  v1::Source SourceOf(const std::string& uri, const std::string& own_origin) const;

  // Lets the filters in a request reach the shared folders under their prefixes.
  void ToLibrary(google::protobuf::Message& request) const;
  // Gives the tracks in a response this machine's URIs. Their origins stay.
  void FromLibrary(google::protobuf::Message& response) const;

 private:
  std::vector<SharedFolder> folders_;
};

}  // namespace akin
