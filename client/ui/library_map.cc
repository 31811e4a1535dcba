#include "client/ui/library_map.h"

#include <nlohmann/json.hpp>

#include "client/ui/map_layout.h"
#include "common/text.h"
#include "common/uri.h"

namespace akin {
namespace {

constexpr int64_t kMaxPoints = 100'000;

std::string LabelOf(const v1::Track& track) {
  const std::string title =
      track.title().empty() ? std::filesystem::path(DisplayName(track.uri())).filename().string()
                            : track.title();
  return CleanText(track.artist().empty() ? title : track.artist() + " – " + title, 200);
}

}  // namespace

absl::StatusOr<std::string> LibraryMap(const Connection& server) {
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, server.Call(v1::GetInfoRequest()));
  const int64_t total = std::max(info.track_count(), kMaxPoints);
  nlohmann::json points = nlohmann::json::array();
  std::vector<float> vectors;
  int64_t seen = 0;
  std::string damage;
  v1::ListTracksRequest request;
  request.set_kind(v1::DESCRIPTOR_DEFAULT);
  AKIN_RETURN_IF_ERROR(server.ForEachPage(request, [&](const v1::ListTracksResponse& page) {
    if (page.has_damage()) damage = page.damage();
    for (int i = 0; i < std::min(page.tracks_size(), page.descriptors_size()); ++i) {
      const auto& values = page.descriptors(i).values();
      if (seen++ * kMaxPoints % total >= kMaxPoints || values.empty()) continue;
      const v1::Track& track = page.tracks(i);
      points.push_back({absl::StrCat(track.id()), LabelOf(track), FoldName(track.genre()),
                        FoldName(track.predicted_genre())});
      vectors.insert(vectors.end(), values.begin(), values.end());
    }
    return absl::OkStatus();
  }));
  std::vector<int> places;
  for (const auto& place :
       LayOutMap(vectors, points.empty() ? 0 : vectors.size() / points.size())) {
    for (const float share : place) places.push_back(static_cast<int>(1e6F * share));
  }
  return nlohmann::json{{"points", std::move(points)},
                        {"placesInMillionths", places},
                        {"trackCount", seen},
                        {"damage", damage}}
      .dump();
}

}  // namespace akin
