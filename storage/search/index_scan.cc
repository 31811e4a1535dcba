#include "storage/search/index_scan.h"

#include <algorithm>
#include <tuple>

#include "models/math/kernels.h"
#include "storage/search/hub_statistics.h"

namespace akin {
namespace {

constexpr size_t kPagesBetweenPolls = 256;

// A search of cells ends when it has scored this many rows, and kPatience times as many again as it
// took to reach the last that gained a place. So it looks further where the library is less
// clustered.
constexpr size_t kLeastRowsScored = 4000;
constexpr size_t kPatience = 3;
// The best under a filter, or for several seeds, lie further from where the cells are judged.
constexpr size_t kLeastRowsScoredAfar = 12'000;

// Always of a whole page, so that a score does not depend on which loop's tail a row falls in.
using PageScores = std::array<float, kRowsPerPage>;
using PageSpreads = std::array<DistanceSpread, kRowsPerPage>;

AKIN_VECTOR_LOOPS bool AnyAtMost(const PageScores& scores, float bound) {
  int count = 0;
  for (const float score : scores) count += static_cast<int>(score <= bound);
  return count > 0;
}

// One request's best tracks so far.
class Ranking {
 public:
  Ranking(const DescriptorSpace& space, const IndexVersion& index, const SearchRequest& request)
      : space_(space), request_(request) {
    for (const auto* probes : {&request.seeds, &request.unlike}) {
      for (const Probe& probe : *probes) {
        const Code code = space.Encode(probe.descriptor);
        spreads_.push_back(MeasureCode(space, *index.sample, code, probe.recording));
        codes_.insert(codes_.end(), code.begin(), code.end());
      }
    }
  }

  const SearchRequest& request() const { return request_; }
  // The seeds, and then those to steer away from.
  ByteRows probes() const { return {codes_.data(), spreads_.size(), space_.code_bytes()}; }
  bool is_full() const { return best_.size() >= request_.count; }

  // `distances` has a page's worth for each probe.
  PageScores Score(const uint32_t* distances, const PageSpreads& spreads) const {
    return CombineProbes<kRowsPerPage>(request_, [&](size_t probe) {
      PageScores scores;
      space_.Scores(distances + probe * kRowsPerPage, spreads_[probe], spreads, scores.data());
      return scores;
    });
  }

  // Whether any of a page's first rows gains a place. `track_at` gives nothing for one that is
  // gone.
  template <typename TrackAt>
  bool Consider(const uint32_t* distances, const PageSpreads& spreads, size_t row_count,
                const TrackAt& track_at) {
    const PageScores scores = Score(distances, spreads);
    if (request_.count == 0 || !AnyAtMost(scores, Bound())) return false;
    contenders_.clear();
    for (size_t row = 0; row < row_count; ++row) {
      if (scores[row] <= Bound()) contenders_.emplace_back(scores[row], row);
    }
    // Unless a filter refuses most, the best go first, so that the facets of few are looked at.
    if (has_gained_ && contenders_.size() > request_.count)
      std::ranges::nth_element(contenders_,
                               contenders_.begin() + static_cast<ptrdiff_t>(request_.count));
    has_gained_ = false;
    for (const auto& [score, row] : contenders_) {
      if (score > Bound()) continue;
      const auto track = track_at(row);
      if (!track || !request_.accept(*track)) continue;
      Keep({*track, score, 0, spreads[row]});
      has_gained_ = true;
    }
    return has_gained_;
  }

  ScanAnswer Finish() {
    std::ranges::sort_heap(best_, IsBetter);
    return {std::move(best_), std::move(spreads_), {}};
  }

 private:
  float Bound() const { return is_full() ? best_.front().score : INFINITY; }

  void Keep(Match match) {
    best_.push_back(std::move(match));
    std::ranges::push_heap(best_, IsBetter);
    if (best_.size() <= request_.count) return;
    std::ranges::pop_heap(best_, IsBetter);
    best_.pop_back();
  }

  const DescriptorSpace& space_;
  const SearchRequest& request_;
  std::vector<uint8_t> codes_;
  std::vector<DistanceSpread> spreads_;
  std::vector<Match> best_;  // A heap with the worst in front.
  std::vector<std::pair<float, size_t>> contenders_;
  // On the last page that had contenders.
  bool has_gained_ = true;
};

// One request's way through the cells. It gathers their rows into pages.
class CellSearch {
 public:
  CellSearch(const DescriptorSpace& space, const Cells& cells, const RowMask& outdated,
             Ranking& ranking)
      : space_(space),
        cells_(cells),
        outdated_(outdated),
        ranking_(ranking),
        distances_(ranking.probes().count * kRowsPerPage) {
    spreads_.fill(space.typical_spread());
  }

  void Run() {
    const SearchRequest& request = ranking_.request();
    const bool is_afar = request.among != nullptr || ranking_.probes().count > 1;
    const size_t least_rows = is_afar ? kLeastRowsScoredAfar : kLeastRowsScored;
    std::vector<std::pair<float, uint32_t>> waiting = ScoreCells();
    std::ranges::make_heap(waiting, std::greater());
    for (; !waiting.empty(); waiting.pop_back()) {
      if (ranking_.is_full() && scored_ >= least_rows + kPatience * scored_at_last_gain_) break;
      if (waiting.size() % kPagesBetweenPolls == 0 && request.is_cancelled()) return;
      std::ranges::pop_heap(waiting, std::greater());
      const uint32_t cell = waiting.back().second;
      if (request.among == nullptr) {
        TakeAll(cells_.starts[cell], cells_.starts[cell + 1]);
      } else {
        TakeAmong(*request.among, cells_.starts[cell], cells_.starts[cell + 1]);
      }
    }
    ScoreGathered();
  }

