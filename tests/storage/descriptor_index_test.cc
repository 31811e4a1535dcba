#include "storage/search/descriptor_index.h"

#include <algorithm>
#include <set>

#include "common/parallel.h"
#include "models/math/kernels.h"
#include "models/math/random.h"
#include "models/training/corpus/fit_space.h"
#include "storage/search/ranker.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

constexpr size_t kRecordings = 1300;

class IndexTest : public testing::TestWithParam<Metric> {
 protected:
  static Matrix MakeDescriptors() {
    Matrix descriptors(kRecordings, 12);
    Random(1).FillNormal(1, descriptors.values());
    for (size_t row = 0; row < kRecordings && GetParam() == Metric::kCosine; ++row)
      ScaleToUnitLength(descriptors.row(row));
    return descriptors;
  }
  static uint64_t KeyOf(size_t recording) { return Random(recording).Next(); }
  static Facets TrackOf(TrackId id, size_t recording) {
    return {.id = id, .recording = KeyOf(recording)};
  }

  SearchRequest Around(size_t recording, size_t count) const {
    const std::span<const float> values = descriptors_.row(recording);
    SearchRequest request;
    request.seeds = {{{values.begin(), values.end()}, KeyOf(recording)}};
    request.count = count;
    request.accept = [](const Facets& /*track*/) { return true; };
    return request;
  }

  void PutAll(DescriptorIndex& index, const std::map<TrackId, size_t>& tracks) const {
    index.Update([&](DescriptorIndex::Draft& draft) {
      for (const auto& [id, recording] : tracks)
        draft.Put(TrackOf(id, recording), space_.Encode(descriptors_.row(recording)));
    });
  }

  static std::map<TrackId, size_t> FirstTracks(size_t count) {
    std::map<TrackId, size_t> tracks;
    for (size_t i = 0; i < count; ++i) tracks[i] = i;
    return tracks;
  }

  double Distance(size_t a, size_t b) const {
    return space_.CodeDistance(space_.Encode(descriptors_.row(a)),
                               space_.Encode(descriptors_.row(b)));
  }

  // From scratch, against the lowest keys among the recordings of `tracks`.
  DistanceSpread PlainSpread(size_t recording, const std::map<TrackId, size_t>& tracks) const {
    std::map<uint64_t, size_t> sample;
    for (const auto& [id, other] : tracks) sample[KeyOf(other)] = other;
    while (sample.size() > kReferenceSampleSize) sample.erase(std::prev(sample.end()));
    sample.erase(KeyOf(recording));
    double sum = 0;
    double squares = 0;
    for (const auto& [key, other] : sample) {
      sum += Distance(recording, other);
      squares += Distance(recording, other) * Distance(recording, other);
    }
    return SpreadOf(sample.size(), sum, squares, space_.typical_spread());
  }

  const Matrix descriptors_ = MakeDescriptors();
  const DescriptorSpace space_ =
      FitSpace(GetParam(), descriptors_,
               GetParam() == Metric::kL1 ? HubCorrection::kStandardScore : HubCorrection::kReach);
};

TEST_P(IndexTest, AnyHistoryGivesTheAnswersOfAFreshLoad) {
  DescriptorIndex index(space_);
  std::map<TrackId, size_t> tracks;
  Random random(2);
  // It grows past the size of the reference sample, and then shrinks below it again.
  for (int step = 1; step <= 4000; ++step) {
    index.Update([&](DescriptorIndex::Draft& draft) {
      for (size_t left = step <= 4 ? 1 : 1 + random.Below(6); left > 0; --left) {
        const auto id = static_cast<TrackId>(random.Below(3000));
        if (random.Chance(step <= 2500 ? 0.95 : 0.05)) {
          tracks[id] = random.Below(kRecordings);
          draft.Put(TrackOf(id, tracks[id]), space_.Encode(descriptors_.row(tracks[id])));
        } else {
          tracks.erase(id);
          draft.Remove(id);
        }
      }
    });
    if (step > 4 && step % 500 != 0) continue;

    DescriptorIndex fresh(space_);
    PutAll(fresh, tracks);
    const size_t seed = random.Below(kRecordings);
    const std::vector<Match> best = index.Scan(Around(seed, 10)).matches;
    const std::vector<Match> all = fresh.Scan(Around(seed, 5000)).matches;
    ASSERT_EQ(all.size(), tracks.size());
    ASSERT_EQ(best.size(), std::min<size_t>(10, tracks.size()));
    EXPECT_TRUE(std::ranges::is_sorted(all, {}, &Match::score));
    for (size_t rank = 0; rank < best.size(); ++rank) {
      EXPECT_EQ(best[rank].track.id, all[rank].track.id);
      EXPECT_EQ(best[rank].score, all[rank].score);
      const size_t found = tracks.at(best[rank].track.id);
      const DistanceSpread a = PlainSpread(seed, tracks);
      const DistanceSpread b = PlainSpread(found, tracks);
      EXPECT_NEAR(best[rank].score,
                  GetParam() == Metric::kL1
                      ? StandardScore(Distance(seed, found), a, b)
                      : ReachScore(Distance(seed, found), a, b, space_.typical_spread(), 0.5F),
                  1e-5);
    }
  }
}

