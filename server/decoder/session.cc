#include "server/decoder/session.h"

#include "common/cause.h"
#include "common/limits.h"
#include "common/text.h"
#include "models/math/kernels.h"

namespace akin {
namespace {

// For one that loops while it reads. A day of audio that must be decoded throughout takes minutes.
constexpr auto kLongestJob = std::chrono::hours(2);
constexpr size_t kAudioHashBytes = 16;
constexpr size_t kMaxFingerprintBytes = Fingerprint::kMaxPieces * (1 + 4 * 255);

absl::Status Nonsense() { return DecoderFailure("gave an impossible answer for this file"); }

// Only a verdict on the audio keeps its code: others would mislead the caller.
absl::Status StatusOf(const v1::DecoderReport::Outcome& outcome) {
  if (outcome.code() == 0) return absl::OkStatus();
  const std::string message = CleanText(outcome.message(), 500);
  return outcome.code() == static_cast<int>(absl::StatusCode::kInvalidArgument)
             ? InvalidArgument(message)
             : DecoderFailure("failed: " + message);
}

absl::StatusOr<SourceInfo> InfoOf(const v1::DecoderReport::Survey& survey) {
  if (!(survey.duration_seconds() >= 0 && survey.duration_seconds() <= kMaxDurationSeconds) ||
      survey.tags_size() != kAttributes.size() || survey.audio_hash().size() != kAudioHashBytes) {
    return Nonsense();
  }
  SourceInfo info{{}, survey.duration_seconds(), survey.audio_hash(), survey.cue_sheet()};
  for (const Attribute& attribute : kAttributes) {
    if (attribute.source != Attribute::kTag) continue;
    const Value unchecked = Value::OfPacked(survey.tags(attribute.index()));
    Value& tag = info.tags[attribute] = Value::OfTag(attribute, unchecked.text);
    if (attribute.type == Attribute::kNames) tag.SetNames(unchecked.listed);
  }
  return info;
}

}  // namespace

DecoderSession::DecoderSession(int socket, std::chrono::seconds patience, IsCancelled is_cancelled)
    : wire_(socket, [this] { return CheckPatience(); }),
      patience_(patience),
      is_cancelled_(std::move(is_cancelled)) {}

absl::Status DecoderSession::CheckPatience() const {
  if (is_cancelled_()) return absl::CancelledError("cancelled");
  const Clock::time_point now = Clock::now();
  return now > last_sign_of_life_ + patience_ || now > started_ + kLongestJob
             ? DecoderFailure("hung on this file")
             : absl::OkStatus();
}

absl::StatusOr<v1::DecoderReport> DecoderSession::NextReport() {
  v1::DecoderReport report;
  while (report.report_case() == v1::DecoderReport::REPORT_NOT_SET) {
    last_sign_of_life_ = Clock::now();
    AKIN_RETURN_IF_ERROR(CheckPatience());
    AKIN_RETURN_IF_ERROR(wire_.Receive(report));
  }
  has_ended_ = report.has_end();
  return report;
}

absl::StatusOr<Sound> DecoderSession::ReceiveSound(const v1::DecoderReport::Outcome& stretch,
                                                   const Excerpting& excerpting) const {
  const size_t max_samples = excerpting.whole_seconds * kSampleRateHz;
  if (stretch.fingerprint().size() > kMaxFingerprintBytes) return Nonsense();
  Sound sound{{}, Fingerprint(stretch.fingerprint())};
  size_t total = 0;
  for (const size_t size : stretch.excerpt_sizes()) {
    total += size;
    if (size < kMinSoundSamples || total > max_samples) return Nonsense();
    const std::span<float> excerpt = sound.excerpts.emplace_back(size);
    AKIN_RETURN_IF_ERROR(wire_.ReceiveBytes(std::as_writable_bytes(excerpt)));
    // A Sound has a root mean square of 0.1.
    if (!(Dot(excerpt, excerpt) < max_samples)) return Nonsense();
  }
  if (sound.excerpts.empty()) return Nonsense();
  return sound;
}

absl::StatusOr<DecoderSession::Stretch> DecoderSession::ReceiveStretch(
    const std::set<Excerpting>& excerptings) {
  Sounds sounds;
  for (const Excerpting& excerpting : excerptings) {
    AKIN_ASSIGN_OR_RETURN(const v1::DecoderReport report, NextReport());
    if (report.end().code() != 0) return StatusOf(report.end());
    if (!report.has_stretch()) return Nonsense();
    if (report.stretch().code() != 0) return Stretch{StatusOf(report.stretch())};
    AKIN_ASSIGN_OR_RETURN(sounds[excerpting], ReceiveSound(report.stretch(), excerpting));
  }
  return Stretch{std::move(sounds)};
}

absl::Status DecoderSession::AwaitReady() {
  const absl::StatusOr<v1::DecoderReport> report = NextReport();
  return report.ok() && has_ended_ ? StatusOf(report->end()) : DecoderFailure("does not start");
}

absl::Status DecoderSession::Run(int fd, const Listener& listener) {
  const absl::Status status = Converse(fd, listener);
  return absl::IsUnavailable(status) && !HasCause(status, Cause::kCatalogueAway)
             ? DecoderFailure("crashed on this file")
             : status;
}

absl::Status DecoderSession::Converse(int fd, const Listener& listener) {
  AKIN_RETURN_IF_ERROR(wire_.SendFile(fd));
  AKIN_ASSIGN_OR_RETURN(v1::DecoderReport report, NextReport());
  if (report.end().code() != 0) return StatusOf(report.end());
  if (!report.has_survey()) return Nonsense();
  AKIN_ASSIGN_OR_RETURN(const SourceInfo info, InfoOf(report.survey()));

  const absl::StatusOr<std::vector<TimeRange>> stretches = listener.choose(info);
  v1::DecoderOrder order;
  for (const TimeRange& range : stretches.value_or(std::vector<TimeRange>())) {
    v1::DecoderOrder::Stretch& stretch = *order.add_stretches();
    stretch.set_start_seconds(range.start_seconds);
    stretch.set_end_seconds(range.end_seconds);
  }
  for (const Excerpting& excerpting : listener.excerptings) {
    v1::DecoderOrder::Excerpting& way = *order.add_excerptings();
    way.set_excerpt_count(excerpting.excerpt_count);
    way.set_excerpt_seconds(excerpting.excerpt_seconds);
    way.set_whole_seconds(excerpting.whole_seconds);
    way.set_excerpt_stride(excerpting.excerpt_stride);
  }
  order.set_wants_fingerprints(listener.wants_fingerprints);
  AKIN_RETURN_IF_ERROR(wire_.Send(order));

  absl::Status verdict = stretches.status();
  for (int index = 0; index < order.stretches_size(); ++index) {
    // After the last stretch, waiting for the end is cheaper than starting another process.
    AKIN_RETURN_IF_ERROR(verdict);
    AKIN_ASSIGN_OR_RETURN(Stretch stretch, ReceiveStretch(listener.excerptings));
    verdict = listener.hear(index, std::move(stretch.sounds));
  }
  AKIN_ASSIGN_OR_RETURN(report, NextReport());
  AKIN_RETURN_IF_ERROR(verdict);
  return has_ended_ ? StatusOf(report.end()) : Nonsense();
}

}  // namespace akin
