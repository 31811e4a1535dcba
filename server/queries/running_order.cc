#include "server/queries/running_order.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/musical_key.h"

namespace akin {
namespace {

constexpr int kMaxPasses = 12;
// Each of these costs as much as a step between two unrelated songs.
constexpr float kJarringOctaves = 0.17F;
constexpr float kJarringFifths = 2;

// Half and double time mix well. An unknown tempo or key is neither good nor the worst.
float TempoCost(float a_bpm, float b_bpm) {
  const float octaves = std::abs(std::log2(a_bpm / b_bpm));
  if (std::isnan(octaves)) return 1;
  return std::min(octaves, std::abs(octaves - 1) + kJarringOctaves / 2) / kJarringOctaves;
}

float KeyCost(const std::optional<MusicalKey>& a, const std::optional<MusicalKey>& b) {
  if (!a || !b) return 1;
  const int around = std::abs(a->fifths() - b->fifths());
  const int steps = std::min(around, 12 - around) + (a->is_minor == b->is_minor ? 0 : 1);
  return steps <= 1 ? 0.1F * steps : std::min(steps / kJarringFifths, 2.0F);
}

// With one more track, at no cost from any, which stands before the first and after the last.
Matrix StepCosts(const OrderWish& wish, const DescriptorSpace& space,
                 const std::vector<Found>& tracks) {
  std::vector<Code> codes;
  std::vector<std::optional<MusicalKey>> keys;
  for (const Found& found : tracks) {
    codes.push_back(space.Encode(found.descriptor));
    keys.push_back(MusicalKey::Parse(found.track[kMusicalKey].text));
  }
  Matrix costs(tracks.size() + 1, tracks.size() + 1);
  for (size_t a = 0; a < tracks.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      float cost = space.CodeDistance(codes[a], codes[b]) / space.typical_spread().mean;
      if (wish.by_tempo)
        cost += TempoCost(tracks[a].match.track.number(kBpm), tracks[b].match.track.number(kBpm));
      if (wish.by_key) cost += KeyCost(keys[a], keys[b]);
      costs(a, b) = costs(b, a) = cost;
    }
  }
  return costs;
}

// Shortens a route by reversing stretches of it, and by moving single tracks.
class Flow {
 public:
  Flow(const OrderWish& wish, Matrix costs, const std::vector<Found>& tracks)
      : wish_(wish),
        costs_(std::move(costs)),
        route_(tracks.size() + 2, tracks.size()),
        artists_(tracks.size()) {
    std::iota(route_.begin() + 1, route_.end() - 1, 0);
    absl::flat_hash_map<NameKey, size_t> numbers;
    for (size_t t = 0; t < tracks.size(); ++t) {
      for (const NameKey artist : tracks[t].match.track.Each(kArtist))
        artists_[t].push_back(numbers.try_emplace(artist, numbers.size()).first->second);
    }
    free_from_.resize(numbers.size());
    clashes_ = CountClashes();
  }

  std::vector<size_t> Run(const IsCancelled& is_cancelled) && {
    for (int pass = 0; pass < kMaxPasses && std::exchange(has_improved_, false); ++pass) {
      for (size_t first = 1 + wish_.fixed_count; first + 1 < route_.size() && !is_cancelled();
           ++first) {
        for (size_t last = first + 1; last + 1 < route_.size(); ++last) Improve(first, last);
      }
    }
    return {route_.begin() + 1, route_.end() - 1};
  }

 private:
  float Cost(size_t place, size_t other) const { return costs_(route_[place], route_[other]); }

  size_t CountClashes() {
    if (wish_.artist_spacing == 0) return 0;
    std::ranges::fill(free_from_, 0);
    size_t clashes = 0;
    for (size_t place = 1; place + 1 < route_.size(); ++place) {
      for (const size_t artist : artists_[route_[place]]) {
        clashes += place < free_from_[artist] ? 1 : 0;
        free_from_[artist] = place + wish_.artist_spacing + 1;
      }
    }
    return clashes;
  }

