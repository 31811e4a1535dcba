#include "client/collection/moves.h"

#include <algorithm>
#include <map>

namespace akin {
namespace {

// By their URIs.
using Places = std::map<absl::string_view, size_t>;

size_t CommonStart(absl::string_view a, absl::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

// Takes the one whose URI starts most like `uri`.
size_t TakeNearest(absl::string_view uri, Places& places) {
  auto nearest = places.lower_bound(uri);
  if (nearest == places.end() ||
      (nearest != places.begin() &&
       CommonStart(uri, std::prev(nearest)->first) >= CommonStart(uri, nearest->first))) {
    --nearest;
  }
  return places.extract(nearest).mapped();
}

// The last `count` parts of a URI, or all if it has fewer.
absl::string_view LastParts(absl::string_view uri, size_t count) {
  size_t start = uri.size();
  for (; count > 0 && start > 0 && start != absl::string_view::npos; --count)
    start = uri.rfind('/', start - 1);
  return start == absl::string_view::npos ? uri : uri.substr(start);
}

}  // namespace

std::vector<std::optional<size_t>> TraceMoves(const std::vector<Sighting>& now,
                                              const std::vector<Sighting>& before) {
  std::vector<std::optional<size_t>> origins(now.size());
  std::vector<bool> is_taken(before.size());
  ptrdiff_t deepest = 0;
  for (const Sighting& file : before)
    deepest = std::max(deepest, std::ranges::count(file.uri, '/'));

  using StampPart = absl::string_view (*)(absl::string_view);
  const StampPart whole = [](absl::string_view stamp) { return stamp; };
  const StampPart none = [](absl::string_view /*stamp*/) { return absl::string_view(); };
  struct Pass {
    StampPart part_of;
    bool takes_missing;
  };
  for (const Pass pass :
       {Pass{whole, true}, {SizeAndTimeOf, false}, {SizeAndTimeOf, true}, {none, true}}) {
    for (ptrdiff_t parts = deepest; parts >= 0; --parts) {
      const auto key_of = [&](const Sighting& file) {
        return std::pair(pass.part_of(file.stamp), LastParts(file.uri, parts));
      };
      std::map<std::pair<absl::string_view, absl::string_view>, Places> alike;
      for (size_t i = 0; i < before.size(); ++i) {
        if (!is_taken[i] && (pass.takes_missing || !before[i].is_missing))
          alike[key_of(before[i])].emplace(before[i].uri, i);
      }
      for (size_t i = 0; i < now.size(); ++i) {
        const auto places = origins[i] ? alike.end() : alike.find(key_of(now[i]));
        if (places == alike.end() || places->second.empty()) continue;
        const size_t origin = TakeNearest(now[i].uri, places->second);
        origins[i] = origin;
        is_taken[origin] = true;
      }
    }
  }
  return origins;
}

}  // namespace akin
