#include "storage/search/hub_statistics.h"

#include <algorithm>

#include "common/parallel.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

// A small change is not worth starting a thread, and should leave the other cores to queries.
int ThreadsFor(size_t distances) { return distances > 20'000'000 ? AvailableCores() : 1; }

AKIN_VECTOR_LOOPS void Accumulate(std::span<const uint32_t> distances, bool subtract,
                                  DistanceSums* sums) {
  for (size_t i = 0; i < distances.size(); ++i) {
    const uint64_t distance = distances[i];
    sums[i].plain += subtract ? -distance : distance;
    sums[i].squared += subtract ? -(distance * distance) : distance * distance;
  }
}

// To the sums of `rows`, which are at most a page.
void AddDistances(const DescriptorSpace& space, ByteRows references, ByteRows rows, bool subtract,
                  DistanceSums* sums) {
  constexpr size_t kAtOnce = 24;
  std::array<uint32_t, kAtOnce * kRowsPerPage> distances;
  for (size_t first = 0; first < references.count; first += kAtOnce) {
    const ByteRows some = references.Rows(first, std::min(first + kAtOnce, references.count));
    space.CodeDistances(some, rows, distances.data(), kRowsPerPage);
    for (size_t q = 0; q < some.count; ++q) {
      Accumulate({&distances[q * kRowsPerPage], rows.count}, subtract, sums);
    }
  }
}

bool Holds(const ReferenceSample& sample, uint64_t recording) {
  return !sample.recordings.empty() && recording <= sample.recordings.back() &&
         std::ranges::binary_search(sample.recordings, recording);
}

void UpdateSpreads(const DescriptorSpace& space, size_t page, IndexVersion& index) {
  PageStatistics& statistics = index.pages[page].statistics.Edit();
  const DistanceSpread typical = space.typical_spread();
  for (size_t r = 0; r < index.RowsOn(page); ++r) {
    statistics.spreads[r] = SpreadFrom(statistics.sums[r], (*index.pages[page].tracks)[r].recording,
                                       *index.sample, typical);
  }
}

std::vector<uint8_t> CodesOnlyIn(const ReferenceSample& sample, const ReferenceSample& other,
                                 const DescriptorSpace& space) {
  std::vector<uint8_t> codes;
  for (size_t i = 0; i < sample.recordings.size(); ++i) {
    const CodeView code = space.RowsOf(sample.codes).row(i);
    if (!Holds(other, sample.recordings[i])) codes.insert(codes.end(), code.begin(), code.end());
  }
  return codes;
}

}  // namespace

// A track's distance to its own recording is zero, so only the count has to leave it out.
DistanceSpread SpreadFrom(const DistanceSums& sums, uint64_t recording,
                          const ReferenceSample& sample, const DistanceSpread& typical) {
  return SpreadOf(sample.recordings.size() - (Holds(sample, recording) ? 1 : 0),
                  static_cast<double>(sums.plain), static_cast<double>(sums.squared), typical);
}

void SampleChooser::Offer(uint64_t recording, CodeView code) {
  if (lowest_.size() == kReferenceSampleSize && recording > lowest_.rbegin()->first) return;
  lowest_.try_emplace(recording, code.begin(), code.end());
  if (lowest_.size() > kReferenceSampleSize) lowest_.erase(std::prev(lowest_.end()));
}

ReferenceSample SampleChooser::Sample() const {
  ReferenceSample sample;
  for (const auto& [recording, code] : lowest_) {
    sample.recordings.push_back(recording);
    sample.codes.insert(sample.codes.end(), code.begin(), code.end());
    sample.mean_code.resize(code.size());
    std::ranges::transform(sample.mean_code, code, sample.mean_code.begin(), std::plus<float>());
  }
  Scale(1.0F / std::max<size_t>(lowest_.size(), 1), sample.mean_code);
  return sample;
}

bool MayAffect(const ReferenceSample& sample, uint64_t recording) {
  return sample.recordings.size() < kReferenceSampleSize || recording <= sample.recordings.back();
}

void Resample(const DescriptorSpace& space, IndexVersion& index) {
  SampleChooser chooser;
  for (size_t row = 0; row < index.row_count; ++row)
    chooser.Offer(index.TrackAt(row).recording, index.CodeAt(row));
  ReferenceSample sample = chooser.Sample();
  const std::vector<uint8_t> joined = CodesOnlyIn(sample, *index.sample, space);
  const std::vector<uint8_t> left = CodesOnlyIn(*index.sample, sample, space);
  if (joined.empty() && left.empty()) return;
  index.sample.Edit() = std::move(sample);
  const size_t changes = (joined.size() + left.size()) / space.code_bytes();
  ThreadPool(ThreadsFor(changes * index.row_count)).ForEach(index.pages.size(), [&](size_t page) {
    if (std::ranges::count(index.pages[page].statistics->is_measured, true) == 0) return;
    DistanceSums* sums = index.pages[page].statistics.Edit().sums.data();
    AddDistances(space, space.RowsOf(joined), index.CodesOn(page), false, sums);
    AddDistances(space, space.RowsOf(left), index.CodesOn(page), true, sums);
    UpdateSpreads(space, page, index);
  });
}

void MeasureNewRows(const DescriptorSpace& space, std::span<const size_t> pages,
                    IndexVersion& index) {
  ThreadPool pool(ThreadsFor(pages.size() * kRowsPerPage * kReferenceSampleSize));
  pool.ForEach(pages.size(), [&](size_t i) {
    const size_t page = pages[i];
    PageStatistics& statistics = index.pages[page].statistics.Edit();
    for (size_t begin = 0, end = 0; begin < index.RowsOn(page); begin = end + 1) {
      for (end = begin; end < index.RowsOn(page) && !statistics.is_measured[end]; ++end) {
        statistics.is_measured[end] = true;
        statistics.sums[end] = {};
      }
      if (end == begin) continue;
      AddDistances(space, space.RowsOf(index.sample->codes), index.CodesOn(page).Rows(begin, end),
                   false, &statistics.sums[begin]);
    }
    UpdateSpreads(space, page, index);
  });
}

std::vector<DistanceSums> SumDistances(const DescriptorSpace& space, const ReferenceSample& sample,
                                       ByteRows codes) {
  std::vector<DistanceSums> sums(codes.count);
  const ByteRows references = space.RowsOf(sample.codes);
  if (codes.count > 1) {
    AddDistances(space, references, codes, false, sums.data());
  } else {
    // The kernels are quick only on many rows.
    std::vector<uint32_t> distances(references.count);
    space.CodeDistances(codes, references, distances.data(), distances.size());
    for (const uint64_t distance : distances) {
      sums[0].plain += distance;
      sums[0].squared += distance * distance;
    }
  }
  return sums;
}

}  // namespace akin
