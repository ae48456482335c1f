// The occupancy maps of ROS: a YAML file with its image, and any keep-out masks with theirs.
#pragma once

#include "core/formats/readers/readers.h"

namespace signpost {

// The map's YAML file is `in.file`, and those of its masks are `in.companions`.
absl::Status ReadOccupancyMap(ReaderInput& in);

// A mask is written just as a map is, so only the name of its YAML file tells it from one.
bool IsNamedAsKeepOutMask(std::string_view file_name);

// The path of the image that a YAML file names; empty if it names none.
std::string ImageNamedBy(const TextFile& yaml, ReaderMemory& memory);

}  // namespace signpost
