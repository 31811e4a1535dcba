#include "models/genre/prediction.h"

#include <algorithm>

#include "akin/v1/model.pb.h"

namespace akin {

GenrePrediction GenrePrediction::Of(const std::vector<std::string>& names,
                                    const std::vector<float>& probabilities,
                                    const std::vector<int>& votes) {
  const float not_music = probabilities.size() > names.size() ? probabilities.back() : 0;
  GenrePrediction prediction{{}, 1 - not_music};
  for (size_t g = 0; g < names.size(); ++g) {
    prediction.genres.push_back({names[g], probabilities[g] + not_music / names.size(), votes[g]});
  }
  std::ranges::stable_sort(prediction.genres, std::greater(), &GenreGuess::probability);
  return prediction;
}

std::string GenrePrediction::Serialise() const {
  v1::StoredPrediction stored;
  stored.set_music_probability(music_probability);
  for (const GenreGuess& genre : genres) {
    v1::StoredPrediction::Genre& entry = *stored.add_genres();
    entry.set_name(genre.name);
    entry.set_probability(genre.probability);
    entry.set_votes(genre.votes);
  }
  return stored.SerializeAsString();
}

GenrePrediction GenrePrediction::Parse(absl::string_view bytes) {
  v1::StoredPrediction stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  GenrePrediction prediction{{}, stored.music_probability()};
  for (const v1::StoredPrediction::Genre& genre : stored.genres()) {
    prediction.genres.push_back({genre.name(), genre.probability(), genre.votes()});
  }
  return prediction;
}

}  // namespace akin
