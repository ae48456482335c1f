// Decodes the tiles of a layer, in each of Tiled's encodings.
#pragma once

#include <functional>

#include "core/formats/tiled/tiled_document.h"

namespace signpost {

inline constexpr int64_t kMaxTiledCells = 64'000'000;

// The top four bits of a global tile id say how the tile is flipped or turned.
inline uint32_t WithoutFlips(uint32_t gid) { return gid & 0x0FFF'FFFF; }

using TileVisitor = std::function<void(int64_t x, int64_t y, uint32_t gid)>;

// Calls `visit` for each tile of a layer or of its chunks, without its flips. Empty cells are left
// out. `cells_left` is lessened by the size of the layer, and the call fails if that is too much.
// Compressed data is never unpacked past that size.
absl::Status ForEachTile(const TiledElement& layer, const TiledElement& map, int64_t& cells_left,
                         ReaderMemory& memory, const TileVisitor& visit);

}  // namespace signpost
