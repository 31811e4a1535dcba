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
// Writes wait for one step. Fewer free pages than this are left for them to use.
constexpr int64_t kPagesPerRelease = 256;

class SqliteCatalogue : public Catalogue {
 public:
  SqliteCatalogue(fs::path path, UniqueFd lock, std::unique_ptr<Database> writer,
                  bool has_all_checksums)
      : path_(std::move(path)),
        lock_(std::move(lock)),
        writer_(std::move(writer)),
        state_{has_all_checksums, std::async(std::launch::async, [this] { return CheckNames(); })} {
  }

  ~SqliteCatalogue() override { is_closing_ = true; }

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
    SqliteWriter writer(*writer_, State().has_all_checksums);
    return writer_->Transact([&] {
      AKIN_RETURN_IF_ERROR(work(writer));
      return writer.LogChanges();
    });
  }

  absl::Status ReleaseSpace(const IsCancelled& is_cancelled) override {
    for (bool has_released = true; has_released && !is_cancelled();) {
      AKIN_ASSIGN_OR_RETURN(has_released, ReleaseSome(is_cancelled));
    }
    // The file shrinks when its log is copied back.
    const absl::MutexLock lock(&writer_mutex_);
    return writer_->Run("PRAGMA wal_checkpoint");
  }

  absl::Status CopyTo(const fs::path& file, IsCancelled is_cancelled) const override {
    AKIN_ASSIGN_OR_RETURN(const std::unique_ptr<Database> database, Database::Open(path_));
    database->CancelWhen(std::move(is_cancelled));
    return database->Run("VACUUM INTO ?", {fs::absolute(file).string()});
  }

  absl::Status Become(const fs::path& backup, int64_t edition,
                      const std::function<absl::Status(const CatalogueReader&)>& check) override {
    AKIN_ASSIGN_OR_RETURN(const std::unique_ptr<Database> other, Database::Open(backup));
    AKIN_ASSIGN_OR_RETURN(
        const auto code,
        other->QueryInt("SELECT 1 FROM sqlite_schema WHERE type IN ('trigger', 'view')"));
    if (code) return InvalidArgument("the backup has triggers or views, which akin never makes");
    AKIN_RETURN_IF_ERROR(AddChecksums(*other));
    AKIN_RETURN_IF_ERROR(other->Run("UPDATE edition SET number = ?", {edition}));

    const absl::MutexLock lock(&writer_mutex_);
    Damage damage;
    const SqliteReader present(*writer_, damage);
    AKIN_RETURN_IF_ERROR(check(present));
    // Damage here must not stand in the way of its own repair.
    AKIN_RETURN_IF_ERROR(SqliteWriter(*other, true).ReserveIds(present.HighestId().value_or(0)));
    AKIN_RETURN_IF_ERROR(writer_->Become(*other));
    const absl::MutexLock state_lock(&readers_mutex_);
    state_ = Soundness();
    return absl::OkStatus();
  }

 private:
  // A reader that gives its connection back.
  class Snapshot : public SqliteReader {
   public:
    Snapshot(const SqliteCatalogue& owner, std::unique_ptr<Database> database, Damage& damage)
        : SqliteReader(*database, damage, owner.State()),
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

  absl::StatusOr<bool> ReleaseSome(const IsCancelled& is_cancelled) {
    const absl::MutexLock lock(&writer_mutex_);
    AKIN_ASSIGN_OR_RETURN(const auto free_pages, writer_->QueryInt("PRAGMA freelist_count"));
    if (free_pages < kPagesPerRelease) return false;
    AKIN_ASSIGN_OR_RETURN(const auto is_stepwise, writer_->QueryInt("PRAGMA auto_vacuum"));
    if (is_stepwise != 0) {
      AKIN_RETURN_IF_ERROR(
          writer_->Run(absl::StrCat("PRAGMA incremental_vacuum(", kPagesPerRelease, ")")));
      return true;
    }
    // A file from before schema 5 must be written anew once, by way of a copy and its log.
    AKIN_ASSIGN_OR_RETURN(const auto pages, writer_->QueryInt("PRAGMA page_count"));
    std::error_code error;
    if (4 * free_pages.value_or(0) < pages ||
        fs::space(path_, error).available < 2 * fs::file_size(path_, error)) {
      return false;
    }
    writer_->CancelWhen(is_cancelled);
    const absl::Status status = writer_->RunScript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM");
    writer_->CancelWhen(NeverCancelled);
    AKIN_RETURN_IF_ERROR(status);
    return false;
  }

  bool CheckNames() const {
    const auto database = Database::Open(path_);
    if (!database.ok()) return false;
    (*database)->CancelWhen([this] { return is_closing_.load(); });
    return HasSoundNames(**database);
  }

  Soundness State() const {
    const absl::MutexLock lock(&readers_mutex_);
    return state_;
  }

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
  std::atomic<bool> is_closing_ = false;

  absl::Mutex writer_mutex_;
  const std::unique_ptr<Database> writer_ ABSL_PT_GUARDED_BY(writer_mutex_);

  mutable absl::Mutex readers_mutex_;
  mutable std::vector<std::unique_ptr<Database>> idle_readers_ ABSL_GUARDED_BY(readers_mutex_);
  // Last, since its end waits for CheckNames.
  Soundness state_ ABSL_GUARDED_BY(readers_mutex_);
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
  const bool has_all_checksums = AddChecksums(*writer).ok();
  // A file that was copied here has the permissions of the copy. Not every file system has any.
  for (const char* suffix : {"", "-wal", "-shm"})
    chmod((RealPath(path) += suffix).c_str(), kPrivateMode);
  return std::make_unique<SqliteCatalogue>(path, std::move(lock), std::move(writer),
                                           has_all_checksums);
}

}  // namespace akin
