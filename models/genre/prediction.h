#pragma once

#include <string>
#include <vector>

#include "common/status.h"

namespace akin {

struct GenreGuess {
  std::string name;
  float probability = 0;
  // The frames or windows for which it was the best.
  int votes = 0;

  bool operator==(const GenreGuess&) const = default;
};

struct GenrePrediction {
  // Best first, and empty without a genre model. The probabilities sum to 1: that of the sound not
  // being music is spread evenly over them.
  std::vector<GenreGuess> genres;
  float music_probability = 1;

  // Both lists go by `names`. One more probability is that of the sound not being music.
  static GenrePrediction Of(const std::vector<std::string>& names,
                            const std::vector<float>& probabilities, const std::vector<int>& votes);

  bool operator==(const GenrePrediction&) const = default;

  bool IsMusic() const { return genres.empty() || music_probability > 0.5F; }
  // Unless the best genre is more likely right than wrong, and the sound is music.
  bool IsUnsure() const {
    return genres.empty() || genres.front().probability <= 0.5F || !IsMusic();
  }
  // Empty when unsure.
  std::string SureGenre() const { return IsUnsure() ? "" : genres.front().name; }

  // As a database stores it. Damaged bytes give no genres.
  std::string Serialise() const;
  static GenrePrediction Parse(absl::string_view bytes);
};

}  // namespace akin
