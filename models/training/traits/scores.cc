#include "models/training/traits/scores.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "common/table.h"

namespace akin {
namespace {

bool IsTempoAt(const std::optional<float>& answer, float truth,
               std::initializer_list<double> factors) {
  return answer && std::ranges::any_of(factors, [&](double factor) {
           return std::abs(*answer / (factor * truth) - 1) <= 0.04;
         });
}

void AddShare(const std::string& name, const std::vector<double>& scores, Table& table) {
  double sum = 0;
  for (const double score : scores) sum += score;
  if (!scores.empty())
    table.AddRow(
        {name, absl::StrCat(scores.size()), absl::StrFormat("%.1f", 100 * sum / scores.size())});
}

// Of answers and truths.
void AddExplained(const std::string& name, const std::vector<std::pair<float, float>>& pairs,
                  Table& table) {
  double mean = 0;
  for (const auto& [answer, truth] : pairs) mean += truth / pairs.size();
  double errors = 0;
  double spread = 0;
  for (const auto& [answer, truth] : pairs) {
    errors += std::pow(answer - truth, 2);
    spread += std::pow(truth - mean, 2);
  }
  if (spread > 0)
    table.AddRow(
        {name + ", R²", absl::StrCat(pairs.size()), absl::StrFormat("%.3f", 1 - errors / spread)});
}

}  // namespace

double KeyScore(const MusicalKey& answer, const MusicalKey& truth) {
  if (answer.is_minor != truth.is_minor)
    return answer.fifths() == truth.fifths() ? 0.3 : answer.tonic == truth.tonic ? 0.2 : 0;
  return answer == truth ? 1 : answer.tonic == (truth.tonic + 7) % 12 ? 0.5 : 0;
}

std::string ScoreTraits(const TraitJudge& judge, const std::vector<TraitExample>& examples) {
  std::map<std::string, std::vector<double>> shares;
  std::map<std::string, std::vector<std::pair<float, float>>> ratings;
  for (const TraitExample& example : examples) {
    const Traits traits = judge.Judge(example.evidence);
    if (const std::optional<float>& bpm = example.bpm) {
      shares["tempo within 4%"].push_back(IsTempoAt(traits.bpm, *bpm, {1}) ? 1 : 0);
      shares["tempo within 4%, allowing octaves and thirds"].push_back(
          IsTempoAt(traits.bpm, *bpm, {1, 2, 3, 1. / 2, 1. / 3}) ? 1 : 0);
      shares["tempo unknown"].push_back(traits.bpm ? 0 : 1);
    }
    if (const std::optional<MusicalKey>& key = example.key) {
      shares["key, weighted"].push_back(traits.key ? KeyScore(*traits.key, *key) : 0);
      shares["key unknown"].push_back(traits.key ? 0 : 1);
    }
    if (example.energy) ratings[kEnergy.name].emplace_back(traits.energy, *example.energy);
    if (example.valence) ratings[kValence.name].emplace_back(traits.valence, *example.valence);
    if (example.instrumental)
      ratings[kInstrumental.name].emplace_back(traits.instrumental, *example.instrumental);
  }
  Table table({"TEST ROWS", ">FILES", ">SCORE"});
  for (const auto& [name, scores] : shares) AddShare(name, scores, table);
  for (const auto& [name, pairs] : ratings) AddExplained(name, pairs, table);
  return table.ToString();
}

}  // namespace akin
