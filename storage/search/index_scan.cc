#include "storage/search/index_scan.h"

#include <algorithm>
#include <cfloat>
#include <numeric>
#include <tuple>

#include "storage/search/hub_statistics.h"
#include "storage/search/lowest_first.h"

namespace akin {
namespace {

constexpr size_t kPagesBetweenPolls = 256;
// Of a cell. The kernels fetch the rest ahead of their work.
constexpr size_t kLeadBytes = 4096;
constexpr size_t kRowsConsideredAtOnce = 4096;
constexpr size_t kMostRefusalsOnPage = 4;

// A search of cells ends when it has scored this many rows, and kPatience times as many again as it
// took to reach the last that gained a place. So it looks further where the library is less
// clustered.
constexpr size_t kLeastRowsScored = 1500;
constexpr size_t kPatience = 4;
// The best under a filter, or for several seeds, lie further from where the cells are judged.
constexpr size_t kLeastRowsScoredAfar = 8000;

using PageScores = std::array<float, kRowsPerPage>;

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
  ByteRows probes() const { return space_.RowsOf(codes_); }
  bool is_full() const { return best_.size() >= request_.count; }

  // Of as many rows as have spreads. `distances` has a page's worth for each probe.
  PageScores Score(const uint32_t* distances, std::span<const DistanceSpread> spreads) const {
    return CombineProbes<kRowsPerPage>(request_, [&](size_t probe) {
      PageScores scores{};
      space_.Scores(distances + probe * kRowsPerPage, spreads_[probe], spreads, scores.data());
      return scores;
    });
  }

  // Lets some rows compete for a place, the best first, so that the facets of few are looked at.
  // After `most_refusals`, putting them in order costs more than it spares. `track_at` gives
  // nothing for one that is gone. Returns how many rows reach to the last that gains a place.
  size_t Consider(std::span<float> scores, size_t most_refusals, const auto& track_at,
                  const auto& spread_at) {
    if (request_.count == 0) return 0;
    size_t reach = 0;
    size_t refusals = 0;
    const auto offer = [&](size_t row, float score) {
      if (const auto track = track_at(row); track && request_.accept(*track)) {
        Keep({*track, score, 0, spread_at(row)});
        reach = std::max(reach, row + 1);
      } else {
        ++refusals;
      }
    };
    for (LowestFirst rows(scores); refusals < most_refusals;) {
      const float score = rows.lowest();
      if (score > Bound()) return reach;
      offer(rows.Take(), score);
    }
    for (size_t row = 0; row < scores.size(); ++row) {
      if (scores[row] <= Bound()) offer(row, scores[row]);
    }
    return reach;
  }

  ScanAnswer Finish() {
    std::ranges::sort_heap(best_, IsBetter);
    return {std::move(best_), std::move(spreads_), {}};
  }

 private:
  float Bound() const { return is_full() ? best_.front().score : FLT_MAX; }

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
        distances_(ranking.probes().count * kRowsPerPage) {}

  void Run() {
    const SearchRequest& request = ranking_.request();
    const bool is_afar = request.among != nullptr || ranking_.probes().count > 1;
    const size_t least_rows = is_afar ? kLeastRowsScoredAfar : kLeastRowsScored;
    const auto may_be_enough = [&] {
      return considered_ + rows_.size() >= least_rows + kPatience * considered_at_last_gain_;
    };
    if (cells_.size() == 0) return;
    std::vector<float> cell_scores = ScoreCells();
    rows_.reserve(2 * kRowsConsideredAtOnce);
    scores_.reserve(rows_.capacity());
    LowestFirst waiting(cell_scores);
    for (size_t taken = 1; waiting.lowest() < INFINITY; ++taken) {
      if (taken % kPagesBetweenPolls == 0 && request.is_cancelled()) return;
      const size_t cell = waiting.Take();
      if (request.among == nullptr) {
        TakeAll(cells_.starts[cell], cells_.starts[cell + 1]);
      } else {
        TakeAmong(*request.among, cells_.starts[cell], cells_.starts[cell + 1]);
      }
      if (rows_.size() < kRowsConsideredAtOnce && !may_be_enough()) continue;
      Consider();
      if (ranking_.is_full() && may_be_enough()) return;
    }
    Consider();
  }

 private:
  // Appends to `scores_`, for up to a page.
  void Score(ByteRows codes, std::span<const DistanceSpread> spreads) {
    Prefetch(spreads);
    space_.CodeDistances(ranking_.probes(), codes, distances_.data(), kRowsPerPage);
    const PageScores scores = ranking_.Score(distances_.data(), spreads);
    scores_.insert(scores_.end(), scores.begin(), scores.begin() + std::ssize(spreads));
  }

