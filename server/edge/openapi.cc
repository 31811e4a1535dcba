#include "server/edge/openapi.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "proto/conventions.h"
#include "server/edge/calls.h"

namespace akin {
namespace {

namespace pb = google::protobuf;
using Json = nlohmann::ordered_json;
using Field = pb::FieldDescriptor;

std::string Tidied(const std::string& comment) {
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(comment), {{"\n ", "\n"}});
}

template <typename Part>
std::string CommentOn(const Part& part) {
  pb::SourceLocation place;
  part.GetSourceLocation(&place);
  return Tidied(place.leading_comments);
}

Json Described(Json schema, const std::string& comment) {
  if (comment.empty()) return schema;
  // Whatever stands beside a reference is ignored.
  if (schema.contains("$ref")) schema = {{"allOf", Json::array({schema})}};
  schema["description"] = comment;
  return schema;
}

Json ReferenceTo(const std::string& name) { return {{"$ref", "#/components/schemas/" + name}}; }

Json Content(const char* type, const Json& schema) { return {{type, {{"schema", schema}}}}; }

const Json& FileSchema() {
  static const Json kFile = {{"type", "string"}, {"format", "binary"}};
  return kFile;
}

// Collects the schemas that its paths refer to.
class OpenApiWriter {
 public:
  Json PathOf(const pb::MethodDescriptor& method) {
    Json operation = {{"operationId", method.name()}, {"description", CommentOn(method)}};
    Json body = Content("application/json", SchemaOf(*method.input_type()));
    if (method.client_streaming()) {
      AddParameters(*UploadFields(method).header->message_type(), "", operation["parameters"]);
      body = Content("application/octet-stream", FileSchema());
    }
    operation["requestBody"] = {{"required", true}, {"content", body}};
    const bool streams = method.server_streaming();
    operation["responses"] = {
        {"200",
         {{"description",
           streams ? "One of these on each line, and last an Error if it failed." : "The answer."},
          {"content", Content(streams ? "application/jsonl" : "application/json",
                              SchemaOf(*method.output_type()))}}},
        {"default",
         {{"description", "A failure."},
          {"content", Content("application/json", ReferenceTo("Error"))}}}};
    return {{"post", operation}};
  }

