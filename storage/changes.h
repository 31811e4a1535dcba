#pragma once

#include <set>
#include <variant>

#include "storage/catalogue.h"

// The writes that need no audio.

namespace akin {

struct TrackEdit {
  std::variant<TrackId, SourceName> target;
  // Drops the earlier edits first.
  bool reset = false;
  TagEdits tags;
  TrackLabels labels = {};
  // Drops the earlier labels first.
  bool clears_labels = false;
};

// Whether it found a track: NOT_FOUND for an unknown id, and false for a source that has none.
absl::StatusOr<bool> Edit(CatalogueWriter& catalogue, const TrackEdit& edit);

// As MarkSourcesRequest in akin.proto has them.
enum class Mark { kAway, kMissing, kUnreadable, kReturned };

// Whether kReturned would bring a source's tracks back.
bool MayReturn(const Source& source, const std::string& stamp);
// Whether kReturned with its content would do for a source whose stamp has changed.
bool MayKeepContent(const Source& source);
// Counts the tracks that go missing or return. A source that is unknown, or has another
// stamp than a given one, is passed over, unless it returns with its `content`.
absl::StatusOr<int> MarkSource(CatalogueWriter& catalogue, const SourceName& name,
                               const std::string& stamp, Mark mark,
                               const std::string& content = "");

// Remembers why the file with this stamp was refused, and leaves its tracks alone.
absl::Status PutFailure(CatalogueWriter& catalogue, const SourceName& name,
                        const std::string& stamp, const std::string& failure);

// NOT_FOUND for an unknown id.
absl::Status ForgetTrack(CatalogueWriter& catalogue, TrackId id);
// With its tracks, which it counts. An unknown one is passed over.
absl::StatusOr<int> ForgetSource(CatalogueWriter& catalogue, const SourceName& name);

// The steps below are shared with the rules of arrival.h.

// The hash of each audio that a track of `source` has or has had.
absl::StatusOr<std::set<std::string>> AudioOf(const CatalogueReader& catalogue, const Track& track,
                                              const Source& source);
// After a track has left a source: that goes with its last track, unless it is a refusal, and must
// be sent again if the track `was_in_file` as last stored.
absl::Status TidySource(CatalogueWriter& catalogue, const SourceName& name, bool was_in_file);
// Of a track that has been read.
absl::StatusOr<Source> SourceOf(const CatalogueReader& catalogue, const Track& track);

}  // namespace akin
