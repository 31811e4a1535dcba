#pragma once

#include "storage/sql/change_log.h"
#include "storage/sqlite/reader.h"

namespace akin {

// Within a transaction that the caller runs.
class SqliteWriter : public CatalogueWriter {
 public:
  SqliteWriter(Database& database, bool has_all_checksums)
      : database_(database), reader_(database, damage_, {has_all_checksums}) {}

  const CatalogueReader& read() const override { return reader_; }

  absl::Status Save(const Source& source, std::span<Track> tracks) override;
  absl::Status SaveDescriptor(TrackId id, Role role, Stage stage,
                              std::span<const float> descriptor) override;
  absl::Status SavePrediction(TrackId id, Stage stage, const GenrePrediction& prediction) override;
  absl::Status SaveFingerprint(TrackId id, const Fingerprint& fingerprint) override;
  absl::Status SaveEarlierAudio(TrackId id, const Source& version) override;
  absl::Status DeleteTrack(TrackId id) override;
  absl::Status DeleteSource(const SourceName& name) override;
  absl::Status RenameSources(const SourceName& from, const SourceName& to,
                             const std::vector<std::string>& staying) override;
  absl::Status SaveScanRules(const std::string& origin, const std::string& rules) override;
  absl::Status ReserveIds(TrackId highest) override;

  // As the last step of the transaction. In change_log.cc.
  absl::Status LogChanges();

 private:
  absl::Status SaveTrack(Track& track, bool is_away);
  absl::Status SaveBlob(TrackId id, absl::string_view column, const std::string& bytes);
  absl::Status DropModel(Role role, Stage stage) override;
  absl::Status AddNextModel(Role role, const std::string& file) override;
  absl::Status PromoteModel(Role role) override;
  absl::Status BeginEdition() override;

  Database& database_;
  // A write tells of damage through the tracks that it reads.
  Damage damage_;
  SqliteReader reader_;
  LogEntry changed_;
};

}  // namespace akin
