#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/features/scattering.h"
#include "models/training/corpus/corpus.h"
#include "models/training/corpus/dataset.h"
#include "models/training/corpus/feature_store.h"

namespace akin {

// The features of one sound.
struct Clip {
  FeatureStore::Handle frames;  // Log scattering, the excerpts one after another.
  // A row for the whole sound, then one for each segment.
  FeatureStore::Handle statistics;
};

struct GenreItem {
  // Into GenreData::genres; one past them for a sound that is not music.
  size_t label = 0;
  std::string artist;
  std::string audio_hash;
  Split split = Split::kNone;
  bool is_repeat = false;
  // The sound as it is, then its variations.
  std::vector<Clip> clips;
  // Of a labelled one.
  std::filesystem::path path;
};

struct GenreDataOptions {
  CorpusOptions unlabelled;
  // Recordings, beside the speech and noises that are generated.
  std::vector<std::filesystem::path> not_music;
  bool rejects_not_music = true;
  size_t variations = 3;
  // Below what a 16 kHz copy keeps, so that the sample rate cannot be heard.
  float band_limit_hz = 7000;
  // Features are kept here, by file and settings, and found again by later runs. Empty for nowhere.
  std::filesystem::path cache;
};

// All that the genre trainers learn from. Each sound's features depend on that sound alone, so they
// can be shared between folds.
struct GenreData {
  std::vector<std::string> genres;
  std::vector<GenreItem> labelled;
  std::vector<GenreItem> not_music;
  // Without any audio that is also labelled.
  std::vector<Clip> unlabelled;
  FeatureStore store;
  CorpusSummary summary;

  // A file that cannot be heard is named and left out.
  static absl::StatusOr<GenreData> Load(const Dataset& dataset, const GenreDataOptions& options,
                                        ThreadPool& pool);

  size_t class_count() const { return genres.size() + (not_music.empty() ? 0 : 1); }
};

}  // namespace akin
