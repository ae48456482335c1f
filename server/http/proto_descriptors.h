// The .proto files as protoc describes them, built into the binary.
#pragma once

#include <string_view>

namespace signpost {

// Returns a serialized FileDescriptorSet, in which each file follows those that it imports. Unlike
// the descriptors of the generated code, it has the comments.
std::string_view DescriptorsWithComments();

}  // namespace signpost
