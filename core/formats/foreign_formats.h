// Formats that Signpost does not read. People try such files, and should learn what they have.
#pragma once

#include "core/formats/text/text_file.h"

namespace signpost {

// Both fail, with the format's name and what to do instead, if the file is of a known one. The
// first is for files that are not text, and so must come before they are decoded.
absl::Status RefuseForeignBinary(const MapFile& file);
// This also fails for any XML that has no reader.
absl::Status RefuseForeignText(const TextFile& file);

}  // namespace signpost
