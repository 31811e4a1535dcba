#include "models/sound/fingerprint.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "models/math/kernels.h"

namespace akin {
namespace {

using Words = Fingerprint::Words;

constexpr size_t kMinWords = 24;
// Of sounds that are heard whole, and so from the same start unless one has a lead-in.
constexpr ptrdiff_t kMaxShiftWords = 100;
constexpr ptrdiff_t kMaxLengthGapWords = 24;
// Between the start of a song that is just too long to be heard whole, and its first excerpt.
constexpr ptrdiff_t kMaxOpeningShiftWords = 12;
// Of one piece, and of all together.
constexpr ptrdiff_t kMinOverlapWords = 12;
constexpr ptrdiff_t kMinEvidenceWords = 56;
// One piece may be this far off where the others agree.
constexpr double kPieceMatchBelow = 0.25;

constexpr double kMatchBelow = 0.16;
// Against itself a second later. Music differs by 0.3 or more, and a drone by next to nothing.
constexpr double kMinChange = 0.2;

// Of `a` against `b` moved by `shift` words, over all that overlaps.
AKIN_VECTOR_LOOPS double DifferingShare(std::span<const uint32_t> a, std::span<const uint32_t> b,
                                        ptrdiff_t shift) {
  if (shift < 0) std::swap(a, b);
  a = a.subspan(std::min<size_t>(std::abs(shift), a.size()));
  const size_t size = std::min(a.size(), b.size());
  int differing = 0;
#pragma GCC unroll 2
  for (size_t i = 0; i + 1 < size; i += 2) {
    std::array<uint64_t, 2> pairs{};
    std::memcpy(pairs.data(), &a[i], sizeof pairs[0]);
    std::memcpy(&pairs[1], &b[i], sizeof pairs[0]);
    differing += std::popcount(pairs[0] ^ pairs[1]);
  }
  if (size % 2 == 1) differing += std::popcount(a[size - 1] ^ b[size - 1]);
  return size == 0 ? 1 : differing / (32.0 * size);
}

std::vector<Words> Pieces(const std::string& bytes) {
  std::vector<Words> pieces;
  for (size_t at = 0; at < bytes.size() && pieces.size() < Fingerprint::kMaxPieces;) {
    const size_t count = static_cast<uint8_t>(bytes[at++]);
    if (count < kMinWords || at + 4 * count > bytes.size()) return {};
    std::memcpy(pieces.emplace_back(count).data(), &bytes[at], 4 * count);
    at += 4 * count;
  }
  return pieces;
}

ptrdiff_t Overlap(const Words& a, const Words& b, ptrdiff_t shift) {
  return shift < 0 ? std::min(std::ssize(a), std::ssize(b) + shift)
                   : std::min(std::ssize(a) - shift, std::ssize(b));
}

double LeastDifference(const Words& a, const Words& b, ptrdiff_t first_shift,
                       ptrdiff_t last_shift) {
  double least = 1;
  for (ptrdiff_t shift = first_shift; shift <= last_shift; ++shift)
    least = std::min(least, DifferingShare(a, b, shift));
  return least;
}

double PieceDifference(const Words& a, const Words& b) {
  const auto [shorter, longer] = std::minmax({std::ssize(a), std::ssize(b)});
  // A short clip is not a copy of the song that it was cut from.
  if (longer - shorter > kMaxLengthGapWords) return 1;
  const ptrdiff_t reach = std::clamp(shorter - kMinEvidenceWords, shorter / 3, kMaxShiftWords);
  return LeastDifference(a, b, -reach, reach);
}

double OpeningDifference(const Words& whole, const Words& excerpt) {
  return whole.size() < 2 * excerpt.size()
             ? 1
             : LeastDifference(whole, excerpt, 0, kMaxOpeningShiftWords);
}

// Three excerpts lie evenly over a sound. In a copy with another start or end, each is shifted, and
// the shifts lie on a line. All pieces that still overlap on some such line must agree, and at
// least two must overlap, so that a shared intro or sample is not enough.
double SpreadDifference(const std::vector<Words>& ours, const std::vector<Words>& theirs) {
  struct Evidence {
    ptrdiff_t words = 0;
    double share = 0;
  };
  const auto evidence = [&](size_t piece, ptrdiff_t shift) -> Evidence {
    const ptrdiff_t words = Overlap(ours[piece], theirs[piece], shift);
    if (words < kMinOverlapWords) return {};
    // The line's shifts are not whole numbers of words.
    const ptrdiff_t slack = piece == 2 ? 1 : 0;
    return {words, LeastDifference(ours[piece], theirs[piece], shift - slack, shift + slack)};
  };
  const ptrdiff_t reach = std::ssize(ours[1]);
  // Of the first piece and the last, by shift, once the middle has agreed.
  std::vector<std::array<Evidence, 2>> ends;
  double least = 1;
  for (ptrdiff_t shift = -reach; shift <= reach; ++shift) {
    const Evidence middle = evidence(1, shift);
    if (middle.words == 0) continue;
    if (middle.share >= kPieceMatchBelow) {
      least = std::min(least, middle.share);
      continue;
    }
    for (ptrdiff_t other = std::ssize(ends) - 2 * reach; other <= 2 * reach; ++other)
      ends.push_back({evidence(0, other), evidence(2, other)});
    for (ptrdiff_t slope = -reach; slope <= reach; ++slope) {
      const Evidence first = ends[2 * reach + shift - slope][0];
      const Evidence last = ends[2 * reach + shift + slope][1];
      const ptrdiff_t words = first.words + middle.words + last.words;
      if (words == middle.words || words < kMinEvidenceWords) continue;
      const double worst = std::max(first.share, last.share);
      const double mean =
          (first.words * first.share + middle.words * middle.share + last.words * last.share) /
          words;
      least = std::min(least, worst < kPieceMatchBelow ? mean : worst);
    }
  }
  return least;
}

}  // namespace

Fingerprint Fingerprint::OfPieces(const std::vector<Words>& pieces) {
  std::string bytes;
  double most_change = 0;
  for (const Words& words : pieces) {
    if (words.size() < kMinWords) continue;
    most_change = std::max(most_change, DifferingShare(words, words, 8));
    bytes += static_cast<char>(words.size());
    bytes.append(reinterpret_cast<const char*>(words.data()), 4 * words.size());
  }
  return Fingerprint(most_change < kMinChange ? "" : std::move(bytes));
}

double Fingerprint::Difference(const Fingerprint& other) const {
  std::vector<Words> ours = Pieces(bytes_);
  std::vector<Words> theirs = Pieces(other.bytes_);
  if (ours.size() > theirs.size()) std::swap(ours, theirs);
  if (ours.empty()) return 1;
  if (ours.size() == kMaxPieces) return SpreadDifference(ours, theirs);
  if (ours.size() == 1 && theirs.size() == kMaxPieces)
    return OpeningDifference(ours.front(), theirs.front());
  if (ours.size() != theirs.size()) return 1;
  double sum = 0;
  for (size_t piece = 0; piece < ours.size(); ++piece)
    sum += PieceDifference(ours[piece], theirs[piece]);
  return sum / ours.size();
}

bool Fingerprint::Matches(const Fingerprint& other) const {
  return Difference(other) < kMatchBelow;
}

}  // namespace akin
