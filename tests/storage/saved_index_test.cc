// The indexes as they are saved, opened and changed, against plain lists of their tracks.

#include <map>
#include <set>

#include "models/math/kernels.h"
#include "models/training/corpus/fit_space.h"
#include "storage/search/near_pairs.h"
#include "storage/search/ranker.h"
#include "storage/search/tag_index.h"
#include "tests/support/expect.h"
#include "tests/support/random_tracks.h"

namespace akin {
namespace {

template <typename Index>
std::unique_ptr<Index> SavedAndOpened(const Index& index, const std::string& path) {
  IndexFileWriter writer(path);
  Must(index.Save([](const auto& /*take*/) { return absl::OkStatus(); }, NeverCancelled, writer));
  IndexFile file = Must(std::move(writer).Finish({}));
  if (!path.empty()) file = Must(IndexFile::Open(path));
  return std::unique_ptr<Index>(static_cast<Index*>(index.Open(file).release()));
}

// Adds, replaces and removes tracks in each index, and in the list.
template <typename DescriptorOf>
void ChangeRandomly(const std::vector<TrackIndex*>& indexes, std::map<TrackId, Track>& tracks,
                    size_t id_count, double share, Random& random,
                    const DescriptorOf& descriptor_of) {
  std::vector<TrackId> ids;
  std::vector<IndexEntry> entries;
  for (size_t id = 1; id <= id_count; ++id) {
    if (!random.Chance(share)) continue;
    tracks.erase(ids.emplace_back(id));
    if (random.Chance(0.2)) continue;
    Track& track = tracks[id] = RandomTrack(id, random);
    track.is_missing = random.Chance(0.1);
    entries.push_back(indexes.front()->EntryOf(track, descriptor_of(track)).value());
  }
  for (TrackIndex* index : indexes) index->Replace(ids, entries);
}

TEST(IndexFileTest, AFlippedBitIsNoticedAnywhereInAFileThatSeveralThreadsCheck) {
  const TempFolder folder;
  const std::string path = folder / "large.index";
  IndexFileWriter writer(path);
  writer.Write(std::vector<uint8_t>(40 << 20));
  Must(std::move(writer).Finish({}));
  const std::string bytes = Contents(path);
  EXPECT_EQ(Must(IndexFile::Open(path)).Next<uint8_t>().size(), 40 << 20);
  for (const size_t at : {size_t{0}, (size_t{16} << 20) - 1, size_t{16} << 20, size_t{39} << 20,
                          bytes.size() - 9, bytes.size() - 1}) {
    std::string damaged = bytes;
    damaged[at] ^= 1;
    EXPECT_TRUE(absl::IsDataLoss(IndexFile::Open(folder.Write("damaged.index", damaged)).status()))
        << at;
  }
}

TEST(TagIndexTest, FindsWhatReadingEveryTrackFinds) {
  const TempFolder folder;
  Random random(1);
  std::map<TrackId, Track> tracks;
  auto index = std::make_unique<TagIndex>();
  size_t found_in_all = 0;
  for (int round = 0; round < 12; ++round) {
    ChangeRandomly({index.get()}, tracks, 700, round == 0 ? 1 : 0.1, random,
                   [](const Track& /*track*/) { return std::vector<float>(); });
    if (round % 3 != 2) index = SavedAndOpened(*index, round % 2 == 0 ? folder / "tags" : "");
    for (int query = 0; query < 25; ++query) {
      const TextQuery text(AnyOf<const char*>(
          {"", "", "bjork", "ja z", "jayz", "k", "!!!", "2", "京", "ink 1", "mp3", "none"},
          random));
      const Sieve sieve = RandomSieve(random);
      const TrackId after = random.Below(300);
      std::vector<std::tuple<TrackId, bool, int>> expected;
      for (const auto& [id, track] : tracks) {
        if (id <= after || !sieve.Passes(track)) continue;
        if (const int score = text.Score(SearchTextOf(track)); score > 0)
          expected.emplace_back(id, track.is_missing, score);
      }
      std::vector<std::tuple<TrackId, bool, int>> found;
      index->Find(text, sieve, after, [&](const TagIndex::Hit& hit) {
        found.emplace_back(hit.id, hit.is_missing, hit.score);
        return true;
      });
      ASSERT_EQ(found, expected) << "round " << round << ", query " << query;
      found_in_all += found.size();
    }
  }
  EXPECT_GT(found_in_all, 5000);
}

class CellsTest : public testing::TestWithParam<Metric> {
 protected:
  static constexpr size_t kIds = 24'000;

  // In 300 clusters that overlap.
  static std::vector<float> DescriptorOf(uint64_t recording) {
    std::vector<float> values(32);
    std::vector<float> noise(values.size());
    Random(recording % 300).FillNormal(1, values);
    Random(recording).FillNormal(0.6F, noise);
    AddScaled(noise, 1, values);
    if (GetParam() == Metric::kCosine) ScaleToUnitLength(values);
    return values;
  }

  static DescriptorSpace MakeSpace() {
    Matrix examples;
    for (uint64_t recording = 0; recording < 600; ++recording)
      examples.AppendRow(DescriptorOf(recording));
    return FitSpace(
        GetParam(), examples,
        GetParam() == Metric::kL1 ? HubCorrection::kStandardScore : HubCorrection::kReach);
  }

