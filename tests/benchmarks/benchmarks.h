#pragma once

#include <chrono>
#include <cmath>
#include <functional>
#include <optional>

#include "common/table.h"
#include "tests/support/programs.h"

// The parts of speed_benchmark. docs/performance.md gives the method of each.

namespace akin {

struct Bench {
  // Whole songs at 44.1 kHz, from which the files to add are cut.
  std::string music;
  // Any clips, whose descriptors the large libraries are made from.
  std::string clips;
  // Of installed peers; empty to go without.
  std::string musly;
  std::string python;
  // Where libraries are kept from one run to the next; empty to keep none.
  std::string keep;
  std::vector<size_t> library_sizes = {1000, 100'000, 1'000'000};
  size_t file_count = 60;

  TempFolder folder;
  Table table{{"WORK", ">AKIN", "AGAINST", ">", ">RATIO", "TARGET"}};

  // A figure beside that of a peer or a limit, if there is one.
  void Report(const std::string& work, double figure, const std::string& unit,
              const std::string& against = "", std::optional<double> other = std::nullopt,
              const std::string& target = "");
  std::string KeptPath(const std::string& name) const {
    return keep.empty() ? folder / name : keep + "/" + name;
  }
  // What peers.py prints for these arguments.
  std::optional<double> AskPeer(const Arguments& arguments) const;
  // `count` files that differ, in a folder of their own.
  std::string MakeFiles(const std::string& name, size_t count, int seconds,
                        const Arguments& encoding) const;
};

inline const Arguments kMp3 = {"-ar", "44100", "-ac", "2", "-b:a", "192k", "-compression_level",
                               "9"};

void MeasureAdding(Bench& bench);
void MeasureAnalysis(Bench& bench);
void MeasureFlacFrames(Bench& bench);
void MeasurePostgres(Bench& bench);
void MeasureTraining(Bench& bench);
void MeasureIndex(Bench& bench);
void MeasureLibraries(Bench& bench);

inline double Milliseconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

inline double Quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(std::lround(share * (values.size() - 1)));
}

// After one run to warm up.
inline double MedianMilliseconds(int runs, const std::function<void()>& work) {
  work();
  std::vector<double> times(runs);
  for (double& time : times) time = Milliseconds(work);
  return Quantile(times, 0.5);
}

}  // namespace akin
