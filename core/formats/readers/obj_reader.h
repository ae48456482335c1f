#pragma once

#include "core/base/reader_memory.h"
#include "core/formats/text/text_file.h"
#include "core/map/map_spec.h"

namespace signpost {

// The vertices and faces of a Wavefront OBJ file. Its normals, textures and materials are passed
// over.
absl::StatusOr<Mesh> ReadObj(const TextFile& file, ReaderMemory& memory);

}  // namespace signpost
