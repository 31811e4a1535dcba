#include "models/analysis/analyser.h"
#include "models/audio/decode.h"
#include "models/audio/take_fingerprint.h"
#include "models/features/mel.h"
#include "models/features/scattering.h"
#include "models/training/embedding/start_model.h"
#include "tests/benchmarks/benchmarks.h"

namespace akin {

void MeasureAnalysis(Bench& bench) {
  constexpr int kRuns = 31;
  const std::string file = bench.MakeFiles("one.mp3", 1, 30, kMp3) + "/0.mp3";
  const Sound sound = Must(DecodeFile(file)).sound;
  const std::vector<float>& samples = sound.excerpts.front();
  const auto analyser = Must(Analyser::Create(Must(WithShippedModels({}))));
  ModelFiles others = Must(WithShippedModels({}));
  others.erase(Role::kTraits);
  const auto without_traits = Must(Analyser::Create(others));
  Encoder encoder = Must(StartModel::Read({})).encoder;
  encoder.network.Freeze();
  const std::vector<Matrix> bands = {encoder.mel.Compute(samples)};
  const Scattering full;
  const Scattering shipped(7000);
  const MelSpectrogram mel({});
  bench.Report("scattering of 30 s, all 525 paths",
               MedianMilliseconds(kRuns, [&] { full.LogCoefficients(samples); }), "ms", "Kymatio",
               bench.AskPeer({"kymatio", absl::StrCat(samples.size())}), "<= 0.02");
  const std::vector<std::pair<std::string, std::function<void()>>> steps = {
      {"decoding 30 s of MP3", [&] { Must(DecodeFile(file)); }},
      {"analysing it", [&] { Must(analyser->Analyse(sound)); }},
      {"  without tempo, key and mood", [&] { Must(without_traits->Analyse(sound)); }},
      {"  the network's spectrogram", [&] { encoder.mel.Compute(samples); }},
      {"  the network", [&] { encoder.Features(bands); }},
      {"  scattering up to 7 kHz", [&] { shipped.LogCoefficients(samples); }},
      {"  log-mel", [&] { mel.Compute(samples); }},
      {"Chromaprint", [&] { TakeFingerprint(sound); }}};
  for (const auto& [name, step] : steps) bench.Report(name, MedianMilliseconds(kRuns, step), "ms");
}

}  // namespace akin
