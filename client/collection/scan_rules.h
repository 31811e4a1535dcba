#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "client/rpc/client.h"

namespace akin {

// What this machine's scans remember from one to the next. The library keeps it.
class ScanRules {
 public:
  ScanRules() = default;
  static absl::StatusOr<ScanRules> Fetch(const Client& client);
  absl::Status Store(const Client& client) const;

  // A pattern is a shell's. An absolute one is of a whole path; any other is of its last parts, in
  // any case.
  const std::vector<std::string>& excluded() const { return excluded_; }
  // What a user typed, as a pattern: a path with a slash that exists stands for itself.
  static std::string PatternOf(const std::string& argument);
  // These tell whether anything changed.
  bool Exclude(const std::string& pattern);
  bool DropExclusion(const std::string& pattern);
  bool Excludes(const std::filesystem::path& path) const;

  // Of the sheets under a folder that are not Unicode. Empty for none.
  void SetCueEncoding(const std::filesystem::path& folder, const std::string& encoding);
  std::string CueEncodingOf(const std::filesystem::path& folder) const;

  // Adds the rules of `other`, with those that are about `from` made about `to`.
  void TakeOver(const ScanRules& other, const std::filesystem::path& from,
                const std::filesystem::path& to);

 private:
  std::vector<std::string> excluded_;
  // By URI prefix.
  std::map<std::string, std::string> cue_encodings_;
};

}  // namespace akin
