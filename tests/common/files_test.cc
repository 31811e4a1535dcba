#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "common/cause.h"
#include "common/mounts.h"
#include "tests/support/programs.h"

namespace akin {
namespace {

std::set<std::string> NamesIn(const TempFolder& folder) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    names.insert(entry.path().filename());
  return names;
}

TEST(CauseTest, OutlastsAContextAndIsNotToldByTheText) {
  const absl::Status placed = WithContext(DiskIsFull(), "the backup");
  EXPECT_TRUE(Fails(placed, absl::StatusCode::kResourceExhausted, "the backup: the server's disk"));
  EXPECT_TRUE(HasCause(placed, Cause::kDiskFull));
  EXPECT_FALSE(HasCause(placed, Cause::kOverloaded));
  EXPECT_FALSE(HasCause(absl::ResourceExhaustedError(DiskIsFull().message()), Cause::kDiskFull));
}

TEST(MountsTest, APathThatDoesNotExistYetIsOnItsFoldersFileSystem) {
  const TempFolder folder;
  std::filesystem::create_directory_symlink("/proc", folder / "link");
  EXPECT_EQ(FileSystemTypeOf(folder / "link/not/yet.db"), "proc");
  EXPECT_FALSE(IsOnNetworkFileSystem(folder / "link/not/yet.db"));
}

TEST(MountsTest, OnlySomeFuseMountsAreOnTheNetwork) {
  for (const char* type : {"nfs4", "cifs", "9p", "fuse.sshfs", "fuse.rclone"})
    EXPECT_TRUE(IsNetworkType(type)) << type;
  for (const char* type : {"ext4", "nfsd", "fuseblk", "fuse.mergerfs", ""})
    EXPECT_FALSE(IsNetworkType(type)) << type;
}

TEST(AtomicFileDeathTest, AKilledWriterLeavesTheOldFileAndNoOther) {
  const TempFolder folder;
  const std::string path = folder.Write("copy.db", "old");
  const auto write_half = [&] {
    AtomicFile file(path);
    file.Append("half");
    raise(SIGKILL);
  };
  EXPECT_EXIT(write_half(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(NamesIn(folder), std::set<std::string>{"copy.db"});
  EXPECT_EQ(Contents(path), "old");
}

TEST(AtomicFileTest, RemovesOnlyWhatEndedWritersLeft) {
  const TempFolder folder;
  Process ended({"true"});
  const pid_t gone = ended.pid();
  ended.Wait();
  const Process running({"sleep", "1000"});
  const std::set<std::string> kept = {
      "copy.db", ".akin-partial-2", absl::StrCat("copy.db.partial-", running.pid()),
      absl::StrCat("thesis.partial-", gone), "copy.db.partial-notes"};
  for (const std::string& name : kept) folder.Write(name, "x");
  folder.Write(".akin-partial-1", "x");
  folder.Write(absl::StrCat("copy.db.partial-", gone), "x");
  const UniqueFd in_use = Must(OpenForReading(folder / ".akin-partial-2"));
  ASSERT_EQ(flock(in_use.get(), LOCK_EX), 0);

  Must(WriteFileAtomically(folder / "copy.db", "new"));
  EXPECT_EQ(NamesIn(folder), kept);
  EXPECT_EQ(Contents(folder / "copy.db"), "new");
}

}  // namespace
}  // namespace akin
