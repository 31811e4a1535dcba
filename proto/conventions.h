#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <memory>
#include <string>

#include "absl/strings/str_cat.h"

// What all calls of akin.proto have in common, for the code that handles any of them.

namespace akin {

// As in a gRPC request: "/akin.v1.Akin/Add".
inline std::string PathOf(const google::protobuf::MethodDescriptor& method) {
  return absl::StrCat("/", method.service()->full_name(), "/", method.name());
}

inline std::unique_ptr<google::protobuf::Message> NewRequest(
    const google::protobuf::MethodDescriptor& method) {
  return std::unique_ptr<google::protobuf::Message>(
      google::protobuf::MessageFactory::generated_factory()
          ->GetPrototype(method.input_type())
          ->New());
}

// The request of a call that takes a stream has these two fields.
struct UploadFields {
  explicit UploadFields(const google::protobuf::MethodDescriptor& method)
      : header(method.input_type()->FindFieldByNumber(1)),
        bytes(method.input_type()->FindFieldByNumber(2)) {}

  const google::protobuf::FieldDescriptor* header;
  const google::protobuf::FieldDescriptor* bytes;
};

// The text by which a response says that it is not whole. Null if it has none.
inline const google::protobuf::FieldDescriptor* DamageField(
    const google::protobuf::Descriptor& response) {
  const google::protobuf::FieldDescriptor* field = response.FindFieldByName("damage");
  const bool is_text = field != nullptr && !field->is_repeated() &&
                       field->type() == google::protobuf::FieldDescriptor::TYPE_STRING;
  return is_text ? field : nullptr;
}

}  // namespace akin
