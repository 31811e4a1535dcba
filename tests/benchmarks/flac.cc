#include <ctime>

#include "models/audio/decode.h"
#include "tests/benchmarks/benchmarks.h"

namespace akin {
namespace {

double MedianCpuMilliseconds(const std::string& file) {
  std::vector<double> times(15);
  for (double& time : times) {
    const std::clock_t start = std::clock();
    Must(DecodeFile(file));
    time = 1000.0 * (std::clock() - start) / CLOCKS_PER_SEC;
  }
  return Quantile(times, 0.5);
}

}  // namespace

void MeasureFlacFrames(Bench& bench) {
  constexpr int kSongs = 3;
  const std::string songs = bench.MakeFiles("parsed.flac", kSongs, 240,
                                            {"-ar", "44100", "-ac", "2", "-sample_fmt", "s16"});
  double ours_ms = 0;
  double ffmpegs_ms = 0;
  for (int i = 0; i < kSongs; ++i) {
    const std::string song = absl::StrCat(songs, "/", i, ".flac");
    // Without the size of its largest frame, the same audio is left to FFmpeg's parser.
    const std::string vague =
        bench.folder.Write("vague.flac", Contents(song).replace(15, 3, 3, '\0'));
    ours_ms += MedianCpuMilliseconds(song) / kSongs;
    ffmpegs_ms += MedianCpuMilliseconds(vague) / kSongs;
  }
  bench.Report("decoding a four-minute FLAC", ours_ms, "ms", "with FFmpeg's parser", ffmpegs_ms);
}

}  // namespace akin
