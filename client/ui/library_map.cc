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

absl::StatusOr<std::string> DrawMap(const Connection& server, int64_t track_count) {
  nlohmann::json points = nlohmann::json::array();
  std::vector<float> vectors;
  std::string damage;
  v1::ListTracksRequest request;
  request.set_kind(v1::DESCRIPTOR_DEFAULT);
  request.set_one_in(static_cast<int>((track_count + kMaxPoints - 1) / kMaxPoints));
  AKIN_RETURN_IF_ERROR(server.ForEachPage(request, [&](const v1::ListTracksResponse& page) {
    if (page.has_damage()) damage = page.damage();
    for (int i = 0; i < std::min(page.tracks_size(), page.descriptors_size()); ++i) {
      const auto& values = page.descriptors(i).values();
      if (values.empty()) continue;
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
                        {"trackCount", track_count},
                        {"damage", damage}}
      .dump();
}

}  // namespace

absl::StatusOr<std::string> LibraryMap::Get(const Connection& server) {
  const absl::MutexLock lock(&mutex_);
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, server.Call(v1::GetInfoRequest()));
  if (info.revision().empty() || info.revision() != revision_) {
    AKIN_ASSIGN_OR_RETURN(json_, DrawMap(server, info.track_count()));
    revision_ = info.revision();
  }
  return json_;
}

}  // namespace akin
