#pragma once

#include "storage/search/descriptor_index.h"
#include "storage/search/kept_index.h"
#include "storage/search/tag_index.h"

namespace akin {

// A library's indexes, for as long as its models stay the same and no backup is restored. Those of
// the default model and of the tags load at once, and the others when first asked for. Thread-safe.
class Indexes {
 public:
  Indexes(const std::filesystem::path& folder, const Analyser& analyser);

  // The analyser has this role.
  absl::StatusOr<std::shared_ptr<const DescriptorIndex>> Of(Role role, const OpenReader& open,
                                                            Damage& damage);
  // See KeptIndex::At.
  std::shared_ptr<const DescriptorIndex> At(Role role, const Revision& revision,
                                            Damage& damage) const;
  absl::StatusOr<std::shared_ptr<const TagIndex>> Tags(const OpenReader& open, Damage& damage);
  // Remembers the last large answer, which each page of a list asks for again.
  absl::StatusOr<std::shared_ptr<const SourceSet>> SourcesUnder(
      const std::vector<std::string>& prefixes, const OpenReader& open, Damage& damage);

  // See KeptIndex.
  absl::Status Tend(const OpenReader& open, bool has_gone_quiet, const IsCancelled& is_cancelled);

 private:
  struct Folders {
    Revision revision;
    std::vector<std::string> prefixes;
    std::shared_ptr<const SourceSet> sources;
  };

  std::map<Role, KeptIndex> descriptors_;
  KeptIndex tags_;

  absl::Mutex mutex_;
  Folders remembered_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace akin