  // Keeps a change unless it brings artists too close.
  template <typename Change, typename Undo>
  bool Try(float gain, const Change& change, const Undo& undo) {
    if (gain < 1e-5F) return false;
    change();
    const size_t clashes = CountClashes();
    if (clashes > clashes_) {
      undo();
      return false;
    }
    clashes_ = clashes;
    return has_improved_ = true;
  }

  void Improve(size_t first, size_t last) {
    const auto begin = route_.begin() + static_cast<ptrdiff_t>(first);
    const auto end = route_.begin() + static_cast<ptrdiff_t>(last) + 1;
    const auto reverse = [&] { std::reverse(begin, end); };
    const auto first_to_end = [&] { std::rotate(begin, begin + 1, end); };
    const auto last_to_start = [&] { std::rotate(begin, end - 1, end); };
    const float ends = Cost(first - 1, first) + Cost(last, last + 1);
    if (Try(ends - Cost(first - 1, last) - Cost(first, last + 1), reverse, reverse)) return;
    const float turned = ends - Cost(first, last);
    if (Try(turned + Cost(first, first + 1) - Cost(first - 1, first + 1) - Cost(first, last + 1),
            first_to_end, last_to_start)) {
      return;
    }
    Try(turned + Cost(last - 1, last) - Cost(first - 1, last) - Cost(last - 1, last + 1),
        last_to_start, first_to_end);
  }

  const OrderWish& wish_;
  const Matrix costs_;
  std::vector<size_t> route_;
  // Of each track, by number.
  std::vector<std::vector<size_t>> artists_;
  // For each artist, the first place at which it may come again.
  std::vector<size_t> free_from_;
  size_t clashes_ = 0;
  bool has_improved_ = true;
};

void OrderByEnergy(const OrderWish& wish, std::vector<Found>& tracks) {
  const float sign = wish.order == v1::PlaylistRequest::RISING_ENERGY ? 1 : -1;
  std::vector<Found*> waiting;
  for (Found& found : std::span(tracks).subspan(wish.fixed_count)) waiting.push_back(&found);
  std::ranges::stable_sort(waiting, {}, [&](const Found* found) {
    const float energy = found->match.track.number(kEnergy);
    return std::isnan(energy) ? INFINITY : sign * energy;
  });
  std::vector<Found> ordered(tracks.begin(),
                             tracks.begin() + static_cast<ptrdiff_t>(wish.fixed_count));
  while (!waiting.empty()) {
    auto next = std::ranges::find_if(waiting, [&](const Found* found) {
      return !ComesTooSoon(found->match.track, ordered, wish.artist_spacing);
    });
    if (next == waiting.end()) next = waiting.begin();
    ordered.push_back(std::move(**next));
    waiting.erase(next);
  }
  tracks = std::move(ordered);
}

}  // namespace

void PutInOrder(const OrderWish& wish, const DescriptorSpace& space,
                const IsCancelled& is_cancelled, std::vector<Found>& tracks) {
  if (wish.order == v1::PlaylistRequest::NEAREST) return;
  if (wish.order != v1::PlaylistRequest::FLOW) return OrderByEnergy(wish, tracks);
  std::vector<Found> ordered;
  for (const size_t number : Flow(wish, StepCosts(wish, space, tracks), tracks).Run(is_cancelled))
    ordered.push_back(std::move(tracks[number]));
  tracks = std::move(ordered);
}

bool ComesTooSoon(const Facets& track, std::span<const Found> before, size_t spacing) {
  const NameKeys artists = track.Each(kArtist);
  return std::ranges::any_of(
      before.last(std::min(spacing, before.size())), [&](const Found& earlier) {
        return std::ranges::find_first_of(artists, earlier.match.track.Each(kArtist)) !=
               artists.end();
      });
}

}  // namespace akin
