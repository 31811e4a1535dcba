#include "client/collection/scan_rules.h"

#include <fnmatch.h>

#include "absl/strings/str_replace.h"
#include "common/files.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

std::string Literally(const std::string& path) {
  return absl::StrReplaceAll(path, {{"\\", "\\\\"}, {"[", "\\["}, {"*", "\\*"}, {"?", "\\?"}});
}

bool FitsPattern(const std::string& pattern, const std::string& path) {
  if (pattern.starts_with('/'))
    return fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
  size_t slash = path.size();
  for (ptrdiff_t parts = std::ranges::count(pattern, '/'); parts >= 0; --parts) {
    if (slash == 0 || slash == std::string::npos) return false;
    slash = path.rfind('/', slash - 1);
  }
  const char* end = path.c_str() + slash + 1;
  // Brackets are common in the names of albums.
  return end == pattern || fnmatch(pattern.c_str(), end, FNM_PATHNAME | FNM_CASEFOLD) == 0;
}

}  // namespace

absl::StatusOr<ScanRules> ScanRules::Fetch(const Client& client) {
  v1::GetScanRulesRequest request;
  request.set_origin(client.origin);
  AKIN_ASSIGN_OR_RETURN(const v1::ScanRules stored, client.server.Call(request));
  ScanRules rules;
  for (const std::string& pattern : stored.excluded())
    rules.excluded_.push_back(PercentDecoded(pattern));
  rules.cue_encodings_.insert(stored.cue_encodings().begin(), stored.cue_encodings().end());
  return rules;
}

absl::Status ScanRules::Store(const Client& client) const {
  v1::ScanRules stored;
  stored.set_origin(client.origin);
  for (const std::string& pattern : excluded_) stored.add_excluded(PercentEncoded(pattern));
  stored.mutable_cue_encodings()->insert(cue_encodings_.begin(), cue_encodings_.end());
  return client.server.Call(stored).status();
}

std::string ScanRules::PatternOf(const std::string& argument) {
  std::error_code error;
  const bool is_path = argument.find('/') != std::string::npos && fs::exists(argument, error);
  std::string pattern = is_path                      ? Literally(RealPath(argument))
                        : argument.starts_with("./") ? Literally(RealPath(".")) + argument.substr(1)
                                                     : argument;
  while (pattern.size() > 1 && pattern.ends_with('/')) pattern.pop_back();
  return pattern;
}

bool ScanRules::Exclude(const std::string& pattern) {
  if (std::ranges::count(excluded_, pattern) > 0) return false;
  excluded_.push_back(pattern);
  return true;
}

bool ScanRules::DropExclusion(const std::string& pattern) {
  return std::erase(excluded_, pattern) > 0;
}

bool ScanRules::Excludes(const fs::path& path) const {
  return std::ranges::any_of(
      excluded_, [&](const std::string& pattern) { return FitsPattern(pattern, path); });
}

void ScanRules::SetCueEncoding(const fs::path& folder, const std::string& encoding) {
  cue_encodings_[FileUri(folder / "")] = encoding;
}

std::string ScanRules::CueEncodingOf(const fs::path& folder) const {
  const std::string uri = FileUri(folder / "");
  std::string encoding;
  // An inner folder sorts after those that hold it.
  for (const auto& [prefix, name] : cue_encodings_) {
    if (uri.starts_with(prefix)) encoding = name;
  }
  return encoding;
}

void ScanRules::TakeOver(const ScanRules& other, const fs::path& from, const fs::path& to) {
  const auto moved = [](const std::string& text, const std::string& old_start,
                        const std::string& new_start) {
    return text.starts_with(old_start) ? new_start + text.substr(old_start.size()) : text;
  };
  for (const std::string& pattern : other.excluded_)
    Exclude(moved(pattern, Literally(from / ""), Literally(to / "")));
  for (const auto& [prefix, name] : other.cue_encodings_)
    cue_encodings_.emplace(moved(prefix, FileUri(from / ""), FileUri(to / "")), name);
}

}  // namespace akin
