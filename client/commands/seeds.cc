#include "client/commands/seeds.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/collection/lookup.h"
#include "common/audio_files.h"
#include "common/files.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// "17" or "id:17".
std::optional<int64_t> AsId(const std::string& argument) {
  const absl::string_view digits = absl::StripPrefix(argument, "id:");
  int64_t id = 0;
  if (!std::ranges::all_of(digits, absl::ascii_isdigit) || !absl::SimpleAtoi(digits, &id))
    return std::nullopt;
  return id;
}

// A caller's own URIs may be numbers too.
absl::Status CheckIsNoOtherUri(const Client& client, const std::string& argument) {
  if (!AsId(argument) || argument.starts_with("id:")) return absl::OkStatus();
  AKIN_ASSIGN_OR_RETURN(auto tracks, TracksOfUris(client, {argument}));
  if (tracks[argument].empty() || tracks[argument].front().id() == AsId(argument))
    return absl::OkStatus();
  return InvalidArgument("write uri:", argument, " for the track with that URI, or id:", argument);
}

// The tracks whose URI the argument is, all of one origin. None if it may be something else.
absl::StatusOr<std::vector<v1::Track>> TracksAtUri(
    const Client& client, const std::string& argument,
    v1::ListTracksRequest::Presence presence = v1::ListTracksRequest::NOT_MISSING) {
  std::error_code error;
  if (!absl::StrContains(argument, ':') || AsId(argument) || fs::exists(argument, error))
    return std::vector<v1::Track>();
  v1::ListTracksRequest request;
  request.set_presence(presence);
  AKIN_ASSIGN_OR_RETURN(const v1::Info server, client.server.Call(v1::GetInfoRequest()));
  AKIN_RETURN_IF_ERROR(CheckKeepsMissingTracks(server));
  request.mutable_filter()->mutable_include()->mutable_listed()->add_uris(
      ToValidUtf8(absl::StripPrefix(argument, "uri:")));
  AKIN_ASSIGN_OR_RETURN(std::vector<v1::Track> tracks, ListAll(client, request));
  if (tracks.empty() && argument.starts_with("uri:")) return NotFound("no track has this URI");
  if (tracks.empty()) return tracks;
  for (const std::string& origin : {client.chosen_origin, client.origin}) {
    if (std::ranges::count(tracks, origin, &v1::Track::origin) > 0)
      std::erase_if(tracks, [&](const v1::Track& track) { return track.origin() != origin; });
  }
  if (std::ranges::count(tracks, tracks.front().origin(), &v1::Track::origin) == std::ssize(tracks))
    return tracks;
  return InvalidArgument("several origins have this URI; name one with --origin");
}

absl::StatusOr<v1::Track> GetTrack(const Client& client, const std::string& argument,
                                   bool even_if_missing = false) {
  v1::GetTrackRequest request;
  request.set_even_if_missing(even_if_missing);
  if (const std::optional<int64_t> id = AsId(argument)) {
    request.set_id(*id);
  } else {
    request.set_text(ToValidUtf8(argument));
  }
  return client.server.Call(request);
}

absl::StatusOr<LocalAudio> AudioOf(const Client& client, const v1::Track& track,
                                   v1::TimeRange range) {
  const std::optional<fs::path> file = PathOfUri(track.uri());
  if (!file || !client.CanReach(track)) {
    return FailedPrecondition(
        "this needs the track's audio, which was not added from this machine");
  }
  if (range.start_seconds() >= track.duration_seconds()) {
    return InvalidArgument("the track ends at ", FormatDuration(track.duration_seconds()));
  }
  if (track.cut_number() != 0) {
    const double end = range.end_seconds() == 0
                           ? track.duration_seconds()
                           : std::min(range.end_seconds(), track.duration_seconds());
    range.set_start_seconds(track.start_seconds() + range.start_seconds());
    range.set_end_seconds(track.start_seconds() + end);
  }
  return LocalAudio{*file, std::move(range)};
}

