#include "server/http/openapi.h"

#include <google/protobuf/descriptor.pb.h>

#include "server/api/call_table.h"
#include "server/http/connect.h"
#include "server/http/json_schemas.h"
#include "server/http/proto_descriptors.h"

namespace signpost {
namespace {

// The parts that no proto describes. The empty choice in "security" is for servers without tokens.
constexpr std::string_view kOpenApiFrame = R"json({
  "openapi": "3.0.3",
  "info": {
    "title": "Signpost",
    "description": "The unary calls of Signpost's API, in protobuf's JSON. Streams need gRPC."
  },
  "servers": [{"url": "/"}],
  "security": [{"token": []}, {}],
  "tags": [],
  "paths": {},
  "components": {
    "securitySchemes": {
      "token": {
        "type": "http",
        "scheme": "bearer",
        "description": "The query token or the admin token, if the server has any."
      }
    },
    "parameters": {
      "Timeout": {
        "name": "Connect-Timeout-Ms",
        "in": "header",
        "description": "The call's deadline, in milliseconds from now.",
        "schema": {"type": "integer", "format": "int64", "minimum": 1, "maximum": 9999999999}
      }
    },
    "responses": {
      "Error": {
        "description": "The call failed. Finding no route is an outcome, and not a failure.",
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/ConnectError"}}}
      }
    }
  }
})json";

// The flags are one open-ended parameter, so that a new one needs no change here. Those that may be
// given several times have to be listed, since OpenAPI cannot put a list inside such a parameter.
constexpr std::string_view kOpenApiUpload = R"json({
  "description": "Creates or replaces a map, from one file or from a form of several.",
  "parameters": [
    {"name": "name", "in": "path", "required": true, "schema": {"type": "string"},
     "description": "The map's name."},
    {"name": "wait", "in": "query", "schema": {"type": "boolean", "default": true},
     "description": "If false, the reply comes once the map is stored, and before it serves."},
    {"name": "file", "in": "query", "schema": {"type": "string"},
     "description": "The file's name, for errors. A form names its own files."},
    {"name": "column", "in": "query", "schema": {"type": "array", "items": {"type": "string"}},
     "description": "Which column of a table is which, such as `source=From`."},
    {"name": "sheet", "in": "query", "schema": {"type": "array", "items": {"type": "string"}},
     "description": "The sheets of a workbook to read."},
    {"name": "wall-layer", "in": "query", "schema": {"type": "array", "items": {"type": "string"}},
     "description": "The layers of a Tiled map that are all walls."},
    {"name": "flags", "in": "query", "style": "form", "explode": true,
     "schema": {"type": "object", "additionalProperties": {"type": "string"}},
     "description": "Other flags of `signpost check` for reading a map, such as `up-axis=y`."}
  ],
  "requestBody": {
    "required": true,
    "content": {
      "multipart/form-data": {
        "schema": {
          "type": "object",
          "required": ["files"],
          "properties": {
            "files": {
              "type": "array",
              "items": {"type": "string", "format": "binary"},
              "description": "Each part needs a filename."
            }
          }
        }
      },
      "application/octet-stream": {"schema": {"type": "string", "format": "binary"}}
    }
  }
})json";

OrderedJson JsonContent(const OrderedJson& schema) {
  return {{"application/json", {{"schema", schema}}}};
}

OrderedJson ConnectErrorSchema() {
  OrderedJson schema = OrderedJson::parse(R"({
    "type": "object",
    "required": ["code", "message"],
    "properties": {"code": {"type": "string"}, "message": {"type": "string"}}
  })");
  for (int code = 1; code <= static_cast<int>(absl::StatusCode::kUnauthenticated); ++code)
    schema["properties"]["code"]["enum"].push_back(
        ConnectNameOf(static_cast<absl::StatusCode>(code)));
  return schema;
}

// Returns what is particular to a unary call: its description and its request.
OrderedJson UnaryOperation(const google::protobuf::MethodDescriptor& rpc, JsonSchemas& schemas) {
  OrderedJson operation = {{"description", CommentOn(rpc)}};
  operation["parameters"].push_back({{"$ref", "#/components/parameters/Timeout"}});
  operation["requestBody"] = {
      {"required", true},
      {"content", JsonContent(schemas.Add(*rpc.input_type(), JsonSchemas::Use::kRequest))}};
  return operation;
}

OrderedJson OperationOf(const Method& method, const google::protobuf::MethodDescriptor& rpc,
                        JsonSchemas& schemas) {
  OrderedJson operation = {{"operationId", method.name}};
  operation["tags"].push_back(rpc.service()->name());
  operation.update(method.is_unary() ? UnaryOperation(rpc, schemas)
                                     : OrderedJson::parse(kOpenApiUpload));
  if (method.right == Right::kAdmin)
    operation["description"].get_ref<std::string&>() +=
        "\n\nIf the server has tokens, this needs the admin token.";
  operation["responses"]["200"] = {
      {"description", "The answer."},
      {"content", JsonContent(schemas.Add(*rpc.output_type(), JsonSchemas::Use::kReply))}};
  operation["responses"]["default"] = {{"$ref", "#/components/responses/Error"}};
  return operation;
}

}  // namespace

std::string MakeOpenApiDocument() {
  OrderedJson document = OrderedJson::parse(kOpenApiFrame);
  document["info"]["version"] = SIGNPOST_API_VERSION;

  google::protobuf::FileDescriptorSet files;
  files.ParseFromString(std::string(DescriptorsWithComments()));
  google::protobuf::DescriptorPool pool;
  for (const google::protobuf::FileDescriptorProto& source : files.file()) {
    const google::protobuf::FileDescriptor& file = *pool.BuildFile(source);
    for (int i = 0; i < file.service_count(); ++i)
      document["tags"].push_back(
          {{"name", file.service(i)->name()}, {"description", CommentOn(*file.service(i))}});
  }

  JsonSchemas schemas;
  for (const Method& method : AllMethods()) {
    if (!method.is_unary() && method.kind != Method::Kind::kUpload) continue;
    const auto& rpc = *pool.FindMethodByName(method.service + "." + method.name);
    document["paths"][method.is_unary() ? method.path : "/maps/{name}"]["post"] =
        OperationOf(method, rpc, schemas);
  }
  document["components"]["schemas"] = schemas.All();
  document["components"]["schemas"]["ConnectError"] = ConnectErrorSchema();
  return document.dump(2) + "\n";
}

}  // namespace signpost
