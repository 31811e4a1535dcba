#include "server/upkeep/upkeep.h"
#include "absl/strings/str_replace.h"
#include "common/text.h"
#include "common/uri.h"
#include "server/library/model_advice.h"
#include "storage/sqlite/sqlite_catalogue.h"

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
  std::string text = track.source.uri;
  for (const Attribute& attribute : kAttributes) absl::StrAppend(&text, " ", track[attribute].text);
  return ToValidUtf8(text) == text;
}

// Nothing for a sound track.
std::optional<std::string> FaultOf(const Library& library, const CatalogueReader& catalogue,
                                   const Track& track) {
  if (track.has_damaged_edits)
    return absl::StrCat("has damaged edits, which `akin tag id:", track.id, " --reset` drops");
  if (track.has_damaged_facts || !HasValidText(track)) return "has damaged text or times";
  const absl::StatusOr<Analysis> analysis =
      catalogue.GetAnalysis(track.id, library.analyser(), Stage::kCurrent);
  // New models hear a missing track when it returns.
  if (!analysis.ok() || !(track.is_missing || library.analyser().IsWhole(*analysis)))
    return "has no usable analysis";
  const Analyser* next = library.next_analyser();
  if (next != nullptr && !catalogue.GetAnalysis(track.id, *next, Stage::kNext).ok())
    return "has a damaged analysis by the next models";
  return std::nullopt;
}

// Slowly, if damage keeps the catalogue from counting.
absl::StatusOr<CatalogueCounts> Count(const Library& library, const CatalogueReader& catalogue) {
  absl::StatusOr<CatalogueCounts> quick = catalogue.Counts();
  if (!absl::IsDataLoss(quick.status())) return quick;
  library.damage_log().NotePart("its counts");
  CatalogueCounts counts;
  AKIN_RETURN_IF_ERROR(catalogue.ScanTracks(0, [&](const Track& track) {
    ++(track.is_missing ? counts.missing_tracks : counts.present_tracks);
    return true;
  }));
  return counts;
}

// Brings it to the present schema too.
absl::StatusOr<Edition> CheckBackup(const std::filesystem::path& file,
                                    const IsCancelled& is_cancelled) {
  AKIN_ASSIGN_OR_RETURN(const auto backup,
                        OpenSqliteCatalogue(file, [] { return DataLoss("it holds no library"); }));
  Damage damage;
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, backup->Read(damage, is_cancelled));
  AKIN_ASSIGN_OR_RETURN(const std::vector<std::string> faults, snapshot->FileFaults());
  if (!faults.empty()) return DataLoss("it is damaged: ", faults.front());
  AKIN_ASSIGN_OR_RETURN(Edition edition, Edition::Of(*backup));
  if (edition.damaged_roles.empty()) return edition;
  return DataLoss("its ", RoleName(*edition.damaged_roles.begin()), " model is damaged");
}

}  // namespace

absl::StatusOr<v1::Info> GetInfo(Library& library, const v1::GetInfoRequest& /*request*/) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const CatalogueCounts counts, Count(library, *snapshot));
  v1::Info info;
  info.set_version(AKIN_VERSION);
  info.set_revision(absl::StrCat(absl::Hex(snapshot->LatestRevision().value_or(Revision()).mark)));
  info.set_track_count(counts.present_tracks);
  info.set_missing_count(counts.missing_tracks);
  info.set_failed_count(counts.failed_sources);
  ListModels(library.analyser(), *info.mutable_models());
  if (const Analyser* next = library.next_analyser()) {
    ListModels(*next, *info.mutable_reindex()->mutable_models());
    AKIN_ASSIGN_OR_RETURN(const int64_t awaiting, snapshot->CountAwaitingReindex());
    info.mutable_reindex()->set_awaiting_count(awaiting);
  } else {
    info.set_model_advice(ModelAdvice(library.analyser().models()));
  }
  return info;
}

absl::StatusOr<v1::Info> GetLatestInfo(const Library& library) {
  v1::Info info;
  const absl::Status status =
      library.Run(library.is_cancelled(), [&](Library& latest) -> absl::Status {
        AKIN_ASSIGN_OR_RETURN(info, GetInfo(latest, {}));
        return absl::OkStatus();
      });
  // Without its payload, even a status that is still outdated starts nothing again.
  if (!status.ok()) return absl::Status(status.code(), status.message());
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
  for (const std::string& fault : std::set(faults.begin(), faults.end()))
    add_fault("the database file is damaged: " + absl::StrReplaceAll(fault, {{"\n", " "}}));
  if (const absl::Status models = library.CheckModelsAreSound(); !models.ok())
    add_fault(std::string(models.message()));
  AKIN_RETURN_IF_ERROR(snapshot->ScanTracks(0, [&](const Track& track) {
    report.set_track_count(report.track_count() + 1);
    if (const std::optional<std::string> fault = FaultOf(library, *snapshot, track))
      add_fault(absl::StrCat("track ", track.id, " ", *fault, ": ", DisplayName(track.source.uri)));
    library.damage_log().Forget(track.id);
    return true;
  }));
  if (const std::string unread = library.damage_log().Names(); !unread.empty())
    add_fault("this cannot be read at all: " + unread);
  return report;
}

absl::StatusOr<UniqueFd> Backup(Library& library) {
  AKIN_ASSIGN_OR_RETURN(TemporaryFile copy, TemporaryFile::Create(library.home().scratch_folder));
  AKIN_RETURN_IF_ERROR(library.CopyTo(copy.path()));
  return std::move(copy).Unlink();
}

absl::StatusOr<v1::Info> Restore(Library& library, const v1::RestoreRequest::Header& header,
                                 const std::filesystem::path& file) {
  const absl::StatusOr<Edition> restored = CheckBackup(file, library.is_cancelled());
  if (!restored.ok()) return WithContext(restored.status(), "the backup");
  const auto check = [&](const CatalogueReader& present) -> absl::Status {
    if (header.replace()) return absl::OkStatus();
    AKIN_ASSIGN_OR_RETURN(const CatalogueCounts counts, present.Counts());
    const int64_t count = counts.present_tracks + counts.missing_tracks;
    if (count == 0) return absl::OkStatus();
    return FailedPrecondition("the library is not empty, and its ", count,
                              " tracks would be lost; allow that with --replace");
  };
  AKIN_RETURN_IF_ERROR(library.Become(*restored, file, check));
  return GetLatestInfo(library);
}

}  // namespace akin
