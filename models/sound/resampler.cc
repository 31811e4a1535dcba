#include "models/sound/resampler.h"

#include <algorithm>
#include <list>

extern "C" {
#include <libswresample/swresample.h>
}

#include "absl/synchronization/mutex.h"

namespace akin {

namespace {

struct ContextDeleter {
  void operator()(SwrContext* context) const { swr_free(&context); }
};
using OwnedContext = std::unique_ptr<SwrContext, ContextDeleter>;

// Designing the filters takes longer than resampling ten seconds, and a context that is initialised
// again for the same rates keeps them.
class IdleContexts {
 public:
  using Rates = std::pair<int, int>;

  OwnedContext Take(Rates rates) {
    const absl::MutexLock lock(&mutex_);
    const auto idle = std::ranges::find(contexts_, rates, &Entry::first);
    if (idle == contexts_.end()) return OwnedContext(swr_alloc());
    OwnedContext context = std::move(idle->second);
    contexts_.erase(idle);
    return context;
  }

  void Return(Rates rates, SwrContext* context) {
    const absl::MutexLock lock(&mutex_);
    contexts_.emplace_front(rates, context);
    if (contexts_.size() > kMaxIdle) contexts_.pop_back();
  }

 private:
  using Entry = std::pair<Rates, OwnedContext>;
  static constexpr size_t kMaxIdle = 16;

  absl::Mutex mutex_;
  std::list<Entry> contexts_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

absl::StatusOr<Resampler> Resampler::Create(int from_hz, int to_hz) {
  Resampler resampler(from_hz);
  resampler.polyphase_ = Polyphase::For(from_hz, to_hz);
  if (from_hz == to_hz || resampler.polyphase_) return resampler;
  static IdleContexts idle;
  AVChannelLayout mono;
  av_channel_layout_default(&mono, 1);
  SwrContext* context = idle.Take({from_hz, to_hz}).release();
  if (swr_alloc_set_opts2(&context, &mono, AV_SAMPLE_FMT_FLTP, to_hz, &mono, AV_SAMPLE_FMT_FLTP,
                          from_hz, 0, nullptr) < 0 ||
      swr_init(context) < 0) {
    swr_free(&context);
    return InvalidArgument("audio at ", from_hz, " Hz cannot be resampled");
  }
  resampler.context_.reset(context, [=](SwrContext* done) {
    swr_close(done);
    idle.Return({from_hz, to_hz}, done);
  });
  return resampler;
}

void Resampler::Push(std::span<const float> samples, std::vector<float>& out) {
  if (polyphase_) {
    polyphase_->Push(samples, out);
  } else if (context_ == nullptr) {
    out.insert(out.end(), samples.begin(), samples.end());
  } else if (!samples.empty()) {
    Convert(samples.data(), static_cast<int>(samples.size()), out);
  }
}

void Resampler::Finish(std::vector<float>& out) {
  if (polyphase_) polyphase_->Finish(out);
  if (context_ != nullptr) Convert(nullptr, 0, out);
}

void Resampler::Convert(const float* samples, int count, std::vector<float>& out) {
  const size_t before = out.size();
  const int room = std::max(swr_get_out_samples(context_.get(), count), 1);
  out.resize(before + room);
  auto* target = reinterpret_cast<uint8_t*>(out.data() + before);
  const auto* source = reinterpret_cast<const uint8_t*>(samples);
  const int made =
      swr_convert(context_.get(), &target, room, samples == nullptr ? nullptr : &source, count);
  out.resize(before + std::max(made, 0));
}

std::vector<float> Resample(std::span<const float> samples, int from_hz, int to_hz) {
  Resampler resampler = Resampler::Create(from_hz, to_hz).value();
  std::vector<float> out;
  out.reserve(samples.size() * to_hz / from_hz + 1024);
  // In pieces, which keeps the buffers on the way small. This is 16 periods on the way to 16 kHz.
  constexpr size_t kPieceSamples = 7056;
  for (size_t begin = 0; begin < samples.size(); begin += kPieceSamples) {
    resampler.Push(samples.subspan(begin, std::min(kPieceSamples, samples.size() - begin)), out);
  }
  resampler.Finish(out);
  return out;
}

}  // namespace akin
