#pragma once

#include <filesystem>
#include <optional>

#include "common/parallel.h"
#include "models/embedding/encoder.h"
#include "models/training/corpus/corpus.h"
#include "models/traits/evidence.h"
#include "models/traits/traits.h"

namespace akin {

// One sound, with those of its traits that are known.
struct TraitExample {
  TraitEvidence evidence;
  std::optional<float> energy = std::nullopt;
  std::optional<float> valence = std::nullopt;
  std::optional<float> instrumental = std::nullopt;
  std::optional<float> bpm = std::nullopt;
  std::optional<MusicalKey> key = std::nullopt;
  // Where it is known to have none.
  bool lacks_beat = false;
  bool lacks_key = false;
};

struct TraitExamples {
  std::vector<TraitExample> music;
  // Speech, noises and tones, and drum patterns and metronomes of known tempo.
  std::vector<TraitExample> generated;
  // Rows that are marked `test`, which are only scored.
  std::vector<TraitExample> test;
  // Of `music`.
  CorpusSummary summary;

  // The tables have columns named after the traits, and any cell may be empty.
  static absl::StatusOr<TraitExamples> Hear(const std::vector<std::filesystem::path>& tables,
                                            const Encoder& encoder, ThreadPool& pool);
};

}  // namespace akin
