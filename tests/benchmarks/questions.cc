#include "tests/benchmarks/questions.h"

#include "absl/strings/str_format.h"
#include "common/uri.h"
#include "tests/benchmarks/large_library.h"

namespace akin {
namespace {

template <typename Request>
std::function<void(const Connection&)> CallOf(const std::string& text) {
  return
      [request = Parsed<Request>(text)](const Connection& server) { Must(server.Call(request)); };
}

template <typename Header>
std::function<void(const Connection&)> UploadOf(const std::string& text, const std::string& file) {
  return [header = Parsed<Header>(text), file](const Connection& server) {
    Must(server.Upload(header, file));
  };
}

}  // namespace

std::vector<Question> QuestionsAbout(TrackId id, const std::string& folder,
                                     const std::string& song) {
  using absl::StrCat;
  using absl::StrFormat;
  const Track track = MadeUpTrack(id, folder);
  const std::string number = StrCat(id);
  const std::string other = StrCat(id / 2 + 1);
  const std::string album = track[kAlbum].text;
  const std::string artist = track[kArtist].text;
  const std::string words = track[kTitle].text + " " + artist;
  const std::filesystem::path album_folder = PathOfUri(track.source.uri)->parent_path();
  std::filesystem::create_directories(album_folder);
  const std::string seed = StrFormat("seeds { track_id: %d }", id);
  const auto group = [](const std::string& field, const std::string& name) {
    return StrFormat(" { group { criteria { %s: '%s' } } }", field, name);
  };
  const auto mix = [](const std::string& query, const std::string& rest = "") {
    return CallOf<v1::PlaylistRequest>(StrCat("query { ", query, " } ", rest));
  };
  // Words may fit several songs, which takes as long to find out.
  const auto by_words = [request = Parsed<v1::SimilarRequest>("seeds { text: '" + words + "' }")](
                            const Connection& server) {
    if (const absl::Status status = server.Call(request).status(); !absl::IsInvalidArgument(status))
      Must(status);
  };
  std::string batch;
  for (TrackId each = 1; each <= 100; ++each)
    batch += StrFormat("queries { seeds { track_id: %d } }", id / 2 + each);
  return {
      {"similar", {"similar", number}, CallOf<v1::SimilarRequest>(seed)},
      {"similar, 1,000",
       {"similar", number, "-k", "1000"},
       CallOf<v1::SimilarRequest>(seed + "k: 1000")},
      {"similar to two, unlike a third",
       {"similar", number, other, "--unlike", "1"},
       CallOf<v1::SimilarRequest>(
           StrCat(seed, "seeds { track_id: ", other, " } unlike { track_id: 1 }"))},
      {"a batch of 100", {}, CallOf<v1::SimilarBatchRequest>(batch)},
      {"a seed by words", {}, by_words, "<= 10 ms"},
      {"a folder as a seed",
       {"similar", album_folder},
       CallOf<v1::SimilarRequest>("seeds" + group("uri_prefixes", FileUri(album_folder / ""))),
       "<= 10 ms"},
      {"similar to a file",
       {"similar", song},
       UploadOf<v1::SimilarToAudioRequest::Header>("", song)},
      {"describing a file", {"describe", song}, UploadOf<v1::DescribeRequest::Header>("", song)},
      {"classifying a file",
       {"classify", song},
       UploadOf<v1::ClassifyAudioRequest::Header>("", song)},
      {"classifying a track",
       {"classify", number},
       CallOf<v1::ClassifyRequest>("track_id: " + number)},
      {"mix from a song", {"playlist", number}, mix(seed)},
      {"mix with variety", {"playlist", number, "--variety", "1"}, mix(seed, "variety: 1")},
      {"mix of 1,000", {"playlist", number, "-k", "1000"}, mix(seed + "k: 1000"), "<= 100 ms"},
      {"mix that flows by tempo and key",
       {"playlist", number, "--by-tempo", "--by-key"},
       mix(seed, "order: FLOW by_tempo: true by_key: true")},
      {"mix from an album", {"playlist", "album:" + album}, mix("seeds" + group("albums", album))},
      {"mix from an artist",
       {"playlist", "artist:" + artist},
       mix("seeds" + group("artists", artist))},
      {"mix that avoids a twentieth", {}, mix(seed + "avoid" + group("genres", "Genre 7"))},
      {"mix from a twentieth", {}, mix("seeds" + group("genres", "Genre 7"))},
      {"ordering 50",
       {"order", "artist:" + artist},
       mix("seeds" + group("artists", artist), "only_seeds: true order: FLOW artist_spacing: 0")},
      {"a path",
       {"path", number, other},
       CallOf<v1::PathRequest>(StrFormat("from { track_id: %d } to { track_id: %s }", id, other))},
      {"albums like one",
       {"similar", "album:" + album, "--by", "album"},
       CallOf<v1::SimilarGroupsRequest>("query { seeds" + group("albums", album) + " }")},
      {"artists like one",
       {"similar", "artist:" + artist, "--by", "artist"},
       CallOf<v1::SimilarGroupsRequest>("query { seeds" + group("artists", artist) +
                                        " } by: ARTIST")},
      {"listing by words",
       {"list", words},
       CallOf<v1::ListTracksRequest>("best_first: true text: '" + words + "'")},
      {"listing by the commonest word",
       {},
       CallOf<v1::ListTracksRequest>("best_first: true text: '" + MadeUpWord(1) + "'")},
      {"listing an artist",
       {"list", "--artist", artist},
       CallOf<v1::ListTracksRequest>("filter { include { artists: '" + artist + "' } }")},
      {"listing a folder",
       {"info", album_folder},
       CallOf<v1::ListTracksRequest>("filter { include { uri_prefixes: '" +
                                     FileUri(album_folder / "") + "' } }"),
       "<= 10 ms"},
      {"listing the missing",
       {"list", "--missing"},
       CallOf<v1::ListTracksRequest>("presence: ONLY_MISSING")},
      {"listing failures",
       {"failures"},
       CallOf<v1::ListSourcesRequest>("origin: 'bench' only_failed: true")},
      {"one track", {"info", number}, CallOf<v1::GetTrackRequest>("id: " + number)},
      {"the server's info", {"info"}, CallOf<v1::GetInfoRequest>("")},
      {"checking one file",
       {},
       CallOf<v1::CheckSourcesRequest>("origin: 'bench' files { uri: '" + track.source.uri +
                                       "' }")},
      {"editing a tag",
       {"tag", number, "--disc-number", "2"},
       CallOf<v1::EditTagsRequest>(
           StrFormat("edits { track_id: %d tags { disc_number: 1 } }", id))},
      {"adding known audio",
       {},
       UploadOf<v1::AddRequest::Header>(StrFormat("source { uri: 'copy:%d' }", id), song)}};
}

}  // namespace akin
