#pragma once

#include "storage/sqlite/reader.h"

namespace akin {

// Within a transaction that the caller runs.
class SqliteWriter : public CatalogueWriter {
 public:
  SqliteWriter(Database& database, Soundness state)
      : database_(database), reader_(database, damage_, state) {}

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
                             const std::vector<std::string>& staying,
                             std::vector<std::pair<TrackId, std::string>>& renamed) override;
  absl::Status SaveScanRules(const std::string& origin, const std::string& rules) override;
  absl::Status SetNextModels(const ModelFiles& models) override;
  absl::Status PromoteNextModels() override;

 private:
  absl::Status SaveTrack(Track& track, bool is_away);
  absl::Status SaveBlob(TrackId id, absl::string_view column, const std::string& bytes);
  absl::Status DropModel(const std::string& stored_role);
  absl::Status BeginEdition();

  Database& database_;
  // A write tells of damage through the tracks that it reads.
  Damage damage_;
  SqliteReader reader_;
};

}  // namespace akin
