#include "models/training/files/sealed_files.h"

#include "common/files.h"

namespace akin {

absl::Status WriteSealed(const std::filesystem::path& path,
                         const google::protobuf::MessageLite& message) {
  return WriteFileAtomically(path, Seal(message));
}

absl::Status ReadSealed(const std::filesystem::path& path, google::protobuf::MessageLite& message) {
  AKIN_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxModelBytes));
  return WithContext(Unseal(bytes, message), path.string());
}

}  // namespace akin