  std::vector<float> ScoreCells() {
    scores_.reserve(cells_.centres.count);
    for (size_t first = 0; first < cells_.centres.count; first += kRowsPerPage) {
      const size_t end = std::min(first + kRowsPerPage, cells_.centres.count);
      Score(cells_.centres.Rows(first, end), cells_.centre_spreads.subspan(first, end - first));
    }
    return std::exchange(scores_, {});
  }

  void TakeAll(size_t begin, size_t end) {
    const ByteRows codes = cells_.codes.Rows(begin, end);
    Prefetch(std::span(codes.data, std::min(kLeadBytes, codes.count * codes.row_bytes)));
    rows_.resize(rows_.size() + codes.count);
    std::iota(rows_.end() - static_cast<ptrdiff_t>(codes.count), rows_.end(), begin);
    for (size_t first = begin; first < end; first += kRowsPerPage) {
      const size_t count = std::min(kRowsPerPage, end - first);
      Score(cells_.codes.Rows(first, first + count), cells_.spreads.subspan(first, count));
    }
  }

  void TakeAmong(const RowMask& among, size_t begin, size_t end) {
    for (size_t row = begin; (row = among.Next(row, end)) < end; ++row) {
      __builtin_prefetch(&cells_.spreads[row]);
      Prefetch(cells_.codes.row(row));
      rows_.push_back(row);
      if (rows_.size() - scores_.size() == kRowsPerPage) ScoreScattered();
    }
  }

  // The rows that have no score yet.
  void ScoreScattered() {
    const std::span<const uint32_t> rows = std::span(rows_).subspan(scores_.size());
    if (rows.empty()) return;
    const size_t width = space_.code_bytes();
    gathered_codes_.resize(kRowsPerPage * width);
    std::array<DistanceSpread, kRowsPerPage> spreads;
    for (size_t place = 0; place < rows.size(); ++place) {
      std::ranges::copy(cells_.codes.row(rows[place]), &gathered_codes_[place * width]);
      spreads[place] = cells_.spreads[rows[place]];
    }
    Score({gathered_codes_.data(), rows.size(), width}, std::span(spreads).first(rows.size()));
  }

  void Consider() {
    ScoreScattered();
    const auto track_at = [&](size_t place) {
      const size_t row = rows_[place];
      return outdated_.Has(row) ? std::nullopt : std::optional(cells_.facets.At(row));
    };
    const size_t reach = ranking_.Consider(
        scores_, SIZE_MAX, track_at, [&](size_t place) { return cells_.spreads[rows_[place]]; });
    if (reach > 0) considered_at_last_gain_ = considered_ + reach;
    considered_ += rows_.size();
    rows_.clear();
    scores_.clear();
  }

  const DescriptorSpace& space_;
  const Cells& cells_;
  const RowMask& outdated_;
  Ranking& ranking_;
  std::vector<uint32_t> distances_;
  AlignedVector<uint8_t> gathered_codes_;
  // Those that wait to be considered, and the scores of the first of them.
  std::vector<uint32_t> rows_;
  std::vector<float> scores_;
  size_t considered_ = 0;
  size_t considered_at_last_gain_ = 0;
};

void ScanPages(const DescriptorSpace& space, const IndexVersion& index,
               std::span<Ranking> rankings) {
  std::vector<uint8_t> codes;
  for (const Ranking& ranking : rankings)
    codes.insert(codes.end(), ranking.probes().data,
                 ranking.probes().data + ranking.probes().count * space.code_bytes());
  const ByteRows probes = space.RowsOf(codes);
  std::vector<uint32_t> distances(probes.count * kRowsPerPage);
  const auto is_cancelled = [](const Ranking& ranking) { return ranking.request().is_cancelled(); };
  for (size_t number = 0; number < index.pages.size(); ++number) {
    if ((number + 1) % kPagesBetweenPolls == 0 && std::ranges::all_of(rankings, is_cancelled))
      return;
    const IndexPage& page = index.pages[number];
    Prefetch(std::span(page.statistics->spreads));
    space.CodeDistances(probes, index.CodesOn(number), distances.data(), kRowsPerPage);
    const uint32_t* own_distances = distances.data();
    for (Ranking& ranking : rankings) {
      // Of the whole page, so that a score does not depend on whether its row falls in a loop's
      // tail.
      PageScores scores = ranking.Score(own_distances, page.statistics->spreads);
      ranking.Consider(
          std::span(scores).first(index.RowsOn(number)), kMostRefusalsOnPage,
          [&](size_t row) { return &(*page.tracks)[row]; },
          [&](size_t row) { return page.statistics->spreads[row]; });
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
