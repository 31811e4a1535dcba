// Random bytes would only ever reach a model's checksum, or its weights. So the input is a list of
// edits to the fields of a sound model, which is then sealed, loaded and, if accepted, used.

#include <bit>

#include "akin/v1/model.pb.h"
#include "models/analysis/analyser.h"
#include "models/format/model_file.h"
#include "models/math/kernels.h"
#include "tests/fuzz/targets.h"
#include "tests/support/frozen.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

class Script {
 public:
  explicit Script(absl::string_view bytes) : bytes_(bytes) {}

  bool empty() const { return bytes_.empty(); }
  uint32_t Byte() {
    if (empty()) return 0;
    const auto byte = static_cast<uint8_t>(bytes_.front());
    bytes_.remove_prefix(1);
    return byte;
  }
  // Of one to four bytes, so that small numbers are common.
  uint32_t Number() {
    uint32_t number = 0;
    for (uint32_t left = 1 + Byte() % 4; left > 0; --left) number = number << 8 | Byte();
    return number;
  }

 private:
  absl::string_view bytes_;
};

void Edit(Script& script, Message& message) {
  const FieldDescriptor* field =
      message.GetDescriptor()->field(script.Byte() % message.GetDescriptor()->field_count());
  const google::protobuf::Reflection& access = *message.GetReflection();
  const uint32_t choice = script.Byte();
  if (choice == 0) return access.ClearField(&message, field);
  if (field->is_repeated()) {
    const int size = access.FieldSize(message, field);
    if (field->message_type() != nullptr) {
      const int index = static_cast<int>(choice) % (size + 1);
      Edit(script, index == size ? *access.AddMessage(&message, field)
                                 : *access.MutableRepeatedMessage(&message, field, index));
    } else if (size > 0) {
      access.RemoveLast(&message, field);
    }
    return;
  }
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return Edit(script, *access.MutableMessage(&message, field));
    case FieldDescriptor::CPPTYPE_UINT32:
      return access.SetUInt32(&message, field, script.Number());
    case FieldDescriptor::CPPTYPE_ENUM:
      return access.SetEnumValue(&message, field, static_cast<int>(script.Number()));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return access.SetFloat(
          &message, field,
          choice % 2 == 0 ? std::bit_cast<float>(script.Number()) : script.Number());
    case FieldDescriptor::CPPTYPE_STRING: {
      const size_t size =
          choice % 2 == 0 ? access.GetString(message, field).size() : script.Number() % 65'536;
      const uint32_t fill = field->type() == FieldDescriptor::TYPE_BYTES ? script.Byte() : 'a';
      return access.SetString(&message, field, std::string(size, static_cast<char>(fill)));
    }
    default:
      return;
  }
}

}  // namespace

bool FeedModel(const std::string& bytes) {
  static const auto kFrozen = [] {
    std::vector<std::pair<Role, std::string>> files;
    for (const char* folder : {"models-1", "networks-1"}) {
      for (const auto& file : Must(ReadModelFiles(FrozenPath(folder)))) files.emplace_back(file);
    }
    return files;
  }();
  static const Sound kSound{{Music(Style::kPiano, 1, 1.4)}};
  Script script(bytes);
  const auto& [role, file] = kFrozen[script.Byte() % kFrozen.size()];
  v1::Model model;
  // The container's own reader gets the bytes as they are.
  if (Unseal("AKINMODL" + bytes, model).ok()) return true;
  Must(Unseal(file, model));
  while (!script.empty()) Edit(script, model);

  const auto analyser = Analyser::Create({{role, Seal(model)}});
  if (!analyser.ok()) return false;
  const absl::StatusOr<Analysis> analysis = (*analyser)->Analyse(kSound);
  if (!analysis.ok()) return false;
  const DescriptorSpace& space = (*analyser)->models().at(role).space;
  const std::vector<float>& descriptor = analysis->descriptors.at(role);
  if (!AllFinite(descriptor) || space.dimensions() != descriptor.size() ||
      space.Encode(descriptor).size() != space.code_bytes()) {
    throw std::logic_error("a descriptor fits its space");
  }
  return true;
}

std::vector<std::string> ModelSeeds() {
  // Each model, with its hub correction changed.
  using std::string_literals::operator""s;
  return {"\0\3\1\5\1\5\1\0\1"s, "\1\4\1\x09\1\5\1\0\1"s, "\2\5\1\3\1\5\1\0\0"s,
          "\3\6\1\2\1\5\1\0\0"s, "\4\7\1\4\1\5\1\0\1"s,   "\5\x08\1\7\1\5\1\0\1"s};
}

}  // namespace akin
