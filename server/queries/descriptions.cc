#include "server/queries/descriptions.h"

#include "server/library/messages.h"

namespace akin {

v1::Description DescriptionOf(const Analyser& analyser, const Heard& heard, Role role,
                              const v1::Source& source, const v1::TimeRange& range) {
  const ModelSummary& model = analyser.models().at(role);
  const std::vector<float>& values = heard.analysis.descriptors.at(role);
  v1::Description description;
  description.set_kind(static_cast<v1::DescriptorKind>(DescriptorKindOf(role)));
  description.set_model_id(model.id);
  description.mutable_values()->Assign(values.begin(), values.end());
  description.set_metric(model.space.metric() == Metric::kL1 ? "l1" : "cosine");
  description.set_recording(heard.recording);
  description.set_fingerprint(heard.analysis.fingerprint.bytes());
  description.set_artist(heard.info.tags[kArtist].text);
  Track as_track;
  as_track.own = heard.info.tags;
  const double end_seconds = range.end_seconds() == 0 ? INFINITY : range.end_seconds();
  as_track.own[kDuration].number =
      std::min(end_seconds, heard.info.duration_seconds) - range.start_seconds();
  heard.analysis.SetAttributes(as_track.own);
  ToMessage(as_track, *description.mutable_track());
  description.set_is_not_music(!heard.analysis.genre.IsMusic());
  *description.mutable_source() = source;
  *description.mutable_range() = range;
  return description;
}

}  // namespace akin