absl::StatusOr<v1::Seed::Group> GroupOfPlaylist(const Client& client, const fs::path& playlist,
                                                std::vector<std::string>& strangers) {
  AKIN_ASSIGN_OR_RETURN(const std::vector<M3uEntry> entries, ReadM3u(playlist));
  std::vector<fs::path> files;
  for (const M3uEntry& entry : entries) {
    if (!entry.file.empty()) files.push_back(entry.file);
  }
  AKIN_ASSIGN_OR_RETURN(auto by_file, TracksOfFiles(client, files));
  v1::Seed::Group group;
  const size_t known_before = strangers.size();
  for (const M3uEntry& entry : entries) {
    const std::vector<v1::Track>& tracks = by_file[entry.file];
    const v1::Track* cut =
        entry.start_seconds ? CutStartingAt(tracks, *entry.start_seconds) : nullptr;
    for (const v1::Track& track : tracks) {
      if (cut == nullptr || cut == &track) group.add_track_ids(track.id());
    }
    if (tracks.empty()) strangers.push_back(entry.line);
  }
  if (strangers.size() > known_before) {
    Remark(absl::StrCat(playlist.string(), ": the library lacks ", strangers.size() - known_before,
                        " of its ", entries.size(), " entries, such as ", strangers.back()));
  }
  return group;
}

// Nothing if the argument names one song.
absl::StatusOr<std::optional<v1::Seed::Group>> AsGroup(const Client& client,
                                                       const std::string& argument,
                                                       std::vector<std::string>& strangers) {
  v1::Seed::Group group;
  std::error_code error;
  absl::string_view name = argument;
  if (!AsId(argument) && fs::is_directory(argument, error)) {
    group.mutable_criteria()->add_uri_prefixes(FileUri(RealPath(argument) / ""));
  } else if (IsM3uName(argument)) {
    AKIN_ASSIGN_OR_RETURN(group, GroupOfPlaylist(client, argument, strangers));
  } else if (IsPlaylistName(argument)) {
    return InvalidArgument("akin reads playlists only as M3U");
  } else if (!fs::exists(argument, error) && absl::ConsumePrefix(&name, "album:")) {
    group.mutable_criteria()->add_albums(ToValidUtf8(name));
  } else if (!fs::exists(argument, error) && absl::ConsumePrefix(&name, "artist:")) {
    group.mutable_criteria()->add_artists(ToValidUtf8(name));
  } else {
    return std::nullopt;
  }
  return group;
}

absl::StatusOr<v1::Seed> MakeSeed(const Client& client, const std::string& argument,
                                  const std::optional<v1::TimeRange>& range,
                                  v1::DescriptorKind kind, std::vector<std::string>& strangers) {
  v1::Seed seed;
  AKIN_ASSIGN_OR_RETURN(std::optional<v1::Seed::Group> group, AsGroup(client, argument, strangers));
  if (group) {
    if (range) return InvalidArgument("--range needs one song");
    *seed.mutable_group() = *std::move(group);
    return seed;
  }
  AKIN_ASSIGN_OR_RETURN(const auto located, Locate(client, argument, range, false));
  if (const auto* audio = std::get_if<LocalAudio>(&located)) {
    AKIN_ASSIGN_OR_RETURN(*seed.mutable_description(), Describe(client, *audio, kind));
  } else {
    seed.set_track_id(std::get<int64_t>(located));
  }
  return seed;
}

}  // namespace

absl::StatusOr<std::variant<int64_t, LocalAudio>> Locate(const Client& client,
                                                         const std::string& argument,
                                                         const std::optional<v1::TimeRange>& range,
                                                         bool needs_audio) {
  std::error_code error;
  const fs::path path = fs::canonical(argument, error);
  const bool is_folder = !error && fs::is_directory(path, error);
  if (!error && !is_folder) return LocalAudio{path, range.value_or(v1::TimeRange())};
  AKIN_ASSIGN_OR_RETURN(const std::vector<v1::Track> named, TracksAtUri(client, argument));
  if (named.size() > 1) return InvalidArgument("this URI has ", named.size(), " tracks; use an id");
  if (!named.empty())
    return Locate(client, absl::StrCat("id:", named.front().id()), range, needs_audio);
  if (HasAudioName(argument) || argument.starts_with('/') || argument.starts_with("./")) {
    return is_folder ? InvalidArgument("a folder, where one song is needed")
                     : absl::ErrnoToStatus(error.value(), "cannot open");
  }
  AKIN_RETURN_IF_ERROR(CheckIsNoOtherUri(client, argument));
  if (const std::optional<int64_t> id = AsId(argument); id && !range && !needs_audio) return *id;
  AKIN_ASSIGN_OR_RETURN(const v1::Track track, GetTrack(client, argument));
  if (!range && !needs_audio) return track.id();
  return AudioOf(client, track, range.value_or(v1::TimeRange()));
}

