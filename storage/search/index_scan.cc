#include "storage/search/index_scan.h"

#include <algorithm>
#include <tuple>

#include "models/math/kernels.h"
#include "storage/search/hub_statistics.h"

namespace akin {
namespace {

constexpr size_t kPagesBetweenPolls = 256;

// Always of a whole page, so that a score does not depend on which loop's tail a row falls in.
using PageScores = std::array<float, kRowsPerPage>;

AKIN_VECTOR_LOOPS bool AnyAtMost(const PageScores& scores, float bound) {
  int count = 0;
  for (const float score : scores) count += static_cast<int>(score <= bound);
  return count > 0;
}

// One request's share of a pass.
class Ranking {
 public:
  // Appends the codes of its seeds, and then of those to steer away from.
  Ranking(const DescriptorSpace& space, const IndexVersion& index, const SearchRequest& request,
          std::vector<uint8_t>& codes)
      : space_(space), request_(request), first_probe_(codes.size() / space.code_bytes()) {
    for (const auto* probes : {&request.seeds, &request.unlike}) {
      for (const Probe& probe : *probes) {
        const Code code = space.Encode(probe.descriptor);
        spreads_.push_back(MeasureProbe(space, *index.sample, code, probe.recording));
        codes.insert(codes.end(), code.begin(), code.end());
      }
    }
  }

  // `distances` has a page's worth for each probe of the pass.
  void Consider(const IndexPage& page, size_t row_count, const uint32_t* distances) {
    distances += first_probe_ * kRowsPerPage;
    const PageScores scores = ScorePage(page, distances);
    if (request_.count == 0 || !AnyAtMost(scores, Bound())) return;
    for (size_t row = 0; row < row_count; ++row) {
      if (scores[row] > Bound() || !request_.accept((*page.tracks)[row])) continue;
      Keep({(*page.tracks)[row], scores[row], 0, page.statistics->spreads[row]});
    }
  }

  ScanAnswer Finish() {
    std::ranges::sort_heap(best_, IsBetter);
    return {std::move(best_), std::move(spreads_), {}};
  }

 private:
  float Bound() const { return best_.size() < request_.count ? INFINITY : best_.front().score; }

  PageScores ScorePage(const IndexPage& page, const uint32_t* distances) const {
    return CombineProbes<kRowsPerPage>(request_, [&](size_t probe) {
      PageScores scores;
      space_.Scores(distances + probe * kRowsPerPage, spreads_[probe], page.statistics->spreads,
                    scores.data());
      return scores;
    });
  }

  void Keep(const Match& match) {
    best_.push_back(match);
    std::ranges::push_heap(best_, IsBetter);
    if (best_.size() <= request_.count) return;
    std::ranges::pop_heap(best_, IsBetter);
    best_.pop_back();
  }

  const DescriptorSpace& space_;
  const SearchRequest& request_;
  const size_t first_probe_;
  std::vector<DistanceSpread> spreads_;
  std::vector<Match> best_;  // A heap with the worst in front.
};

}  // namespace

bool IsBetter(const Match& a, const Match& b) {
  return std::tie(a.score, a.track.recording, a.track.uri_hash, a.track.id) <
         std::tie(b.score, b.track.recording, b.track.uri_hash, b.track.id);
}

std::vector<ScanAnswer> ScanIndex(const DescriptorSpace& space, const IndexVersion& index,
                                  std::span<const SearchRequest* const> requests) {
  std::vector<uint8_t> codes;
  std::vector<Ranking> rankings;
  rankings.reserve(requests.size());
  for (const SearchRequest* request : requests)
    rankings.emplace_back(space, index, *request, codes);
  const ByteRows probes{codes.data(), codes.size() / space.code_bytes(), space.code_bytes()};
  std::vector<uint32_t> distances(probes.count * kRowsPerPage);
  for (size_t page = 0; page < index.pages.size(); ++page) {
    if ((page + 1) % kPagesBetweenPolls == 0 &&
        std::ranges::all_of(requests,
                            [](const auto* request) { return request->is_cancelled(); })) {
      break;
    }
    for (size_t row = 0; row < kRowsPerPage; row += 8)
      __builtin_prefetch(&index.pages[page].statistics->spreads[row]);
    space.CodeDistances(probes, index.CodesOn(page), distances.data(), kRowsPerPage);
    for (Ranking& ranking : rankings) {
      ranking.Consider(index.pages[page], index.RowsOn(page), distances.data());
    }
  }
  std::vector<ScanAnswer> answers(rankings.size());
  std::ranges::transform(rankings, answers.begin(), &Ranking::Finish);
  for (ScanAnswer& answer : answers) answer.mean_code = index.sample->mean_code;
  return answers;
}

}  // namespace akin