  Json schemas() const {
    Json all = schemas_;
    all["Error"] = Json::parse(R"({"type": "object", "properties": {"error": {
        "type": "object", "properties": {
          "code": {"type": "integer", "description": "The HTTP status."},
          "message": {"type": "string", "description": "The cause, in words fit for a user."},
          "status": {"type": "string", "description": "The gRPC code, such as NOT_FOUND."}}}}})");
    return all;
  }

 private:
  template <typename Type>
  static std::string NameOf(const Type& type) {
    return absl::StrReplaceAll(type.full_name().substr(type.file()->package().size()), {{".", ""}});
  }

  Json SchemaOf(const pb::EnumDescriptor& type) {
    Json names;
    std::string comment = CommentOn(type);
    for (int i = 0; i < type.value_count(); ++i) {
      names.push_back(type.value(i)->name());
      if (const std::string own = CommentOn(*type.value(i)); !own.empty())
        absl::StrAppend(&comment, "\n\n", type.value(i)->name(), ": ", own);
    }
    schemas_[NameOf(type)] = Described({{"type", "string"}, {"enum", names}}, Tidied(comment));
    return ReferenceTo(NameOf(type));
  }

  Json SchemaOf(const pb::Descriptor& type) {
    if (schemas_.emplace(NameOf(type), nullptr).second) {
      Json properties = Json::object();
      for (int i = 0; i < type.field_count(); ++i) {
        const Field& field = *type.field(i);
        properties[field.json_name()] = Described(SchemaOf(field), CommentOn(field));
      }
      schemas_[NameOf(type)] =
          Described({{"type", "object"}, {"properties", properties}}, CommentOn(type));
    }
    return ReferenceTo(NameOf(type));
  }

  Json SchemaOf(const Field& field) {
    if (field.is_map()) {
      return {{"type", "object"},
              {"additionalProperties", SchemaOfValue(*field.message_type()->map_value())}};
    }
    if (!field.is_repeated()) return SchemaOfValue(field);
    return {{"type", "array"}, {"items", SchemaOfValue(field)}};
  }

  Json SchemaOfValue(const Field& field) {
    switch (field.cpp_type()) {
      case Field::CPPTYPE_MESSAGE:
        return SchemaOf(*field.message_type());
      case Field::CPPTYPE_ENUM:
        return SchemaOf(*field.enum_type());
      case Field::CPPTYPE_BOOL:
        return {{"type", "boolean"}};
      case Field::CPPTYPE_FLOAT:
      case Field::CPPTYPE_DOUBLE:
        return {{"type", "number"}, {"format", field.cpp_type_name()}};
      case Field::CPPTYPE_INT32:
      case Field::CPPTYPE_UINT32:
        return {{"type", "integer"}, {"format", field.cpp_type_name()}};
      case Field::CPPTYPE_INT64:
      case Field::CPPTYPE_UINT64:
        return {{"type", "string"}, {"format", field.cpp_type_name()}};
      case Field::CPPTYPE_STRING:
        break;
    }
    if (field.type() == Field::TYPE_BYTES) return {{"type", "string"}, {"format", "byte"}};
    return {{"type", "string"}};
  }

  // As SetFromQuery takes them. What has no simple path is a text of JSON.
  void AddParameters(const pb::Descriptor& type, const std::string& prefix, Json& parameters) {
    for (int i = 0; i < type.field_count(); ++i) {
      const Field& field = *type.field(i);
      const std::string name = prefix + field.json_name();
      const pb::Descriptor* part = field.message_type();
      if (part != nullptr && !field.is_repeated() && part->name() != "Filter") {
        AddParameters(*part, name + ".", parameters);
        continue;
      }
      Json schema = {{"type", "string"}};
      std::string comment = CommentOn(field);
      if (part == nullptr) {
        schema = SchemaOf(field);
      } else {
        if (field.is_repeated() && !field.is_map()) schema = {{"type", "array"}, {"items", schema}};
        absl::StrAppend(&comment, "\n\nAs JSON: ", field.is_map() ? "an object" : NameOf(*part),
                        ".");
      }
      parameters.push_back(
          Described({{"name", name}, {"in", "query"}, {"schema", schema}}, Tidied(comment)));
    }
  }

  Json schemas_ = Json::object();
};

std::string WriteOpenApi() {
  pb::FileDescriptorSet files;
  files.ParseFromString(std::string(ApiFiles().at("akin.desc")));
  pb::DescriptorPool pool;
  const pb::FileDescriptor& file = *pool.BuildFile(files.file(0));
  pb::SourceLocation top;
  file.GetSourceLocation({pb::FileDescriptorProto::kSyntaxFieldNumber}, &top);

  OpenApiWriter writer;
  Json paths;
  for (const Call& call : Calls()) {
    paths["/v1/" + call.method->name()] =
        writer.PathOf(*pool.FindMethodByName(call.method->full_name()));
  }
  const Json info = {{"title", "akin"},
                     {"version", AKIN_VERSION},
                     {"description", Tidied(top.leading_detached_comments.at(0))}};
  const Json token = {{"token", {{"type", "http"}, {"scheme", "bearer"}}}};
  return Json{{"openapi", "3.0.3"},
              {"info", info},
              {"security", Json::parse(R"([{}, {"token": []}])")},
              {"paths", paths},
              {"components", {{"schemas", writer.schemas()}, {"securitySchemes", token}}}}
             .dump(1) +
         "\n";
}

}  // namespace

const std::string& OpenApiDocument() {
  static const std::string kDocument = WriteOpenApi();
  return kDocument;
}

}  // namespace akin