absl::StatusOr<v1::Description> Describe(const Client& client, const LocalAudio& audio,
                                         v1::DescriptorKind kind) {
  v1::DescribeRequest::Header header;
  header.set_kind(kind);
  *header.mutable_source() = client.SourceOf(audio.file);
  *header.mutable_range() = audio.range;
  return client.server.Upload(header, audio.file);
}

absl::StatusOr<v1::SimilarRequest> MakeQuery(const Client& client, const SearchOptions& options,
                                             std::vector<std::string>* strangers) {
  v1::SimilarRequest query;
  query.set_k(options.k);
  query.set_kind(options.kind);
  *query.mutable_filter() = options.filter;
  std::vector<std::string> unasked;
  for (const auto& [arguments, seeds] : {std::pair(&options.seeds, query.mutable_seeds()),
                                         {&options.unlike, query.mutable_unlike()},
                                         {&options.avoid, query.mutable_avoid()}}) {
    const bool is_liked = arguments == &options.seeds;
    for (const std::string& argument : *arguments) {
      absl::StatusOr<v1::Seed> seed =
          MakeSeed(client, argument, is_liked ? options.range : std::nullopt, options.kind,
                   strangers == nullptr ? unasked : *strangers);
      if (IsOutage(seed.status())) return seed.status();
      if (!seed.ok()) return WithContext(seed.status(), argument);
      *seeds->Add() = *std::move(seed);
    }
  }
  return query;
}

absl::StatusOr<std::vector<v1::Track>> FindTracks(const Client& client, const std::string& argument,
                                                  v1::ListTracksRequest::Presence presence) {
  const bool only_missing = presence == v1::ListTracksRequest::ONLY_MISSING;
  if (argument.empty()) return InvalidArgument("an empty name");
  std::error_code error;
  if (AsId(argument)) {
    if (fs::exists(argument, error)) {
      return InvalidArgument("write ./", argument, " for the file or folder, or id:", argument,
                             " for the track");
    }
    AKIN_RETURN_IF_ERROR(CheckIsNoOtherUri(client, argument));
    AKIN_ASSIGN_OR_RETURN(
        v1::Track track,
        GetTrack(client, argument, presence != v1::ListTracksRequest::NOT_MISSING));
    if (only_missing && !track.missing()) return FailedPrecondition("this track is not missing");
    return std::vector{std::move(track)};
  }
  AKIN_ASSIGN_OR_RETURN(std::vector<v1::Track> tracks, TracksAtUri(client, argument, presence));
  if (!tracks.empty()) return tracks;
  const fs::path path = RealPath(argument);
  if (path.empty()) return InvalidArgument("this path cannot be followed");
  v1::ListTracksRequest as_file;
  *as_file.mutable_source() = client.SourceOf(path);
  v1::ListTracksRequest as_folder;
  as_folder.mutable_filter()->mutable_include()->add_uri_prefixes(FileUri(path / ""));
  for (v1::ListTracksRequest request : {as_file, as_folder}) {
    request.set_presence(presence);
    AKIN_ASSIGN_OR_RETURN(tracks, ListAll(client, request));
    std::erase_if(tracks, [&](const v1::Track& track) {
      return track.origin() != as_file.source().origin();
    });
    if (!tracks.empty()) return tracks;
  }
  return NotFound(only_missing ? "no track is missing there"
                               : "the library has no such file, folder or URI");
}

absl::Status ReadTrackSet(const fs::path& file, bool holds_ids, v1::TrackSet& set) {
  AKIN_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file, kMaxRequestBytes));
  const std::string text = PlainLines(bytes);
  if (ToValidUtf8(text) != text || absl::StrContains(text, '\0'))
    return InvalidArgument(file.string(), ": not UTF-8 text");
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    absl::string_view entry = absl::StripAsciiWhitespace(line);
    // As a spreadsheet may save its one column.
    if (absl::ConsumePrefix(&entry, "\"")) absl::ConsumeSuffix(&entry, "\"");
    if (!holds_ids) {
      set.add_uris(std::string(entry));
    } else if (const std::optional<int64_t> id = AsId(std::string(entry))) {
      set.add_ids(*id);
    } else if (!absl::EqualsIgnoreCase(entry, "id")) {
      return InvalidArgument(file.string(), ": ", CleanText(entry, 60), " is no id");
    }
  }
  return absl::OkStatus();
}

void OverlookDamageOf(const Client& client, std::span<const v1::Track> tracks) {
  if (tracks.size() == 1 && tracks.front().has_damage()) client.server.TakeDamage();
}

}  // namespace akin
