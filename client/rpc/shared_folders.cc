#include "client/rpc/shared_folders.h"

#include <cstdlib>

#include "absl/strings/str_split.h"
#include "common/files.h"
#include "common/text.h"

namespace akin {
namespace {

namespace fs = std::filesystem;
using google::protobuf::Message;

constexpr size_t kMaxSettingsBytes = 1 << 20;

// At any depth.
template <typename Part, typename Visit>
void ForEachPart(Message& message, const Visit& visit) {
  if (message.GetDescriptor() == Part::descriptor()) return visit(static_cast<Part&>(message));
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr || field->is_map()) continue;
    if (!field->is_repeated())
      ForEachPart<Part>(*reflection.MutableMessage(&message, field), visit);
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i)
      ForEachPart<Part>(*reflection.MutableRepeatedMessage(&message, field, i), visit);
  }
}

}  // namespace

fs::path SharedFolders::UsualFile() {
  const char* settings = std::getenv("XDG_CONFIG_HOME");
  if (settings != nullptr && *settings == '/') return fs::path(settings) / "akin/mounts";
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : fs::path(home) / ".config/akin/mounts";
}

absl::StatusOr<SharedFolders> SharedFolders::Read(const fs::path& file) {
  SharedFolders shared;
  if (std::error_code error; !fs::exists(file, error)) return shared;
  AKIN_ASSIGN_OR_RETURN(const std::string text, ReadFile(file, kMaxSettingsBytes));
  const std::vector<std::string> lines =
      absl::StrSplit(ToValidUtf8(PlainLines(text)), '\n', absl::SkipWhitespace());
  for (const std::string& line : lines) {
    const std::vector<std::string> words = absl::StrSplit(line, absl::MaxSplits(' ', 2));
    if (words.size() != 3 || !words[0].ends_with('/') || !words[1].ends_with('/'))
      return InvalidArgument(file.string(),
                             ": a line is not as `akin mount` writes it; delete that line");
    shared.Put({words[0], words[1], words[2]});
  }
  return shared;
}

absl::Status SharedFolders::Write(const fs::path& file) const {
  if (file.empty()) return FailedPrecondition("there is no home folder to keep this in");
  std::string text;
  for (const SharedFolder& folder : folders_)
    absl::StrAppend(&text, folder.here, " ", folder.there, " ", Printable(folder.origin), "\n");
  AKIN_RETURN_IF_ERROR(CreateFolders(file.parent_path()));
  return WriteFileAtomically(file, text);
}

void SharedFolders::Put(SharedFolder folder) {
  Drop(folder.here);
  folders_.push_back(std::move(folder));
  // One that is inside another comes first.
  std::ranges::sort(folders_, std::greater(), &SharedFolder::here);
}

bool SharedFolders::Drop(const std::string& here) {
  return std::erase_if(folders_, [&](const SharedFolder& folder) { return folder.here == here; }) >
         0;
}

const SharedFolder* SharedFolders::Holding(const std::string& uri) const {
  const auto found = std::ranges::find_if(
      folders_, [&](const SharedFolder& folder) { return (uri + "/").starts_with(folder.here); });
  return found == folders_.end() ? nullptr : &*found;
}

v1::Source SharedFolders::SourceOf(const std::string& uri, const std::string& own_origin) const {
  const SharedFolder* folder = Holding(uri);
  v1::Source source;
  source.set_origin(folder == nullptr ? own_origin : folder->origin);
  source.set_uri(folder == nullptr
                     ? uri
                     : folder->there + uri.substr(std::min(folder->here.size(), uri.size())));
  return source;
}

void SharedFolders::ToLibrary(Message& request) const {
  ForEachPart<v1::Criteria>(request, [&](v1::Criteria& criteria) {
    const std::vector<std::string> prefixes(criteria.uri_prefixes().begin(),
                                            criteria.uri_prefixes().end());
    for (const std::string& prefix : prefixes) {
      if (Holding(prefix) != nullptr) criteria.add_uri_prefixes(SourceOf(prefix, "").uri());
      for (const SharedFolder& folder : folders_) {
        if (folder.here != prefix && folder.here.starts_with(prefix))
          criteria.add_uri_prefixes(folder.there);
      }
    }
  });
}

void SharedFolders::FromLibrary(Message& response) const {
  ForEachPart<v1::Track>(response, [&](v1::Track& track) {
    const auto folder = std::ranges::find_if(folders_, [&](const SharedFolder& each) {
      return track.origin() == each.origin && track.uri().starts_with(each.there);
    });
    if (folder != folders_.end())
      track.set_uri(folder->here + track.uri().substr(folder->there.size()));
  });
}

}  // namespace akin
