#include "common/mounts.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/files.h"

namespace akin {

// statfs gives one number for all FUSE file systems, local or not. The list of mounts names them.
std::string FileSystemTypeOf(const std::filesystem::path& path) {
  std::filesystem::path existing = RealPath(path);
  struct stat about {};
  while (stat(existing.c_str(), &about) != 0) {
    if (!existing.has_relative_path()) return "";
    existing = existing.parent_path();
  }
  const std::string device = absl::StrCat(major(about.st_dev), ":", minor(about.st_dev));
  std::ifstream mounts("/proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // proc(5): the device is the third field, and the type follows a lone hyphen.
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    const auto hyphen = std::ranges::find(fields, "-");
    if (fields.end() - hyphen > 1 && fields[2] == device) return hyphen[1];
  }
  return "";
}

bool IsNetworkType(absl::string_view type) {
  static constexpr absl::string_view kInKernel[] = {
      "9p",    "afs", "beegfs", "ceph",  "cifs",   "coda",  "gfs2", "gpfs",  "lustre",
      "ncpfs", "nfs", "nfs4",   "ocfs2", "prl_fs", "pvfs2", "smb3", "smbfs", "vboxsf"};
  static constexpr absl::string_view kOverFuse[] = {
      "blobfuse",   "blobfuse2", "ceph-fuse",
      "curlftpfs",  "davfs",     "gcsfuse",
      "glusterfs",  "goofys",    "google-drive-ocamlfuse",
      "gvfsd-fuse", "juicefs",   "kio-fuse",
      "mfs",        "onedriver", "rclone",
      "s3fs",       "s3ql",      "seaweedfs",
      "smbnetfs",   "sshfs",     "vmhgfs-fuse"};
  return absl::ConsumePrefix(&type, "fuse.") ? std::ranges::count(kOverFuse, type) > 0
                                             : std::ranges::count(kInKernel, type) > 0;
}

}  // namespace akin
