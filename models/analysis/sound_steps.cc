#include "models/analysis/sound_steps.h"

#include "akin/v1/model.pb.h"

namespace akin {
namespace {

constexpr uint32_t kStandardExcerptsVersion = 1;
constexpr uint32_t kOwnExcerptsVersion = 2;

uint32_t VersionFor(const Excerpting& excerpting) {
  return excerpting == Excerpting() ? kStandardExcerptsVersion : kOwnExcerptsVersion;
}

}  // namespace

absl::StatusOr<Excerpting> ExcerptingOf(const v1::Model& model) {
  const uint32_t version = model.sound_version();
  if (version != kStandardExcerptsVersion && version != kOwnExcerptsVersion) {
    return FailedPrecondition("it needs front end ", version, ", which this release does not have");
  }
  if (!model.has_excerpting()) return Excerpting();
  const v1::Model::Excerpting& stated = model.excerpting();
  const Excerpting excerpting{stated.excerpt_count(), stated.excerpt_seconds(),
                              stated.whole_seconds(), stated.excerpt_stride()};
  if (!excerpting.IsValid() || version < VersionFor(excerpting)) {
    return DataLoss("damaged model: impossible excerpts");
  }
  return excerpting;
}

void StateExcerpting(const Excerpting& excerpting, v1::Model& model) {
  model.set_sound_version(VersionFor(excerpting));
  v1::Model::Excerpting& stated = *model.mutable_excerpting();
  stated.set_excerpt_count(excerpting.excerpt_count);
  stated.set_excerpt_seconds(excerpting.excerpt_seconds);
  stated.set_whole_seconds(excerpting.whole_seconds);
  stated.set_excerpt_stride(excerpting.excerpt_stride);
}

}  // namespace akin