  void Change(double share) {
    ChangeRandomly({large_.get(), exact_.get()}, tracks_, kIds, share, random_,
                   [](const Track& track) { return DescriptorOf(track.recording); });
  }

  std::set<TrackId> Nearest(const DescriptorIndex& index, uint64_t seed, const Sieve& sieve) const {
    const RowMask among = index.Select(sieve);
    const SearchRequest request{{{DescriptorOf(seed), seed}},
                                {},
                                10,
                                [&](const Facets& track) { return sieve.Passes(track); },
                                NeverCancelled,
                                sieve.PassesAll() ? nullptr : &among};
    std::set<TrackId> ids;
    for (const Match& match : index.Scan(request).matches) {
      EXPECT_EQ(match.track.recording, tracks_.at(match.track.id).recording);
      EXPECT_TRUE(sieve.Passes(tracks_.at(match.track.id)));
      ids.insert(match.track.id);
    }
    return ids;
  }

  void ExpectAgreement(double least_recall) {
    ASSERT_EQ(large_->size(), tracks_.size());
    size_t wanted = 0;
    size_t hits = 0;
    for (int query = 0; query < 60; ++query) {
      const Sieve sieve = query % 2 == 0 ? Sieve(Filter()) : RandomSieve(random_);
      const uint64_t seed = random_.Next();
      const std::set<TrackId> best = Nearest(*exact_, seed, sieve);
      const std::set<TrackId> found = Nearest(*large_, seed, sieve);
      ASSERT_EQ(found.size(), best.size());
      wanted += best.size();
      for (const TrackId id : found) hits += best.count(id);
    }
    EXPECT_GE(hits, least_recall * wanted);

    const Sieve sieve = RandomSieve(random_);
    std::array<std::map<TrackId, Code>, 2> visited;
    large_->ForEach(sieve, [&](const Facets& track, CodeView code) {
      visited[0][track.id].assign(code.begin(), code.end());
    });
    exact_->ForEach(sieve, [&](const Facets& track, CodeView code) {
      visited[1][track.id].assign(code.begin(), code.end());
    });
    EXPECT_TRUE(visited[0] == visited[1]);
    for (TrackId id = 1; id < 300; ++id)
      EXPECT_EQ(large_->Find({&id, 1}).size(), tracks_.count(id));
  }

  TempFolder folder_;
  Random random_{1};
  std::map<TrackId, Track> tracks_;
  const DescriptorSpace space_ = MakeSpace();
  std::unique_ptr<DescriptorIndex> large_ = std::make_unique<DescriptorIndex>(space_, 1000);
  std::unique_ptr<DescriptorIndex> exact_ = std::make_unique<DescriptorIndex>(space_);
};

TEST_P(CellsTest, FindNearlyWhatAnExactScanDoesThroughChangesAndSaves) {
  Change(1);
  large_ = SavedAndOpened(*large_, folder_ / "cells");
  ExpectAgreement(0.99);
  // The cells keep their reference sample for a while, which shifts the scores a little.
  Change(0.05);
  ExpectAgreement(0.95);
  large_ = SavedAndOpened(*large_, "");
  ExpectAgreement(0.95);
  Change(0.5);
  large_ = SavedAndOpened(*large_, folder_ / "cells");
  ExpectAgreement(0.99);
}

TEST_P(CellsTest, AnOrdinaryIndexGivesTheSameScoresAfterASave) {
  Change(0.1);
  Change(0.1);
  const SearchRequest request{
      {{DescriptorOf(7), 7}}, {}, 50, [](const Facets& /*track*/) { return true; }};
  const std::vector<Match> before = exact_->Scan(request).matches;
  const std::vector<Match> after =
      SavedAndOpened(*exact_, folder_ / "exact")->Scan(request).matches;
  EXPECT_TRUE(std::ranges::equal(before, after, [](const Match& a, const Match& b) {
    return a.track.id == b.track.id && a.score == b.score;
  }));
}

INSTANTIATE_TEST_SUITE_P(Metrics, CellsTest, testing::Values(Metric::kL1, Metric::kCosine));

TEST(NearPairsTest, FindsEachPlantedCopyOnce) {
  constexpr size_t kOriginals = 10'000;
  constexpr size_t kCopies = 200;
  Matrix descriptors(kOriginals + kCopies, 192);
  Random(1).FillNormal(1, descriptors.values());
  for (size_t copy = 0; copy < kCopies; ++copy)
    AddScaled(descriptors.row(copy), 3, descriptors.row(kOriginals + copy));
  for (size_t row = 0; row < descriptors.rows(); ++row) ScaleToUnitLength(descriptors.row(row));
  const DescriptorSpace space = FitSpace(Metric::kCosine, descriptors);
  NearPairs pairs(space);
  for (size_t row = 0; row < descriptors.rows(); ++row)
    pairs.Add(space.Encode(descriptors.row(row)));
  ThreadPool pool(2);
  pairs.Search(pool, [](size_t /*done*/) { return true; });
  for (uint32_t copy = 0; copy < kCopies; ++copy) {
    EXPECT_EQ(std::ranges::count(pairs.PartnersOf(copy), kOriginals + copy) +
                  std::ranges::count(pairs.PartnersOf(kOriginals + copy), copy),
              1);
  }
}

}  // namespace
}  // namespace akin
