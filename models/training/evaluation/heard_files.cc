#include "models/training/evaluation/heard_files.h"

#include <algorithm>
#include <atomic>

#include "akin/v1/model.pb.h"
#include "common/progress_bar.h"
#include "common/text.h"
#include "models/audio/decode.h"
#include "models/format/model_file.h"
#include "models/training/corpus/corpus.h"

namespace akin {
namespace {

absl::StatusOr<HeardFile> Hear(const std::filesystem::path& path, const Analyser& analyser) {
  AKIN_ASSIGN_OR_RETURN(const FileSounds file, HearFile(path, analyser.excerptings()));
  AKIN_ASSIGN_OR_RETURN(Analysis analysis, analyser.Analyse(file.sounds));
  const Sound& sound = file.sounds.begin()->second;
  return HeardFile{RecordingKey(file.info.audio_hash, {}), Fingerprint(OpeningOf(sound)),
                   file.info.tags[kArtist].text, std::move(analysis), MfccGaussian::Fit(sound)};
}

}  // namespace

std::vector<std::optional<HeardFile>> HearFiles(const std::vector<std::filesystem::path>& paths,
                                                const Analyser& analyser, ThreadPool& pool) {
  ProgressBar progress("analysing", paths.size());
  std::vector<std::optional<HeardFile>> files(paths.size());
  pool.ForEach(paths.size(), [&](size_t i) {
    if (absl::StatusOr<HeardFile> heard = Hear(paths[i], analyser); heard.ok()) {
      files[i] = *std::move(heard);
    } else {
      progress.Print(absl::StrCat("skipped ", paths[i].string(), ": ", heard.status().message()));
    }
    progress.Advance();
  });
  return files;
}

FamiliarCounts CountFamiliar(const std::vector<const HeardFile*>& tested, const ModelFiles& models,
                             ThreadPool& pool) {
  FamiliarCounts counts;
  for (const auto& [role, bytes] : models) {
    v1::Model model;
    if (!Unseal(bytes, model).ok()) continue;
    if (model.provenance().recordings().empty())
      Remark(absl::StrCat("The ", RoleName(role), " model does not list the files that it heard."));
    std::map<uint64_t, Fingerprint> openings;
    for (const v1::Provenance::Recording& heard : model.provenance().recordings()) {
      openings.emplace(heard.key(), heard.fingerprint());
    }
    std::atomic<size_t> count = 0;
    pool.ForEach(tested.size(), [&](size_t i) {
      const auto is_copy = [&](const auto& heard) {
        return tested[i]->opening.Matches(heard.second);
      };
      if (openings.contains(tested[i]->recording) || std::ranges::any_of(openings, is_copy))
        ++count;
    });
    if (count > 0) counts[role] = count;
  }
  return counts;
}

}  // namespace akin
