#include <atomic>
#include <map>
#include <mutex>

#include "client/commands.h"
#include "client/output.h"
#include "common/audio_files.h"
#include "common/labels.h"
#include "common/parallel.h"
#include "common/progress_bar.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

v1::TagEdits EditsOf(const Label& label) {
  v1::TagEdits edits;
  if (!label.title.empty()) edits.set_title(label.title);
  if (!label.artist.empty()) edits.set_artist(label.artist);
  if (!label.album.empty()) edits.set_album(label.album);
  if (!label.genre.empty()) edits.set_genre(label.genre);
  if (label.year != 0) edits.set_year(label.year);
  return edits;
}

}  // namespace

absl::Status RunAdd(const Client& client, const AddOptions& options) {
  std::map<fs::path, v1::TagEdits> edits;
  if (!options.labels.empty()) {
    AKIN_ASSIGN_OR_RETURN(const std::vector<Label> labels, ReadLabelsFile(options.labels));
    for (const Label& label : labels) edits[label.path] = EditsOf(label);
  }
  AKIN_ASSIGN_OR_RETURN(const v1::Info info, client.server.Call(v1::GetInfoRequest()));

  ProgressBar progress("adding", 0);
  std::atomic<int64_t> added = 0;
  std::atomic<int64_t> failed = 0;
  const auto fail = [&](const fs::path& path, const absl::Status& cause) {
    progress.Print(absl::StrCat("akin: ", path.string(), ": ", cause.message()));
    ++failed;
  };
  std::vector<fs::path> files;
  const auto collect = [&](const std::vector<fs::path>& found, bool named) {
    std::ranges::copy_if(found, std::back_inserter(files),
                         [&](const fs::path& file) { return named || HasAudioName(file); });
    return true;
  };
  WalkFolders(options.paths, {collect, fail});
  progress.AddToTotal(files.size());

  std::mutex mutex;
  absl::Status outage;
  ThreadPool(options.jobs > 0 ? options.jobs : info.analysis_slots() + 1)
      .ForEach(files.size(), [&](size_t i) {
        if (const std::lock_guard lock(mutex); !outage.ok()) return;
        v1::AddRequest::Header header;
        *header.mutable_source() = client.SourceOf(files[i]);
        if (edits.contains(files[i])) *header.mutable_tags() = edits.at(files[i]);
        const auto response = client.server.Upload(header, files[i]);
        const std::lock_guard lock(mutex);
        if (absl::IsUnavailable(response.status())) {
          outage = response.status();
        } else if (!response.ok()) {
          fail(files[i], response.status());
        } else {
          added += response->tracks_size();
          for (const v1::Track& track : response->tracks()) {
            if (client.json) PrintJson(track);
          }
        }
        progress.Advance();
      });
  progress.Print(absl::StrCat(Counted(added, "track"), " added, ", failed.load(), " failed"));
  AKIN_RETURN_IF_ERROR(outage);
  return failed > 0 ? ReportedFailure() : absl::OkStatus();
}

}  // namespace akin
