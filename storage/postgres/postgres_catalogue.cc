#include "storage/postgres/postgres_catalogue.h"

#include "storage/copy.h"
#include "storage/postgres/writer.h"
#include "storage/sqlite/sqlite_catalogue.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

// For a transaction that others wait for, in case its server freezes or its machine vanishes.
absl::Status BeginHolding(PostgresConnection& database, const char* longest_pause) {
  AKIN_RETURN_IF_ERROR(database.Send("BEGIN ISOLATION LEVEL READ COMMITTED"));
  return database.Send("SELECT set_config('idle_in_transaction_session_timeout', $1, true)",
                       {longest_pause});
}

class PostgresCatalogue : public Catalogue {
 public:
  explicit PostgresCatalogue(const std::string& uri) : pool_(uri) {}

  absl::Status Prepare(const std::function<absl::StatusOr<ModelFiles>()>& first_models) {
    return pool_
        .Begin([&](PostgresConnection& database) {
          return PreparePostgresSchema(database, first_models);
        })
        .status();
  }

  absl::StatusOr<std::unique_ptr<const CatalogueReader>> Read(
      Damage& /*damage*/, IsCancelled is_cancelled) const override {
    LibraryHead head;
    AKIN_ASSIGN_OR_RETURN(
        auto transaction, pool_.Begin([&](PostgresConnection& database) -> absl::Status {
          database.CancelWhen(is_cancelled);
          AKIN_RETURN_IF_ERROR(database.Send("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"));
          AKIN_ASSIGN_OR_RETURN(head, ReadHead(database, /*for_update=*/false));
          return absl::OkStatus();
        }));
    return std::make_unique<PostgresReader>(std::move(transaction), head);
  }

  absl::Status Write(const std::function<absl::Status(CatalogueWriter&)>& work) override {
    return Transact(work);
  }

  // Autovacuum makes the room of what was deleted free for new rows.
  absl::Status ReleaseSpace(const IsCancelled& /*is_cancelled*/) override {
    return absl::OkStatus();
  }

  absl::Status CopyTo(const fs::path& file, IsCancelled is_cancelled) const override {
    Damage damage;
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, Read(damage, is_cancelled));
    AKIN_ASSIGN_OR_RETURN(const auto backup, OpenSqliteCatalogue(file, [&] {
                            return snapshot->Models(Stage::kCurrent);
                          }));
    AKIN_RETURN_IF_ERROR(
        backup->Write([&](CatalogueWriter& writer) { return CopyLibrary(*snapshot, writer); }));
    // Closing it would move its log into the file too, but tell of no failure.
    return backup->ReleaseSpace(NeverCancelled);
  }

  absl::Status Become(const fs::path& backup, int64_t edition,
                      const std::function<absl::Status(const CatalogueReader&)>& check) override {
    AKIN_ASSIGN_OR_RETURN(const auto other, OpenSqliteCatalogue(backup, [] {
                            return DataLoss("it holds no library");
                          }));
    Damage damage;
    AKIN_ASSIGN_OR_RETURN(const auto snapshot, other->Read(damage, NeverCancelled));
    AKIN_ASSIGN_OR_RETURN(const ModelFiles models, snapshot->Models(Stage::kCurrent));
    return Transact([&](PostgresWriter& writer) -> absl::Status {
      AKIN_RETURN_IF_ERROR(check(writer.read()));
      AKIN_RETURN_IF_ERROR(writer.Clear(models));
      AKIN_RETURN_IF_ERROR(CopyLibrary(*snapshot, writer));
      writer.SetEdition(edition);
      // Rows here have no checksums of their own, so it would pass for sound.
      const std::string damaged = damage.Names();
      return damaged.empty() ? absl::OkStatus()
                             : DataLoss("the backup is damaged (", damaged,
                                        "); serve it as a file, and mend what `akin check` finds");
    });
  }

  bool is_shared() const override { return true; }

  absl::StatusOr<std::shared_ptr<const void>> Claim(const std::string& audio_hash,
                                                    const IsCancelled& is_cancelled) override {
    AKIN_ASSIGN_OR_RETURN(auto transaction, pool_.Begin([&](PostgresConnection& database) {
      database.CancelWhen(is_cancelled);
      AKIN_RETURN_IF_ERROR(BeginHolding(database, "2min"));
      AKIN_RETURN_IF_ERROR(database.Send(
          "SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || md5($1::bytea), 0))",
          {audio_hash}));
      return database.Finish();
    }));
    return transaction;
  }

 private:
  absl::Status Transact(const std::function<absl::Status(PostgresWriter&)>& work) {
    LibraryHead head;
    AKIN_ASSIGN_OR_RETURN(const auto transaction,
                          pool_.Begin([&](PostgresConnection& database) -> absl::Status {
                            AKIN_RETURN_IF_ERROR(BeginHolding(database, "30s"));
                            AKIN_ASSIGN_OR_RETURN(head, ReadHead(database, /*for_update=*/true));
                            return absl::OkStatus();
                          }));
    PostgresWriter writer(transaction, head);
    const absl::Status status = work(writer);
    // A rule may have taken a read that failed for one that found nothing.
    AKIN_RETURN_IF_ERROR(transaction->status());
    return status.ok() ? writer.Commit() : status;
  }

  mutable PostgresPool pool_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Catalogue>> OpenPostgresCatalogue(
    const std::string& uri, const std::function<absl::StatusOr<ModelFiles>()>& first_models) {
  auto catalogue = std::make_unique<PostgresCatalogue>(uri);
  AKIN_RETURN_IF_ERROR(catalogue->Prepare(first_models));
  return catalogue;
}

}  // namespace akin
