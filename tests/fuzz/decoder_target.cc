// What the server makes of a decoder that says anything at all.

#include <sys/socket.h>

#include "common/text.h"
#include "models/math/kernels.h"
#include "server/decoder/decoder.h"
#include "server/decoder/session.h"
#include "tests/fuzz/targets.h"

namespace akin {
namespace {

std::string Framed(const v1::DecoderReport& report) {
  const auto size = static_cast<uint32_t>(report.ByteSizeLong());
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) +
         report.SerializeAsString();
}

}  // namespace

bool FeedDecoderReports(const std::string& bytes) {
  int ends[2];
  Require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "there is a socket");
  const UniqueFd server(ends[0]);
  const UniqueFd decoder(ends[1]);
  // What does not fit the socket's buffer is cut off.
  send(decoder.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  shutdown(decoder.get(), SHUT_WR);

  const auto choose = [](const SourceInfo& info) {
    Require(ToValidUtf8(info.tags[kTitle].text) == info.tags[kTitle].text &&
                info.tags[kTitle].text.size() <= kMaxTagBytes,
            "a tag is text");
    Require(info.duration_seconds >= 0 && info.audio_hash.size() == 16, "a survey is possible");
    return std::vector<TimeRange>(1);
  };
  const auto hear = [](size_t index, const absl::StatusOr<Sounds>& sounds) {
    Require(index == 0 && (!sounds.ok() || sounds->size() == 1), "only what was ordered comes");
    if (!sounds.ok()) return sounds.status();
    const Sound& sound = sounds->at(Excerpting());
    Require(!sound.excerpts.empty(), "a sound has an excerpt");
    for (const std::vector<float>& excerpt : sound.excerpts) {
      Require(excerpt.size() >= kMinSoundSamples && AllFinite(excerpt), "a sound is usable");
    }
    return sounds.status();
  };
  const absl::Status status = DecoderSession(server.get(), std::chrono::seconds(60), NeverCancelled)
                                  .Run(server.get(), {choose, hear});
  Require(status.ok() || absl::IsInvalidArgument(status) || HasCause(status, Cause::kDecoder),
          "a job gets a verdict");
  return status.ok();
}

std::vector<std::string> DecoderSeeds() {
  v1::DecoderReport survey;
  for (const Attribute& attribute : kAttributes) survey.mutable_survey()->add_tags(attribute.name);
  survey.mutable_survey()->set_duration_seconds(2);
  survey.mutable_survey()->set_audio_hash(std::string(16, 'h'));
  v1::DecoderReport stretch;
  stretch.mutable_stretch()->add_excerpt_sizes(kMinSoundSamples);
  v1::DecoderReport end;
  end.mutable_end();
  return {Framed({}) + Framed(survey) + Framed(stretch) + std::string(4 * kMinSoundSamples, '\0') +
          Framed(end)};
}

}  // namespace akin