 private:
  std::vector<std::pair<float, uint32_t>> ScoreCells() {
    std::vector<std::pair<float, uint32_t>> scored(cells_.centres.count);
    for (size_t first = 0; first < scored.size(); first += kRowsPerPage) {
      const size_t end = std::min(first + kRowsPerPage, scored.size());
      space_.CodeDistances(ranking_.probes(), cells_.centres.Rows(first, end), distances_.data(),
                           kRowsPerPage);
      std::copy_n(&cells_.centre_spreads[first], end - first, spreads_.begin());
      const PageScores scores = ranking_.Score(distances_.data(), spreads_);
      for (size_t cell = first; cell < end; ++cell) scored[cell] = {scores[cell - first], cell};
    }
    return scored;
  }

  void TakeAll(size_t begin, size_t end) {
    for (size_t first = begin; first < end; first += kRowsPerPage) {
      const ByteRows codes = cells_.codes.Rows(first, std::min(first + kRowsPerPage, end));
      std::copy_n(&cells_.spreads[first], codes.count, spreads_.begin());
      Score(codes, [&](size_t place) { return first + place; });
    }
  }

  void TakeAmong(const RowMask& among, size_t begin, size_t end) {
    for (size_t row = begin; (row = among.Next(row, end)) < end; ++row) {
      __builtin_prefetch(&cells_.spreads[row]);
      for (size_t at = 0; at < space_.code_bytes(); at += 64)
        __builtin_prefetch(&cells_.codes.row(row)[at]);
      gathered_.push_back(row);
      if (gathered_.size() == kRowsPerPage) ScoreGathered();
    }
  }

  void ScoreGathered() {
    if (gathered_.empty()) return;
    const size_t width = space_.code_bytes();
    gathered_codes_.resize(kRowsPerPage * width);
    for (size_t place = 0; place < gathered_.size(); ++place) {
      std::ranges::copy(cells_.codes.row(gathered_[place]), &gathered_codes_[place * width]);
      spreads_[place] = cells_.spreads[gathered_[place]];
    }
    Score({gathered_codes_.data(), gathered_.size(), width},
          [&](size_t place) { return gathered_[place]; });
    gathered_.clear();
  }

  void Score(ByteRows codes, const auto& row_at) {
    space_.CodeDistances(ranking_.probes(), codes, distances_.data(), kRowsPerPage);
    scored_ += codes.count;
    const auto track_at = [&](size_t place) {
      const size_t row = row_at(place);
      return outdated_.Has(row) ? std::nullopt : std::optional(cells_.facets.At(row));
    };
    if (ranking_.Consider(distances_.data(), spreads_, codes.count, track_at))
      scored_at_last_gain_ = scored_;
  }

  const DescriptorSpace& space_;
  const Cells& cells_;
  const RowMask& outdated_;
  Ranking& ranking_;
  std::vector<uint32_t> distances_;
  PageSpreads spreads_;
  std::vector<size_t> gathered_;
  AlignedVector<uint8_t> gathered_codes_;
  size_t scored_ = 0;
  size_t scored_at_last_gain_ = 0;
};

void ScanPages(const DescriptorSpace& space, const IndexVersion& index,
               std::span<Ranking> rankings) {
  std::vector<uint8_t> codes;
  for (const Ranking& ranking : rankings)
    codes.insert(codes.end(), ranking.probes().data,
                 ranking.probes().data + ranking.probes().count * space.code_bytes());
  const ByteRows probes{codes.data(), codes.size() / space.code_bytes(), space.code_bytes()};
  std::vector<uint32_t> distances(probes.count * kRowsPerPage);
  const auto is_cancelled = [](const Ranking& ranking) { return ranking.request().is_cancelled(); };
  for (size_t number = 0; number < index.pages.size(); ++number) {
    if ((number + 1) % kPagesBetweenPolls == 0 && std::ranges::all_of(rankings, is_cancelled))
      return;
    const IndexPage& page = index.pages[number];
    for (size_t row = 0; row < kRowsPerPage; row += 8)
      __builtin_prefetch(&page.statistics->spreads[row]);
    space.CodeDistances(probes, index.CodesOn(number), distances.data(), kRowsPerPage);
    const uint32_t* own_distances = distances.data();
    for (Ranking& ranking : rankings) {
      ranking.Consider(own_distances, page.statistics->spreads, index.RowsOn(number),
                       [&](size_t row) { return &(*page.tracks)[row]; });
      own_distances += ranking.probes().count * kRowsPerPage;
    }
  }
}

}  // namespace

bool IsBetter(const Match& a, const Match& b) {
  return std::tie(a.score, a.track.recording, a.track.uri_hash, a.track.id) <
         std::tie(b.score, b.track.recording, b.track.uri_hash, b.track.id);
}

std::vector<ScanAnswer> ScanIndex(const DescriptorSpace& space, const IndexVersion& index,
                                  const Cells& cells,
                                  std::span<const SearchRequest* const> requests) {
  std::vector<Ranking> rankings;
  rankings.reserve(requests.size());
  for (const SearchRequest* request : requests) rankings.emplace_back(space, index, *request);
  ScanPages(space, index, rankings);
  std::vector<ScanAnswer> answers;
  for (Ranking& ranking : rankings) {
    CellSearch(space, cells, *index.outdated, ranking).Run();
    answers.emplace_back(ranking.Finish()).mean_code = index.sample->mean_code;
  }
  return answers;
}

}  // namespace akin
