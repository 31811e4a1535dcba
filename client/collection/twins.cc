#include "client/collection/twins.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/text.h"
#include "common/uri.h"

namespace akin {
namespace {

// On one machine, fewer are just a copied album.
constexpr int64_t kFilesOfCollection = 40;

std::string ShellWord(const std::string& text) {
  return "'" + absl::StrReplaceAll(text, {{"'", "'\\''"}}) + "'";
}

}  // namespace

bool TwinCollections::Note(const v1::Source& added, const v1::Source& twin) {
  std::filesystem::path to = DisplayName(added.uri());
  std::filesystem::path from = DisplayName(twin.uri());
  if (!PathOfUri(twin.uri()) || from.filename() != to.filename()) return false;
  while (from.has_relative_path() && to.has_relative_path() && from.filename() == to.filename()) {
    from = from.parent_path();
    to = to.parent_path();
  }
  return ++counts_[{twin.origin() == added.origin() ? "" : twin.origin(), from, to}] ==
             kFilesOfCollection &&
         !std::exchange(has_seen_collection_, true);
}

std::string TwinCollections::Advice() const {
  const auto weight = [](const auto& entry) {
    return entry.first.from_origin.empty() && entry.second < kFilesOfCollection ? 0 : entry.second;
  };
  const auto largest = std::ranges::max_element(counts_, {}, weight);
  if (largest == counts_.end() || weight(*largest) == 0) return "";
  const auto& [origin, from, to] = largest->first;
  const bool keeps_paths = from == to;
  return absl::StrCat("The library also has ", largest->second, " of these files",
                      keeps_paths ? "" : " under " + from,
                      origin.empty() ? "" : " from \"" + origin + "\"",
                      ", so they were added as copies. If the music has moved, keep its ids and "
                      "edits with: akin move",
                      origin.empty() ? "" : " --from-origin " + ShellWord(origin),
                      keeps_paths ? "" : absl::StrCat(" ", ShellWord(from), " ", ShellWord(to)));
}

}  // namespace akin
