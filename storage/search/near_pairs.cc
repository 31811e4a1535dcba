#include "storage/search/near_pairs.h"

#include <algorithm>
#include <bit>

#include "models/math/kernels.h"
#include "models/math/sort.h"

namespace akin {
namespace {

constexpr size_t kMaxSignWords = 8;
constexpr size_t kComparedInARow = 8;
// Of the signs; that of a cosine of about 0.6.
constexpr double kMaxDifferingShare = 0.3;

// From each row to the next few.
AKIN_VECTOR_LOOPS void CountDifferingSigns(std::span<const uint64_t> rows, size_t word_count,
                                           std::array<uint16_t, kComparedInARow>* counts) {
  for (size_t first = 0; first < rows.size(); first += word_count, ++counts) {
    counts->fill(UINT16_MAX);
    for (size_t gap = 0, other = first + word_count; gap < kComparedInARow && other < rows.size();
         ++gap, other += word_count) {
      int count = 0;
      for (size_t w = 0; w < word_count; ++w)
        count += std::popcount(rows[first + w] ^ rows[other + w]);
      (*counts)[gap] = count;
    }
  }
}

}  // namespace

NearPairs::NearPairs(const DescriptorSpace& space)
    : zero_(space.Encode(std::vector<float>(space.dimensions()))),
      dimensions_(space.dimensions()),
      word_count_(std::min((dimensions_ + 63) / 64, kMaxSignWords)) {}

void NearPairs::Add(CodeView code) {
  for (size_t w = 0; w < word_count_; ++w) {
    uint64_t word = 0;
    for (size_t bit = 0, d = w; bit < 64; ++bit, d += word_count_) {
      if (d >= dimensions_) d -= dimensions_;
      word = word << 1 | (code[d] > zero_[d] ? 1 : 0);
    }
    signs_.push_back(word);
  }
  const std::pair<uint32_t, uint32_t> itself(kMaxDifferingShare * 64 * word_count_,
                                             candidates_.size());
  candidates_.emplace_back().fill(itself);
}

void NearPairs::SortOnce(size_t sort, absl::Mutex& keeping) {
  const auto turn = static_cast<int>(sort / word_count_ * 64 * word_count_ / kSorts);
  // Some signs, and then the code's number.
  std::vector<uint64_t> order(candidates_.size());
  for (uint32_t i = 0; i < order.size(); ++i)
    order[i] = std::rotl(signs_[i * word_count_ + sort % word_count_], turn) >> 32 << 32 | i;
  SortNumbers(order);
  for (uint64_t& entry : order) entry &= UINT32_MAX;
  std::vector<uint64_t> sorted(signs_.size());
  for (size_t place = 0; place < order.size(); ++place)
    std::copy_n(&signs_[order[place] * word_count_], word_count_, &sorted[place * word_count_]);
  std::vector<std::array<uint16_t, kComparedInARow>> counts(order.size());
  CountDifferingSigns(sorted, word_count_, counts.data());

  const auto consider = [&](uint32_t code, std::pair<uint32_t, uint32_t> other) {
    Candidates& best = candidates_[code];
    if (other >= best.back() || std::ranges::count(best, other) > 0) return;
    best.back() = other;
    std::ranges::sort(best);
  };
  const absl::MutexLock lock(&keeping);
  for (size_t a = 0; a < order.size(); ++a) {
    __builtin_prefetch(&candidates_[order[std::min(a + 3 * kComparedInARow, order.size() - 1)]]);
    for (size_t b = a + 1; b < std::min(a + 1 + kComparedInARow, order.size()); ++b) {
      consider(order[a], {counts[a][b - a - 1], order[b]});
      consider(order[b], {counts[a][b - a - 1], order[a]});
    }
  }
}

void NearPairs::Search(ThreadPool& pool, const std::function<bool(size_t)>& go_on) {
  // Each takes memory in proportion to the library.
  const size_t at_once = std::min<size_t>(pool.size(), 4);
  absl::Mutex keeping;
  for (size_t done = 0; done < kSorts && go_on(done); done += at_once)
    pool.ForEach(std::min(at_once, kSorts - done), [&](size_t i) { SortOnce(done + i, keeping); });
}

std::vector<uint32_t> NearPairs::PartnersOf(uint32_t code) const {
  std::vector<uint32_t> partners;
  for (const auto& [differing, other] : candidates_[code]) {
    if (other > code ||
        (other < code && std::ranges::count(candidates_[other], std::pair(differing, code)) == 0))
      partners.push_back(other);
  }
  return partners;
}

}  // namespace akin
