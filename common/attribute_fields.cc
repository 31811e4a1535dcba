#include "common/attribute_fields.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include "common/text.h"

namespace akin {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

const FieldDescriptor* FieldFor(const Attribute& attribute, const Message& message) {
  return message.GetDescriptor()->FindFieldByName(attribute.name);
}

}  // namespace

Value FieldOf(const Message& message, const Attribute& attribute) {
  const auto& reflection = *message.GetReflection();
  const FieldDescriptor* field = FieldFor(attribute, message);
  if (!reflection.HasField(message, field)) return {};
  if (!attribute.is_number()) return Value::OfName(reflection.GetString(message, field));
  return {"", attribute.type == Attribute::kInteger ? reflection.GetInt32(message, field)
                                                    : reflection.GetDouble(message, field)};
}

void SetField(const Attribute& attribute, const Value& value, Message& message) {
  const auto& reflection = *message.GetReflection();
  const FieldDescriptor* field = FieldFor(attribute, message);
  switch (attribute.type) {
    case Attribute::kName:
      // One damaged byte would otherwise make the whole message unreadable.
      return reflection.SetString(&message, field, ToValidUtf8(value.text));
    case Attribute::kInteger:
      return reflection.SetInt32(&message, field, static_cast<int>(value.number.value_or(0)));
    case Attribute::kSeconds:
      return reflection.SetDouble(&message, field, value.number.value_or(0));
  }
}

TagEdits EditsOf(const Message& message) {
  TagEdits edits;
  for (const Attribute& attribute : kAttributes) {
    if (attribute.source == Attribute::kTag &&
        message.GetReflection()->HasField(message, FieldFor(attribute, message))) {
      edits[attribute] = FieldOf(message, attribute);
    }
  }
  return edits;
}

void SetEdits(const TagEdits& edits, Message& message) {
  for (const Attribute& attribute : kAttributes) {
    if (const std::optional<Value>& edit = edits[attribute]) SetField(attribute, *edit, message);
  }
}

}  // namespace akin
