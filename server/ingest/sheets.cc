#include "server/ingest/sheets.h"

#include "common/names.h"
#include "common/text.h"

namespace akin {

absl::Status CheckDescribes(const std::vector<Cut>& cuts, const SourceInfo& info, bool was_cut) {
  const size_t fitting = std::ranges::count_if(
      cuts, [&](const Cut& cut) { return cut.range.start_seconds < info.duration_seconds; });
  // Splitting an album leaves its sheet behind, and may copy it into each part. The whole album may
  // be titled like one of its songs too, but then has room for all, and no track number above 1.
  const std::string title = ComparableName(info.tags[kTitle].text);
  const std::optional<double>& number = info.tags[kTrackNumber].number;
  const auto is_this_file = [&](const Cut& cut) {
    return !title.empty() && title == ComparableName(cut.tags[kTitle].value_or(Value()).text);
  };
  const bool is_one_song = fitting < cuts.size()
                               ? number > 1 || std::ranges::any_of(cuts, is_this_file)
                               : number > 1 && std::ranges::any_of(cuts, is_this_file);
  if (is_one_song) return InvalidArgument("this file is only one of its tracks");
  if (was_cut || 2 * fitting > cuts.size()) return absl::OkStatus();
  return InvalidArgument("its last track starts at ",
                         FormatDuration(std::min(cuts.back().range.start_seconds, 1e9)),
                         ", and the audio ends at ", FormatDuration(info.duration_seconds));
}

absl::StatusOr<std::vector<Cut>> EmbeddedCuts(const SourceInfo& info, bool was_cut) {
  if (info.cue_sheet.empty()) return std::vector<Cut>();
  CueSheet sheet = ParseCueSheet(info.cue_sheet);
  // Some writers leave out the line, since there is only one file that it could name.
  if (sheet.files.empty()) sheet = ParseCueSheet("FILE \"\" WAVE\n" + info.cue_sheet);
  AKIN_RETURN_IF_ERROR(sheet.fault);
  if (sheet.files.size() != 1 || sheet.files.front().cuts.size() < 2) return std::vector<Cut>();
  AKIN_RETURN_IF_ERROR(CheckDescribes(sheet.files.front().cuts, info, was_cut));
  return std::move(sheet.files.front().cuts);
}

}  // namespace akin
