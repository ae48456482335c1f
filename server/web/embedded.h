// The files that are built into the binary, such as the web pages.
#pragma once

#include <string_view>

namespace signpost {

// The contents of a file that server/CMakeLists.txt builds into the binary, by a name such as
// "picker/picker.js". Empty if there is no such file.
std::string_view EmbeddedFile(std::string_view name);

}  // namespace signpost
