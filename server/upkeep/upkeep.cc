#include "server/upkeep/upkeep.h"
#include "common/text.h"
#include "common/uri.h"

namespace akin {
namespace {

constexpr int kMaxListedFaults = 1000;

void ListModels(const Analyser& analyser,
                google::protobuf::RepeatedPtrField<v1::ModelInfo>& messages) {
  for (const auto& [role, model] : analyser.models()) {
    v1::ModelInfo& message = *messages.Add();
    message.set_role(RoleName(role));
    message.set_id(model.id);
    message.set_dimensions(static_cast<int>(model.space.dimensions()));
    message.set_trained_on(model.trained_on);
    message.set_settings(model.settings);
    for (const std::string& genre : model.genres) message.add_genres(genre);
  }
}

bool HasValidText(const Track& track) {
  const std::string text =
      absl::StrCat(track.source.uri, " ", track.tags.title, " ", track.tags.artist, " ",
                   track.tags.album, " ", track.tags.genre);
  return ToValidUtf8(text) == text;
}

absl::StatusOr<Edition> CheckBackup(const Catalogue& backup, const IsCancelled& is_cancelled) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, backup.Read(is_cancelled));
  AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> faults, snapshot->FileFaults());
  if (!faults.empty()) return DataLoss("it is damaged: ", faults.front());
  return Edition::Of(backup);
}

}  // namespace

absl::StatusOr<v1::Info> GetInfo(Library& library, const v1::GetInfoRequest& /*request*/) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const CatalogueCounts counts, snapshot->Counts());
  v1::Info info;
  info.set_version(AKIN_VERSION);
  info.set_track_count(counts.tracks);
  info.set_failed_count(counts.failed_sources);
  ListModels(library.analyser(), *info.mutable_models());
  if (const Analyser* next = library.next_analyser()) {
    ListModels(*next, *info.mutable_reindex()->mutable_models());
    AKIN_ASSIGN_OR_RETURN(const int64_t awaiting, snapshot->CountAwaitingReindex());
    info.mutable_reindex()->set_awaiting_count(awaiting);
  }
  return info;
}

absl::StatusOr<v1::LibraryReport> CheckLibrary(Library& library,
                                               const v1::CheckLibraryRequest& /*request*/) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  v1::LibraryReport report;
  const auto add_fault = [&](const std::string& fault) {
    if (report.faults_size() < kMaxListedFaults) report.add_faults(CleanText(fault, 2000));
    report.set_fault_count(report.fault_count() + 1);
  };
  AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> faults, snapshot->FileFaults());
  for (const std::string& fault : faults) add_fault("the database file is damaged: " + fault);
  AKIN_RETURN_IF_ERROR(snapshot->ScanTracks(0, [&](const Track& track) {
    report.set_track_count(report.track_count() + 1);
    const bool is_whole =
        library.analyser().IsWhole(snapshot->GetAnalysis(track.id).value_or(Analysis()));
    if (!is_whole || !HasValidText(track)) {
      add_fault(absl::StrCat("track ", track.id,
                             is_whole ? " has damaged text: " : " has no usable analysis: ",
                             PathOfUri(track.source.uri).value_or(track.source.uri).string()));
    }
    return true;
  }));
  if (snapshot->met_damage()) add_fault("some tracks cannot be read at all");
  return report;
}

absl::StatusOr<UniqueFd> Backup(Library& library) {
  AKIN_ASSIGN_OR_RETURN(TemporaryFile copy, TemporaryFile::Create(library.scratch_folder()));
  AKIN_RETURN_IF_ERROR(library.CopyTo(copy.path()));
  return std::move(copy).Unlink();
}

absl::StatusOr<v1::Info> Restore(Library& library, const v1::RestoreRequest::Header& header,
                                 const std::filesystem::path& file) {
  const auto backup = Catalogue::Open(file, [] { return DataLoss("it holds no library"); });
  if (!backup.ok()) return WithContext(backup.status(), "the backup");
  const absl::StatusOr<Edition> restored = CheckBackup(**backup, library.is_cancelled());
  if (!restored.ok()) return WithContext(restored.status(), "the backup");
  const auto replace = [&](Catalogue& catalogue,
                           const Edition& /*present*/) -> absl::StatusOr<Edition> {
    if (!header.replace()) {
      AKIN_ASSIGN_OR_RETURN(const v1::Info info, GetInfo(library, {}));
      if (info.track_count() > 0) {
        return FailedPrecondition("the library is not empty, and its ", info.track_count(),
                                  " tracks would be lost; allow that with --replace");
      }
    }
    AKIN_RETURN_IF_ERROR(catalogue.Become(**backup));
    return *restored;
  };
  AKIN_RETURN_IF_ERROR(library.Revise(replace));
  return GetInfo(library, {});
}

}  // namespace akin
