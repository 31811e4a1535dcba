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

// An unknown value is set as the field's default.
void SetScalar(const Attribute& attribute, const Value& value, Message& message) {
  const auto& reflection = *message.GetReflection();
  const FieldDescriptor* field = FieldFor(attribute, message);
  if (!attribute.is_number()) {
    // One damaged byte would otherwise make the whole message unreadable.
    reflection.SetString(&message, field, ToValidUtf8(value.text));
  } else if (attribute.type == Attribute::kInteger) {
    reflection.SetInt32(&message, field, static_cast<int>(value.number.value_or(0)));
  } else {
    reflection.SetDouble(&message, field, value.number.value_or(0));
  }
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
  if (!value.is_known()) return;
  SetScalar(attribute, value, message);
  if (*attribute.list_field == '\0') return;
  const FieldDescriptor* list = message.GetDescriptor()->FindFieldByName(attribute.list_field);
  for (const std::string& name : value.Names())
    message.GetReflection()->AddString(&message, list, ToValidUtf8(name));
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
    if (const std::optional<Value>& edit = edits[attribute]) SetScalar(attribute, *edit, message);
  }
}

}  // namespace akin
