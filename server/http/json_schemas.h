// OpenAPI 3.0 schemas for protobuf messages, in the JSON that connect.h reads and writes.
#pragma once

#include <google/protobuf/descriptor.h>

#include <map>
#include <nlohmann/json.hpp>
#include <string>

namespace signpost {

// Keeps its keys in order, so that fields are listed as in the .proto file.
using OrderedJson = nlohmann::ordered_json;

// Returns a reference to the schema with this name among the document's components.
OrderedJson SchemaReference(const std::string& name);

// These return the comment above a declaration, or an empty string if it has none.
std::string CommentAt(const google::protobuf::SourceLocation& location);
template <class Descriptor>
std::string CommentOn(const Descriptor& declaration) {
  google::protobuf::SourceLocation location;
  return declaration.GetSourceLocation(&location) ? CommentAt(location) : "";
}

// Collects the schemas of messages, and of all that their fields use. The descriptors must outlive
// it. Not thread-safe.
class JsonSchemas {
 public:
  enum class Use : uint8_t { kReply, kRequest };

  // Adds `message`, and returns a reference to its schema.
  OrderedJson Add(const google::protobuf::Descriptor& message, Use use);

  // Returns the schemas by name.
  OrderedJson All() const;

 private:
  struct Entry {
    const google::protobuf::Descriptor* message = nullptr;
    bool is_in_requests = false;
  };

  std::map<std::string, Entry> messages_;
  std::map<std::string, const google::protobuf::EnumDescriptor*> enums_;
};

}  // namespace signpost