TEST_P(IndexTest, AFilterAppliesBeforeTheBestAreTaken) {
  DescriptorIndex index(space_);
  PutAll(index, FirstTracks(500));
  SearchRequest request = Around(1, 10);
  request.accept = [](const Facets& track) { return track.id % 50 == 0; };
  const std::vector<Match> matches = index.Scan(request).matches;
  EXPECT_EQ(matches.size(), 10);
  for (const Match& match : matches) EXPECT_EQ(match.track.id % 50, 0);
}

TEST_P(IndexTest, SharedPassesAnswerAsLoneOnesAndSeeWholeUpdates) {
  const auto ranking = [](const std::vector<Match>& matches) {
    std::vector<std::pair<TrackId, float>> pairs;
    for (const Match& match : matches) pairs.emplace_back(match.track.id, match.score);
    return pairs;
  };
  DescriptorIndex index(space_);
  const auto toggle = [&](bool present) {
    if (present) return PutAll(index, FirstTracks(kRecordings));
    index.Update([](DescriptorIndex::Draft& draft) {
      for (TrackId id = 0; id < 400; ++id) draft.Remove(id);
    });
  };
  std::array<std::set<std::vector<std::pair<TrackId, float>>>, 32> allowed;
  for (const bool present : {true, false}) {
    toggle(present);
    for (size_t seed = 0; seed < 32; ++seed)
      allowed[seed].insert(ranking(index.Scan(Around(seed, 5)).matches));
  }
  ThreadPool(33).ForEach(33, [&](size_t seed) {
    for (int round = 0; round < 40; ++round) {
      if (seed == 32) {
        toggle(round % 2 == 0);
      } else {
        EXPECT_TRUE(allowed[seed].contains(ranking(index.Scan(Around(seed, 5)).matches)));
      }
    }
  });
}

TEST_P(IndexTest, TheRankerAgreesWithTheScanUpToRoundingAndReplacesWhatIsLeftOut) {
  DescriptorIndex index(space_);
  PutAll(index, FirstTracks(500));
  SearchRequest request = Around(1, 100);
  request.seeds.push_back(Around(2, 0).seeds.front());
  request.unlike = Around(3, 0).seeds;
  const std::vector<Match> ranked =
      Must(RankNeighbours(index, request, {[&](TrackId id) {
                            const std::span<const float> row = descriptors_.row(id);
                            return id % 2 == 0 ? std::vector(row.begin(), row.end())
                                               : std::vector<float>();
                          }}));
  ASSERT_EQ(ranked.size(), 100);
  EXPECT_TRUE(std::ranges::is_sorted(ranked, IsBetter));

  // Each probe alone, combined as SearchRequest says.
  std::map<TrackId, float> expected;
  for (const size_t probe : {1, 2, 3}) {
    for (const Match& alone : index.Scan(Around(probe, 500)).matches)
      expected[alone.track.id] += probe == 3 ? -std::min(alone.score, 0.0F) / 2 : alone.score / 2;
  }
  for (const Match& match : index.Scan(request).matches)
    EXPECT_NEAR(match.score, expected[match.track.id], 1e-5);
  for (const Match& match : ranked) {
    EXPECT_EQ(match.track.id % 2, 0);
    EXPECT_NEAR(match.score, expected[match.track.id], 0.1);
  }
}

TEST_P(IndexTest, CodesKeepTheMetric) {
  for (size_t i = 1; i < 20; ++i) {
    double exact = 0;
    for (size_t d = 0; d < 12; ++d) exact += std::abs(descriptors_(0, d) - descriptors_(i, d));
    if (GetParam() == Metric::kCosine) exact = 1 - Dot(descriptors_.row(0), descriptors_.row(i));
    EXPECT_NEAR(Distance(0, i) * space_.unit(), exact, 0.02 * exact);
  }
}

INSTANTIATE_TEST_SUITE_P(Metrics, IndexTest, testing::Values(Metric::kL1, Metric::kCosine));

}  // namespace
}  // namespace akin
