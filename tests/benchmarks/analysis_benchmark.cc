// The CPU time of analysing 30 s of decoded audio with the shipped models, and of its larger parts.

#include <benchmark/benchmark.h>

#include "models/analysis/analyser.h"
#include "models/audio/conditioning.h"
#include "models/frontend/mel.h"
#include "models/scattering/scattering.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

// No step's work depends on what the samples are.
const Sound& Clip() {
  static const Sound sound = Must(Condition({Music(Style::kOrgan, 1, 30)}));
  return sound;
}

template <typename Work>
void Repeat(benchmark::State& state, const Work& work) {
  work();
  while (state.KeepRunning()) benchmark::DoNotOptimize(work());
}

void AllModels(benchmark::State& state) {
  const auto analyser = Must(Analyser::Create(Must(WithShippedModels({}))));
  Repeat(state, [&] { return Must(analyser->Analyse(Clip())); });
}

void ScatteringUpToHz(benchmark::State& state) {
  const Scattering scattering(static_cast<float>(state.range(0)));
  Repeat(state, [&] { return scattering.LogCoefficients(Clip().excerpts.front()); });
}

void LogMel(benchmark::State& state) {
  const MelSpectrogram mel({});
  Repeat(state, [&] { return mel.Compute(Clip().excerpts.front()); });
}

void Chromaprint(benchmark::State& state) {
  Repeat(state, [] { return Fingerprint::Of(Clip()); });
}

BENCHMARK(AllModels)->Unit(benchmark::kMillisecond);
BENCHMARK(ScatteringUpToHz)->Arg(7000)->Arg(11025)->Unit(benchmark::kMillisecond);
BENCHMARK(LogMel)->Unit(benchmark::kMillisecond);
BENCHMARK(Chromaprint)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace akin
