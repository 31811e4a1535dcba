#include "storage/sqlite/sqlite_catalogue.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <atomic>

#include "common/files.h"
#include "storage/sqlite/schema.h"
#include "storage/sqlite/writer.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxIdleReaders = 32;

class SqliteCatalogue : public Catalogue {
 public:
  SqliteCatalogue(fs::path path, UniqueFd lock, std::unique_ptr<Database> writer, Soundness state)
      : path_(std::move(path)), lock_(std::move(lock)), state_(state), writer_(std::move(writer)) {}

  absl::StatusOr<std::unique_ptr<const CatalogueReader>> Read(
      Damage& damage, IsCancelled is_cancelled) const override {
    std::unique_ptr<Database> database = TakeIdleReader();
    if (database == nullptr) {
      AKIN_ASSIGN_OR_RETURN(database, Database::Open(path_));
    }
    AKIN_RETURN_IF_ERROR(database->Run("BEGIN"));
    database->CancelWhen(std::move(is_cancelled));
    return std::make_unique<Snapshot>(*this, std::move(database), damage);
  }

  absl::Status Write(const std::function<absl::Status(CatalogueWriter&)>& work) override {
    const absl::MutexLock lock(&writer_mutex_);
    SqliteWriter writer(*writer_, state_);
    return writer_->Transact([&] { return work(writer); });
  }

  absl::Status CopyTo(const fs::path& file, IsCancelled is_cancelled) const override {
    AKIN_ASSIGN_OR_RETURN(const std::unique_ptr<Database> database, Database::Open(path_));
    database->CancelWhen(std::move(is_cancelled));
    return database->Run("VACUUM INTO ?", {fs::absolute(file).string()});
  }

  absl::Status Become(const fs::path& backup, int64_t edition) override {
    AKIN_ASSIGN_OR_RETURN(const std::unique_ptr<Database> other, Database::Open(backup));
    AKIN_ASSIGN_OR_RETURN(
        const auto code,
        other->QueryInt("SELECT 1 FROM sqlite_schema WHERE type IN ('trigger', 'view')"));
    if (code) return InvalidArgument("the backup has triggers or views, which akin never makes");
    AKIN_RETURN_IF_ERROR(AddChecksums(*other));
    AKIN_RETURN_IF_ERROR(other->Run("UPDATE edition SET number = ?", {edition}));

    const absl::MutexLock lock(&writer_mutex_);
    Damage damage;
    AKIN_ASSIGN_OR_RETURN(const TrackId theirs, SqliteReader(*other, damage).HighestId());
    // Damage here must not stand in the way of its own repair.
    const TrackId ours = SqliteReader(*writer_, damage).HighestId().value_or(0);
    AKIN_RETURN_IF_ERROR(other->Run("DELETE FROM sqlite_sequence"));
    AKIN_RETURN_IF_ERROR(
        other->Run("INSERT INTO sqlite_sequence VALUES ('tracks', ?)", {std::max(theirs, ours)}));
    AKIN_RETURN_IF_ERROR(writer_->Become(*other));
    state_ = Soundness();
    return absl::OkStatus();
  }

 private:
  // A reader that gives its connection back.
  class Snapshot : public SqliteReader {
   public:
    Snapshot(const SqliteCatalogue& owner, std::unique_ptr<Database> database, Damage& damage)
        : SqliteReader(*database, damage, owner.state_),
          owner_(owner),
          connection_(std::move(database)) {}

    ~Snapshot() override {
      connection_->CancelWhen(NeverCancelled);
      if (!connection_->Run("ROLLBACK").ok()) return;
      const absl::MutexLock lock(&owner_.readers_mutex_);
      if (owner_.idle_readers_.size() < kMaxIdleReaders)
        owner_.idle_readers_.push_back(std::move(connection_));
    }

   private:
    const SqliteCatalogue& owner_;
    std::unique_ptr<Database> connection_;
  };

  std::unique_ptr<Database> TakeIdleReader() const {
    const absl::MutexLock lock(&readers_mutex_);
    if (idle_readers_.empty()) return nullptr;
    std::unique_ptr<Database> database = std::move(idle_readers_.back());
    idle_readers_.pop_back();
    return database;
  }

  const fs::path path_;
  // Closing any descriptor of the file drops SQLite's locks, so this one is closed last.
  const UniqueFd lock_;
  std::atomic<Soundness> state_;

  absl::Mutex writer_mutex_;
  const std::unique_ptr<Database> writer_ ABSL_PT_GUARDED_BY(writer_mutex_);

  mutable absl::Mutex readers_mutex_;
  mutable std::vector<std::unique_ptr<Database>> idle_readers_ ABSL_GUARDED_BY(readers_mutex_);
};

}  // namespace

absl::StatusOr<std::unique_ptr<Catalogue>> OpenSqliteCatalogue(
    const fs::path& path, const std::function<absl::StatusOr<ModelFiles>()>& first_models) {
  // SQLite agrees to a write-ahead log there, whose index it cannot share between machines.
  if (std::error_code error;
      (fs::file_size(path, error) == 0 || error) && IsOnNetworkFileSystem(path)) {
    return FailedPrecondition(
        "it would be on a network file system, where a database is easily damaged. Name a file on "
        "a local disk with --db; the music may stay where it is");
  }
  AKIN_RETURN_IF_ERROR(CreateFolders(path.parent_path()));
  // SQLite gives its log files the permissions of this one.
  UniqueFd lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, kPrivateMode));
  if (lock.get() < 0) return ErrnoStatus("cannot open");
  // A second server would not see this one's writes in its index.
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return FailedPrecondition("another akin-server is using this database");
  }
  AKIN_ASSIGN_OR_RETURN(std::unique_ptr<Database> writer, Database::Open(path));
  AKIN_RETURN_IF_ERROR(PrepareSchema(*writer, first_models));
  // On a full disk the library still answers, and the next start goes on.
  const Soundness state{AddChecksums(*writer).ok(), HasSoundNames(*writer)};
  // A file that was copied here has the permissions of the copy. Not every file system has any.
  for (const char* suffix : {"", "-wal", "-shm"})
    chmod((RealPath(path) += suffix).c_str(), kPrivateMode);
  return std::make_unique<SqliteCatalogue>(path, std::move(lock), std::move(writer), state);
}

}  // namespace akin
