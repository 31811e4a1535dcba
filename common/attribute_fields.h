#pragma once

#include "common/attributes.h"

namespace google::protobuf {
class Message;
}

// Attributes in the messages of akin.proto, where each has the field of its own name.

namespace akin {

// Of a Track.
Value FieldOf(const google::protobuf::Message& message, const Attribute& attribute);
// An unknown value leaves the field unset. The list of a Track's names is filled too.
void SetField(const Attribute& attribute, const Value& value, google::protobuf::Message& message);

// Between TagEdits and their message. Numbers and names are taken as they come, unchecked.
TagEdits EditsOf(const google::protobuf::Message& message);
void SetEdits(const TagEdits& edits, google::protobuf::Message& message);

}  // namespace akin
