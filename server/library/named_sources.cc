#include "server/library/named_sources.h"

#include "common/text.h"
#include "server/library/messages.h"

namespace akin {

absl::StatusOr<std::vector<Track>> TracksOfSource(const CatalogueReader& catalogue,
                                                  const v1::Source& source, bool with_missing) {
  AKIN_ASSIGN_OR_RETURN(SourceName name, ParseSource(source));
  AKIN_ASSIGN_OR_RETURN(name, catalogue.Completed(name));
  AKIN_ASSIGN_OR_RETURN(std::vector<Track> tracks, catalogue.TracksOf(name));
  const size_t dropped = with_missing ? 0 : std::erase_if(tracks, std::mem_fn(&Track::is_missing));
  if (!tracks.empty()) return tracks;
  const std::string shown = absl::StrCat("\"", CleanText(name.uri, 300), "\"");
  if (dropped > 0) return NotFound("the track of ", shown, " is missing, until it is added again");
  return NotFound("there is no track with the URI ", shown,
                  name.origin.empty() ? "" : " in that origin");
}

absl::StatusOr<Track> TrackOfSource(const CatalogueReader& catalogue, const v1::Source& source,
                                    bool even_if_missing) {
  absl::StatusOr<std::vector<Track>> tracks = TracksOfSource(catalogue, source, false);
  if (even_if_missing && absl::IsNotFound(tracks.status()))
    tracks = TracksOfSource(catalogue, source, true);
  AKIN_RETURN_IF_ERROR(tracks.status());
  if (tracks->size() == 1) return std::move(tracks->front());
  return InvalidArgument("this source has ", tracks->size(),
                         " tracks; name one by its id, which ListTracks gives");
}

}  // namespace akin
