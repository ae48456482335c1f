// No format of map is XML, but people try such files, and should learn what they have.
#pragma once

#include "core/formats/text/text_file.h"

namespace signpost {

// Fails if `file` is XML, with the name of its format where that is known.
absl::Status RefuseXml(const TextFile& file);

}  // namespace signpost
