#pragma once

#include "storage/postgres/reader.h"
#include "storage/sql/change_log.h"

namespace akin {

// Few of its calls wait for the server, so a failure may show only in a later one.
class PostgresWriter : public CatalogueWriter {
 public:
  // The transaction has locked the head.
  PostgresWriter(const PostgresPool::Transaction& database, const LibraryHead& head)
      : database_(*database), reader_(database, head) {}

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

  // Leaves these models, and nothing else but the highest id.
  absl::Status Clear(const ModelFiles& models);
  void SetEdition(int64_t edition) { reader_.head().edition = edition; }
  absl::Status Commit();

 private:
  absl::Status SavePart(TrackId id, const std::string& name, const std::string& bytes);
  absl::Status DropModel(Role role, Stage stage) override;
  absl::Status AddNextModel(Role role, const std::string& file) override;
  absl::Status PromoteModel(Role role) override;
  absl::Status BeginEdition() override;

  PostgresConnection& database_;
  PostgresReader reader_;
  LogEntry changed_;
  // Then no track that is saved is there already.
  bool was_cleared_ = false;
};

}  // namespace akin
