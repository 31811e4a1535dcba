#include "models/audio/take_fingerprint.h"

#include <chromaprint.h>

#include <algorithm>
#include <memory>

#include "absl/synchronization/mutex.h"
#include "models/sound/resampler.h"

namespace akin {
namespace {

// Chromaprint's own rate.
constexpr int kRateHz = 11025;
constexpr size_t kMaxPieceSamples = 20 * kSampleRateHz;

// Making and freeing a context is not thread-safe with every FFT library that it may use.
ABSL_CONST_INIT absl::Mutex setup_mutex(absl::kConstInit);

ChromaprintContext* NewContext() {
  const absl::MutexLock lock(&setup_mutex);
  return chromaprint_new(CHROMAPRINT_ALGORITHM_TEST2);
}

void FreeContext(ChromaprintContext* context) {
  const absl::MutexLock lock(&setup_mutex);
  chromaprint_free(context);
}

Fingerprint::Words Chromaprint(std::span<const float> samples) {
  const std::vector<float> slower = Resample(samples, kSampleRateHz, kRateHz);
  std::vector<int16_t> pcm(slower.size());
  std::ranges::transform(slower, pcm.begin(), [](float sample) {
    return static_cast<int16_t>((sample < -1 ? -1 : sample > 1 ? 1 : sample) * 32767);
  });
  const std::unique_ptr<ChromaprintContext, decltype(&FreeContext)> context(NewContext(),
                                                                            FreeContext);
  uint32_t* raw = nullptr;
  int size = 0;
  Fingerprint::Words words;
  if (chromaprint_start(context.get(), kRateHz, 1) != 0 &&
      chromaprint_feed(context.get(), pcm.data(), static_cast<int>(pcm.size())) != 0 &&
      chromaprint_finish(context.get()) != 0 &&
      chromaprint_get_raw_fingerprint(context.get(), &raw, &size) != 0) {
    words.assign(raw, raw + size);
    chromaprint_dealloc(raw);
  }
  return words;
}

}  // namespace

Fingerprint TakeFingerprint(const Sound& sound, const Excerpting& heard_as) {
  std::vector<Fingerprint::Words> pieces;
  const size_t step = kBriefExcerpting.excerpt_stride / heard_as.excerpt_stride;
  for (size_t e = 0; e < std::min(sound.excerpts.size(), step * Fingerprint::kMaxPieces);
       e += step) {
    const std::span<const float> excerpt = sound.excerpts[e];
    pieces.push_back(Chromaprint(excerpt.first(std::min(excerpt.size(), kMaxPieceSamples))));
  }
  return Fingerprint::OfPieces(pieces);
}

}  // namespace akin
