#include "models/traits/judge.h"

#include <algorithm>

#include "akin/v1/model.pb.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

absl::StatusOr<Network> ReadNetwork(const v1::Network& proto, size_t input_count,
                                    size_t output_count) {
  AKIN_ASSIGN_OR_RETURN(Network network, Network::FromProto(proto, input_count));
  if (network.output_count() != output_count)
    return DataLoss("damaged model: a network has the wrong outputs");
  return network;
}

// Of each candidate; empty if it is more likely that none is right.
std::vector<float> ChoiceProbabilities(const Matrix& logits) {
  std::vector<float> probabilities(logits.values().begin(), logits.values().end());
  probabilities.push_back(0);
  Softmax(probabilities);
  if (!(probabilities.back() < 0.5F)) return {};
  probabilities.pop_back();
  return probabilities;
}

// Neighbouring tempos share what is one answer.
size_t BestTempo(const std::vector<float>& probabilities) {
  std::vector<float> sums(probabilities.size());
  for (size_t number = 0; number < sums.size(); ++number) {
    const size_t first = number - std::min<size_t>(number, 2);
    sums[number] =
        probabilities[number] +
        Sum(std::span(probabilities).subspan(first, std::min(number + 3, sums.size()) - first));
  }
  return ArgMax(sums);
}

}  // namespace

absl::StatusOr<TraitJudge> TraitJudge::FromProto(const v1::TraitsModel& proto,
                                                 size_t feature_count) {
  if (proto.evidence_version() != kTraitEvidenceVersion) {
    return FailedPrecondition("it needs evidence ", proto.evidence_version(),
                              ", which this release does not have");
  }
  if (proto.encoder().mel().band_count() < 16) return DataLoss("damaged model: too few bands");
  const size_t summary_count = feature_count + TraitEvidence::kSummaryValues;
  TraitJudge judge;
  AKIN_ASSIGN_OR_RETURN(judge.mood, ReadNetwork(proto.mood(), summary_count, 2));
  AKIN_ASSIGN_OR_RETURN(judge.voice, ReadNetwork(proto.voice(), summary_count, 1));
  AKIN_ASSIGN_OR_RETURN(judge.style,
                        ReadNetwork(proto.style(), feature_count, TraitEvidence::kStyleValues));
  AKIN_ASSIGN_OR_RETURN(judge.tempo, ReadNetwork(proto.tempo(), TraitEvidence::kTempoValues, 1));
  AKIN_ASSIGN_OR_RETURN(judge.key, ReadNetwork(proto.key(), TraitEvidence::kTonicValues, 2));
  return judge;
}

void TraitJudge::ToProto(v1::TraitsModel& proto) const {
  proto.set_evidence_version(kTraitEvidenceVersion);
  mood.ToProto(Precision::kSingle, *proto.mutable_mood());
  voice.ToProto(Precision::kSingle, *proto.mutable_voice());
  style.ToProto(Precision::kSingle, *proto.mutable_style());
  tempo.ToProto(Precision::kSingle, *proto.mutable_tempo());
  key.ToProto(Precision::kSingle, *proto.mutable_key());
}

Traits TraitJudge::Judge(const TraitEvidence& evidence) const {
  const auto share = [](float value) { return std::clamp(value, 0.0F, 1.0F); };
  const Matrix moods = mood.Apply(AsRow(evidence.summary));
  Traits traits{share(moods(0, 0)), share(moods(0, 1)),
                share(voice.Apply(AsRow(evidence.summary))(0, 0)), std::nullopt, std::nullopt};
  const Matrix kind = style.Apply(AsRow(evidence.mean_features));
  if (const auto tempos = ChoiceProbabilities(tempo.Apply(evidence.TempoCandidates(kind.values())));
      !tempos.empty())
    traits.bpm = evidence.Refined(TempoAt(BestTempo(tempos)));
  if (const auto keys = ChoiceProbabilities(key.Apply(evidence.tonics)); !keys.empty())
    traits.key = MusicalKey{static_cast<int>(ArgMax(keys) / 2), ArgMax(keys) % 2 == 1};
  return traits;
}

}  // namespace akin
