// akin-decoder: turns files into sound for akin-server, which starts it and trusts nothing it says.

#include <sys/prctl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "common/memory.h"
#include "common/text.h"
#include "models/audio/decode.h"
#include "server/decoder/confinement.h"
#include "server/decoder/wire.h"

namespace akin {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kHeartbeat = std::chrono::milliseconds(250);

void SetOutcome(const absl::Status& status, v1::DecoderReport::Outcome& outcome) {
  outcome.set_code(status.raw_code());
  outcome.set_message(std::string(status.message()));
}

absl::StatusOr<std::vector<TimeRange>> AskWhatToHear(const Wire& wire, const SourceInfo& info,
                                                     Listener& listener) {
  v1::DecoderReport report;
  v1::DecoderReport::Survey& survey = *report.mutable_survey();
  for (const Attribute& attribute : kAttributes) survey.add_tags(info.tags[attribute].Packed());
  survey.set_cue_sheet(info.cue_sheet);
  survey.set_duration_seconds(info.duration_seconds);
  survey.set_audio_hash(info.audio_hash);
  AKIN_RETURN_IF_ERROR(wire.Send(report));
  v1::DecoderOrder order;
  AKIN_RETURN_IF_ERROR(wire.Receive(order));
  listener.wants_fingerprints = order.wants_fingerprints();
  listener.excerptings.clear();
  for (const auto& way : order.excerptings()) {
    listener.excerptings.insert(
        {way.excerpt_count(), way.excerpt_seconds(), way.whole_seconds(), way.excerpt_stride()});
  }
  std::vector<TimeRange> stretches;
  stretches.reserve(order.stretches_size());
  for (const auto& stretch : order.stretches()) {
    stretches.push_back({stretch.start_seconds(), stretch.end_seconds()});
  }
  return stretches;
}

absl::Status DeliverSound(const Wire& wire, const Sound& sound) {
  v1::DecoderReport report;
  report.mutable_stretch()->set_fingerprint(sound.fingerprint.bytes());
  for (const auto& excerpt : sound.excerpts)
    report.mutable_stretch()->add_excerpt_sizes(excerpt.size());
  AKIN_RETURN_IF_ERROR(wire.Send(report));
  for (const auto& excerpt : sound.excerpts) {
    AKIN_RETURN_IF_ERROR(wire.SendBytes(std::as_bytes(std::span(excerpt))));
  }
  return absl::OkStatus();
}

absl::Status Deliver(const Wire& wire, const absl::StatusOr<Sounds>& sounds) {
  if (!sounds.ok()) {
    v1::DecoderReport report;
    SetOutcome(sounds.status(), *report.mutable_stretch());
    return wire.Send(report);
  }
  for (const auto& [excerpting, sound] : *sounds) AKIN_RETURN_IF_ERROR(DeliverSound(wire, sound));
  return absl::OkStatus();
}

absl::Status ReportEnd(const Wire& wire, const absl::Status& status) {
  v1::DecoderReport report;
  SetOutcome(status, *report.mutable_end());
  return wire.Send(report);
}

absl::Status DoJob(const Wire& wire) {
  AKIN_ASSIGN_OR_RETURN(const UniqueFd file, wire.ReceiveFile());
  Clock::time_point next_beat = Clock::now() + kHeartbeat;
  const auto beat = [&] {
    if (Clock::now() < next_beat) return false;
    next_beat = Clock::now() + kHeartbeat;
    return !wire.Send(v1::DecoderReport()).ok();
  };
  Listener listener;
  listener.choose = [&](const SourceInfo& info) { return AskWhatToHear(wire, info, listener); };
  listener.hear = [&](size_t /*index*/, const absl::StatusOr<Sounds>& sounds) {
    return Deliver(wire, sounds);
  };
  return ReportEnd(wire, DecodeAudio(file.get(), listener, beat));
}

}  // namespace
}  // namespace akin

int main() {  // NOLINT(bugprone-exception-escape)
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  akin::KeepFreedMemory();
  const akin::Wire wire(akin::kDecoderSocket);
  // The first report tells whether it is ready.
  const absl::Status confined = akin::Confine(akin::kDecoderSocket);
  if (!akin::ReportEnd(wire, confined).ok() || !confined.ok()) {
    akin::Remark("akin-decoder is started by akin-server");
    return 1;
  }
  while (akin::DoJob(wire).ok()) {
  }
  // Exit handlers may want what the filter denies.
  _exit(0);
}
