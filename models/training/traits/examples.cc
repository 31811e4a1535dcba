#include "models/training/traits/examples.h"

#include "models/audio/decode.h"
#include "models/features/spectra.h"
#include "models/training/corpus/listed_files.h"
#include "models/training/corpus/not_music.h"
#include "models/training/traits/beats.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBeatCount = 300;
// Beeps repeat more exactly than this, and are no example of lacking a beat.
constexpr float kMostChanceRepetition = 0.4F;
constexpr size_t kShortestBeatFrames = 10;

TraitEvidence EvidenceOf(const Sound& sound, const Encoder& encoder) {
  Spectra spectra(sound);
  const std::vector<Matrix>& mel = spectra.Mel(encoder.mel);
  return TraitEvidence::Of(sound, encoder.mel.settings(), mel, encoder.Features(mel));
}

absl::StatusOr<TraitExample> ParseTraits(const Label& label) {
  TraitExample example;
  for (const auto& [trait, number] : {std::pair(&kEnergy, &example.energy),
                                      {&kValence, &example.valence},
                                      {&kInstrumental, &example.instrumental},
                                      {&kBpm, &example.bpm}}) {
    AKIN_ASSIGN_OR_RETURN(const Value value, Value::Parse(*trait, label.cells.at(trait->name)));
    *number = value.number;
  }
  AKIN_ASSIGN_OR_RETURN(const Value key,
                        Value::Parse(kMusicalKey, label.cells.at(kMusicalKey.name)));
  example.key = MusicalKey::Parse(key.text);
  return example;
}

struct Rows {
  std::vector<fs::path> paths;
  std::vector<TraitExample> examples;
};

absl::Status ListRows(const std::vector<fs::path>& tables, Rows& learnt, Rows& test) {
  std::map<fs::path, Label> known;
  for (const fs::path& table : tables) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<Label> labels,
                          ReadLabelsFile(table, {kEnergy.name, kValence.name, kInstrumental.name,
                                                 kBpm.name, kMusicalKey.name}));
    const bool has_splits = HasSplits(labels);
    for (const Label& label : labels) {
      absl::StatusOr<TraitExample> example = ParseTraits(label);
      AKIN_RETURN_IF_ERROR(
          WithContext(example.status(), absl::StrCat(table.string(), ": row ", label.row)));
      AKIN_ASSIGN_OR_RETURN(const bool is_new, AddLabel(label, known));
      if (!is_new || (has_splits && label.split == Split::kNone)) continue;
      Rows& rows = label.split == Split::kTest ? test : learnt;
      rows.paths.push_back(label.path);
      rows.examples.push_back(*std::move(example));
    }
  }
  return absl::OkStatus();
}

absl::Status HearRows(const std::string& name, const Rows& rows, const Encoder& encoder,
                      ThreadPool& pool, std::vector<TraitExample>& examples,
                      CorpusSummary& summary) {
  const auto read = [&](size_t i) -> absl::StatusOr<ReadFileResult> {
    AKIN_ASSIGN_OR_RETURN(const FileSounds heard, HearFile(rows.paths[i], {kBriefExcerpting}));
    const Sound& sound = heard.sounds.at(kBriefExcerpting);
    TraitExample example = rows.examples[i];
    example.evidence = EvidenceOf(sound, encoder);
    return ReadFileResult{
        heard.info.audio_hash, SecondsOf(sound),
        [&examples, example = std::move(example)] { examples.push_back(example); },
        OpeningOf(sound)};
  };
  return ReadFiles(name, rows.paths, INFINITY, pool, read, summary);
}

TraitExample GenerateExample(size_t number, const Encoder& encoder) {
  Random random(number);
  if (number < kBeatCount) {
    const Beat beat = GenerateBeat(random);
    return {.evidence = EvidenceOf(beat.sound, encoder), .bpm = beat.bpm, .lacks_key = true};
  }
  TraitExample example{.evidence = EvidenceOf(GenerateNotMusic(number, random), encoder),
                       .lacks_key = true};
  const std::span<const float> repetition =
      example.evidence.pulse.correlation.row(Pulse::kRows - 1);
  example.lacks_beat =
      std::ranges::max(repetition.subspan(kShortestBeatFrames)) < kMostChanceRepetition;
  return example;
}

}  // namespace

absl::StatusOr<TraitExamples> TraitExamples::Hear(const std::vector<fs::path>& tables,
                                                  const Encoder& encoder, ThreadPool& pool) {
  Rows learnt;
  Rows test;
  AKIN_RETURN_IF_ERROR(ListRows(tables, learnt, test));
  TraitExamples examples;
  CorpusSummary unlisted;
  AKIN_RETURN_IF_ERROR(HearRows("music", learnt, encoder, pool, examples.music, examples.summary));
  AKIN_RETURN_IF_ERROR(HearRows("test music", test, encoder, pool, examples.test, unlisted));
  examples.generated.resize(kBeatCount + kNotMusicCount);
  pool.ForEach(examples.generated.size(),
               [&](size_t i) { examples.generated[i] = GenerateExample(i, encoder); });
  return examples;
}

}  // namespace akin
