// How a path that one file gives is matched with the other files of an upload. Those have no
// folders, and may come from any system, so only the last part counts, in any letter case.
#pragma once

#include <string>
#include <string_view>

#include "core/base/text.h"

namespace signpost {

inline std::string_view BaseName(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

inline std::string FileKeyOf(std::string_view path) { return Lower(BaseName(path)); }

inline bool NamesSameFile(std::string_view a, std::string_view b) {
  return FileKeyOf(a) == FileKeyOf(b);
}

}  // namespace signpost
