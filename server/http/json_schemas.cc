#include "server/http/json_schemas.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <optional>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"

namespace signpost {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::OneofDescriptor;

constexpr const char* kNumberOrInfinity = "NumberOrInfinity";

// Returns the name without its package, such as "SteerResponse.Link".
template <class Type>
std::string SchemaNameOf(const Type& type) {
  return type.full_name().substr(type.file()->package().size() + 1);
}

OrderedJson StringSchema(const char* format) { return {{"type", "string"}, {"format", format}}; }

// Returns the schema of a message that protobuf's JSON writes as a string, or else nullopt.
std::optional<OrderedJson> WellKnownSchemaOf(const Descriptor& message) {
  if (message.well_known_type() == Descriptor::WELLKNOWNTYPE_TIMESTAMP)
    return StringSchema("date-time");
  if (message.well_known_type() != Descriptor::WELLKNOWNTYPE_DURATION) return std::nullopt;
  // OpenAPI's format "duration" would mean ISO 8601's "PT1.5S".
  return OrderedJson{
      {"type", "string"}, {"pattern", R"(^-?[0-9]+(\.[0-9]{1,9})?s$)"}, {"example", "1.5s"}};
}

// A number that may also be a string is awkward in most generated clients. So only the fields that
// can be infinite are given that type, and their comments say which those are. That of an edge's
// cost is on GetNodeResponse.edges.
bool MayBeInfinite(const FieldDescriptor& field) {
  return Lower(CommentOn(field)).find("infinit") != std::string::npos ||
         field.full_name() == "signpost.v1.Edge.cost";
}

// Returns the schema of the field's value, or of one item if it is repeated.
OrderedJson ItemSchemaOf(const FieldDescriptor& field) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL:
      return {{"type", "boolean"}};
    case FieldDescriptor::CPPTYPE_INT32:
      return {{"type", "integer"}, {"format", "int32"}};
    case FieldDescriptor::CPPTYPE_UINT32:
      return {{"type", "integer"}, {"format", "int64"}, {"minimum", 0}, {"maximum", UINT32_MAX}};
    case FieldDescriptor::CPPTYPE_INT64:
      return {{"type", "string"}, {"format", "int64"}, {"pattern", "^-?[0-9]+$"}};
    case FieldDescriptor::CPPTYPE_UINT64:
      return {{"type", "string"}, {"format", "uint64"}, {"pattern", "^[0-9]+$"}};
    case FieldDescriptor::CPPTYPE_FLOAT:
    case FieldDescriptor::CPPTYPE_DOUBLE:
      if (MayBeInfinite(field)) return SchemaReference(kNumberOrInfinity);
      return {{"type", "number"}, {"format", field.type_name()}};
    case FieldDescriptor::CPPTYPE_STRING:
      if (field.type() == FieldDescriptor::TYPE_BYTES) return StringSchema("byte");
      return {{"type", "string"}};
    case FieldDescriptor::CPPTYPE_ENUM:
      return SchemaReference(SchemaNameOf(*field.enum_type()));
    case FieldDescriptor::CPPTYPE_MESSAGE:
      break;
  }
  const Descriptor& message = *field.message_type();
  return WellKnownSchemaOf(message).value_or(SchemaReference(SchemaNameOf(message)));
}

OrderedJson Described(OrderedJson schema, std::string_view description) {
  if (Trim(description).empty()) return schema;
  // OpenAPI 3.0 ignores whatever stands beside a reference.
  if (schema.contains("$ref")) schema = {{"allOf", OrderedJson::array({schema})}};
  schema["description"] = Trim(description);
  return schema;
}

OrderedJson FieldSchemaOf(const FieldDescriptor& field) {
  if (field.is_map())
    return {{"type", "object"},
            {"additionalProperties", ItemSchemaOf(*field.message_type()->map_value())}};
  if (field.is_repeated()) return {{"type", "array"}, {"items", ItemSchemaOf(field)}};
  return ItemSchemaOf(field);
}

// Forbids each pair of the oneof's fields. Generators pass over "not" and make a plain class, where
// "oneOf" would get a class for each choice.
void AddOneof(const OneofDescriptor& oneof, OrderedJson& schema, std::string& description) {
  std::vector<std::string> names;
  for (int i = 0; i < oneof.field_count(); ++i) {
    const std::string& name = oneof.field(i)->json_name();
    for (const std::string& earlier : names)
      schema["not"]["anyOf"].push_back({{"required", OrderedJson::array({earlier, name})}});
    names.push_back(name);
  }
  description += fmt::format("\n\nAt most one of `{}` is set. {}", absl::StrJoin(names, "`, `"),
                             CommentOn(oneof));
}

OrderedJson MessageSchemaOf(const Descriptor& message, bool is_in_requests) {
  OrderedJson schema = {{"type", "object"}, {"properties", OrderedJson::object()}};
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor& field = *message.field(i);
    schema["properties"][field.json_name()] = Described(FieldSchemaOf(field), CommentOn(field));
    // Replies include zeros and empty lists, but a request may leave out anything.
    if (!is_in_requests && !field.has_presence()) schema["required"].push_back(field.json_name());
  }
  std::string description = CommentOn(message);
  for (int i = 0; i < message.real_oneof_decl_count(); ++i)
    AddOneof(*message.oneof_decl(i), schema, description);
  return Described(std::move(schema), description);
}

OrderedJson EnumSchemaOf(const EnumDescriptor& type) {
  OrderedJson schema = {{"type", "string"}};
  std::string description = CommentOn(type) + "\n";
  for (int i = 0; i < type.value_count(); ++i) {
    const std::string& name = type.value(i)->name();
    schema["enum"].push_back(name);
    const std::string comment = CommentOn(*type.value(i));
    if (!comment.empty()) description += fmt::format("\n- `{}`: {}", name, comment);
  }
  return Described(std::move(schema), description);
}

}  // namespace

OrderedJson SchemaReference(const std::string& name) {
  return {{"$ref", "#/components/schemas/" + name}};
}

std::string CommentAt(const google::protobuf::SourceLocation& location) {
  return absl::StrReplaceAll(std::string(Trim(location.leading_comments)), {{"\n ", "\n"}});
}

OrderedJson JsonSchemas::Add(const Descriptor& message, Use use) {
  const std::string name = SchemaNameOf(message);
  Entry& entry = messages_[name];
  const bool is_known = entry.message != nullptr && (entry.is_in_requests || use == Use::kReply);
  if (is_known) return SchemaReference(name);
  entry = {&message, use == Use::kRequest};
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor* field = message.field(i);
    if (field->is_map()) field = field->message_type()->map_value();
    if (const EnumDescriptor* type = field->enum_type()) enums_[SchemaNameOf(*type)] = type;
    if (const Descriptor* type = field->message_type();
        type != nullptr && !WellKnownSchemaOf(*type))
      Add(*type, use);
  }
  return SchemaReference(name);
}

OrderedJson JsonSchemas::All() const {
  OrderedJson schemas;
  for (const auto& [name, entry] : messages_)
    schemas[name] = MessageSchemaOf(*entry.message, entry.is_in_requests);
  for (const auto& [name, type] : enums_) schemas[name] = EnumSchemaOf(*type);
  schemas[kNumberOrInfinity] = OrderedJson::parse(R"({
    "description": "JSON has no number for infinity, so that is a string.",
    "oneOf": [{"type": "number", "format": "double"}, {"type": "string", "enum": ["Infinity"]}]
  })");
  return schemas;
}

}  // namespace signpost
