#include "models/analysis/analyser.h"

#include <xxhash.h>

#include <optional>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "akin/v1/model.pb.h"
#include "models/format/model_file.h"
#include "models/math/half.h"
#include "models/math/kernels.h"
#include "models/mcrbm/extractor.h"

namespace akin {

struct Analyser::Extractors {
  std::optional<McRbmExtractor> mcrbm;
};

Analyser::Analyser() : extractors_(std::make_unique<Extractors>()) {}
Analyser::~Analyser() = default;

absl::StatusOr<std::shared_ptr<const Analyser>> Analyser::Create(const ModelFiles& files) {
  const std::shared_ptr<Analyser> analyser(new Analyser);
  for (const auto& [role, bytes] : files) {
    AKIN_RETURN_IF_ERROR(
        WithContext(analyser->Load(role, bytes), absl::StrCat("the ", RoleName(role), " model")));
  }
  return analyser;
}

absl::Status Analyser::Load(Role role, const std::string& bytes) {
  v1::Model model;
  AKIN_RETURN_IF_ERROR(Unseal(bytes, model));
  if (model.sound_version() != kSoundVersion) {
    return FailedPrecondition("it needs front end ", model.sound_version(),
                              ", which this release does not have");
  }
  const v1::DescriptorSpace* stored_space = nullptr;
  size_t dimensions = 0;
  switch (role) {
    case Role::kMcRbm: {
      AKIN_ASSIGN_OR_RETURN(extractors_->mcrbm, McRbmExtractor::FromProto(model.mcrbm()));
      stored_space = &model.mcrbm().space();
      dimensions = extractors_->mcrbm->dimensions();
      break;
    }
  }
  AKIN_ASSIGN_OR_RETURN(DescriptorSpace space,
                        DescriptorSpace::FromProto(*stored_space, dimensions));
  const v1::Provenance& origin = model.provenance();
  std::string trained_on =
      absl::StrFormat("%.1f h of %d files from %s", origin.audio_seconds() / 3600,
                      origin.file_count(), absl::StrJoin(origin.sources(), ", "));
  models_.emplace(role, ModelSummary{Digest(bytes), std::move(space), std::move(trained_on),
                                     origin.settings()});
  return absl::OkStatus();
}

absl::StatusOr<Analysis> Analyser::Analyse(const Sound& sound) const {
  Analysis analysis;
  if (const auto& mcrbm = extractors_->mcrbm) {
    analysis.descriptors[Role::kMcRbm] = mcrbm->Describe(mcrbm->Spectrograms(sound));
  }
  for (auto& [role, descriptor] : analysis.descriptors) {
    descriptor = DecodeHalves(EncodeHalves(descriptor));
    if (!AllFinite(descriptor)) {
      return absl::InternalError(absl::StrCat("the ", RoleName(role), " model overflowed"));
    }
  }
  return analysis;
}

uint64_t RecordingKey(const std::string& audio_hash, const TimeRange& range) {
  const double bounds[] = {range.start_seconds, range.end_seconds};
  return XXH3_64bits_withSeed(audio_hash.data(), audio_hash.size(),
                              XXH3_64bits(bounds, sizeof bounds));
}

}  // namespace akin
