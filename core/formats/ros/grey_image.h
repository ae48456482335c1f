// The images of ROS's maps, which are PGM or PNG.
#pragma once

#include <functional>
#include <string_view>

#include "core/base/reader_memory.h"
#include "core/formats/text/text_file.h"
#include "core/map/grid.h"

namespace signpost {

struct GreyPixel {
  double value;  // From 0, which is black, to `greatest`. Of a colour, the mean of its channels.
  double greatest;
  bool is_opaque = true;
};

// Says what a pixel's cell holds.
using CellOfPixel = std::function<uint8_t(const GreyPixel&)>;

bool IsPgm(std::string_view bytes);
inline bool IsPng(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }
inline bool IsImage(std::string_view bytes) { return IsPgm(bytes) || IsPng(bytes); }

// Both return a grid that has only its size and its cells, top row first. They count it in
// `memory` before they unpack anything.
absl::StatusOr<Grid> ReadPgm(const MapFile& file, const CellOfPixel& cell_of, ReaderMemory& memory);
absl::StatusOr<Grid> ReadPng(const MapFile& file, const CellOfPixel& cell_of, ReaderMemory& memory);

}  // namespace signpost
