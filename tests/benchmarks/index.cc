// The descriptor index in process, on one thread, beside Faiss.

#include "tests/benchmarks/large_library.h"
#include "tests/benchmarks/true_neighbours.h"
#include "tests/support/npy.h"

namespace akin {
namespace {

void MeasureOn(Bench& bench, const std::string& name, const DescriptorSpace& space,
               const Matrix& descriptors, bool asks_faiss) {
  const size_t size = descriptors.rows();
  const std::string work = absl::StrCat(size, " ", name, ", in process: ");
  std::optional<RowIndex> in_cells;
  bench.Report(work + "building", Milliseconds([&] {
                                    in_cells.emplace(space, descriptors, 0, bench.folder / "index");
                                  }) / 1000,
               "s");
  const Search search = in_cells->Among(PassesAll);
  bench.Report(work + "recall at 10",
               RecallOf(search, RowIndex(space, descriptors, SIZE_MAX).Among(PassesAll), size), "",
               "against floats", RecallOf(search, SearchInFloats(space, descriptors), size),
               ">= 0.99");
  Random random(5);
  const double ms = MedianMilliseconds(3000, [&] { search(1 + random.Below(descriptors.rows())); });
  std::optional<double> faiss_ms;
  if (asks_faiss && !bench.python.empty()) {
    const std::string vectors = bench.folder.Write(
        "vectors.npy",
        Npy(std::vector(descriptors.values().begin(), descriptors.values().end()), "<f4",
            absl::StrFormat("(%d, %d)", descriptors.rows(), descriptors.cols())));
    faiss_ms = bench.AskPeer({"faiss", vectors});
  }
  bench.Report(work + "similar", ms, "ms", "Faiss's best", faiss_ms, asks_faiss ? "<= 0.5" : "");
}

}  // namespace

void MeasureIndex(Bench& bench) {
  const RealMusic real(bench);
  const DescriptorSpace& space = real.analyser->models().at(Role::kDefault).space;
  const Blender blender(real, Role::kDefault);
  MeasureOn(bench, "real clips", space, blender.real(), false);
  const size_t size = std::ranges::max(bench.library_sizes);
  for (const bool is_clustered : {true, false}) {
    Matrix descriptors(size, space.dimensions());
    for (size_t id = 1; id <= size; ++id)
      std::ranges::copy(is_clustered ? blender.Blend(id) : blender.Unclustered(id),
                        descriptors.row(id - 1).begin());
    MeasureOn(bench, is_clustered ? "blends" : "unclustered", space, descriptors, is_clustered);
  }
}

}  // namespace akin
