#include "client/collection/lookup.h"

#include <cmath>
#include <set>

namespace akin {
namespace {

// `name` puts one item into a request.
template <typename Item, typename Name, typename Take>
absl::Status ListNamed(const Client& client, const std::vector<Item>& items,
                       v1::ListTracksRequest::Presence presence, const Name& name,
                       const Take& take) {
  const std::set<Item> distinct(items.begin(), items.end());
  return InBatches(std::vector(distinct.begin(), distinct.end()), [&](std::span<const Item> batch) {
    v1::ListTracksRequest request;
    request.set_presence(presence);
    for (const Item& item : batch) name(item, request);
    return client.server.ForEachPage(request, [&](const v1::ListTracksResponse& page) {
      std::ranges::for_each(page.tracks(), take);
      return absl::OkStatus();
    });
  });
}

}  // namespace

absl::StatusOr<std::map<int64_t, v1::Track>> TracksWithIds(const Client& client,
                                                           const std::vector<int64_t>& ids) {
  std::map<int64_t, v1::Track> tracks;
  AKIN_RETURN_IF_ERROR(ListNamed(
      client, ids, v1::ListTracksRequest::ALL,
      [](int64_t id, v1::ListTracksRequest& request) { request.add_ids(id); },
      [&](const v1::Track& track) { tracks[track.id()] = track; }));
  return tracks;
}

absl::StatusOr<std::map<std::filesystem::path, std::vector<v1::Track>>> TracksOfFiles(
    const Client& client, const std::vector<std::filesystem::path>& files) {
  std::map<std::filesystem::path, std::vector<v1::Track>> tracks;
  AKIN_RETURN_IF_ERROR(ListNamed(
      client, files, v1::ListTracksRequest::NOT_MISSING,
      [&](const std::filesystem::path& file, v1::ListTracksRequest& request) {
        *request.add_sources() = client.SourceOf(file);
      },
      [&](const v1::Track& track) { tracks[DisplayName(track.uri())].push_back(track); }));
  return tracks;
}

absl::StatusOr<std::map<std::string, std::vector<v1::Track>>> TracksOfUris(
    const Client& client, const std::vector<std::string>& uris) {
  std::map<std::string, std::vector<v1::Track>> tracks;
  AKIN_RETURN_IF_ERROR(ListNamed(
      client, uris, v1::ListTracksRequest::NOT_MISSING,
      [&](const std::string& uri, v1::ListTracksRequest& request) {
        *request.add_sources() = client.SourceNamed(uri);
      },
      [&](const v1::Track& track) { tracks[track.uri()].push_back(track); }));
  return tracks;
}

absl::StatusOr<std::vector<v1::Track>> ListAll(const Client& client,
                                               const v1::ListTracksRequest& request) {
  std::vector<v1::Track> tracks;
  AKIN_RETURN_IF_ERROR(client.server.ForEachPage(request, [&](const v1::ListTracksResponse& page) {
    tracks.insert(tracks.end(), page.tracks().begin(), page.tracks().end());
    return absl::OkStatus();
  }));
  return tracks;
}

const v1::Track* CutStartingAt(const std::vector<v1::Track>& tracks, double seconds) {
  const auto found = std::ranges::find_if(tracks, [&](const v1::Track& track) {
    return std::abs(track.start_seconds() - seconds) <= 0.5;
  });
  return found == tracks.end() ? nullptr : &*found;
}

}  // namespace akin
