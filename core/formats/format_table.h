// The formats in which a map can be read. To add one, write its reader and give it a row in
// format_table.cc.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "core/formats/readers/readers.h"

namespace signpost {

struct FileClues;

// One row of the table of formats: how to recognise a file, what may go with it, and its reader.
struct Format {
  // What a file of this format is to a map. All but kMap can also go with another file.
  enum class Role : uint8_t { kMap, kGrid, kTable, kCoordinates, kMesh, kTileset };
  // What may go with a file of this format.
  enum Takes : uint16_t {
    kGridRules = 1,
    kTables = 2,  // And the rules for tables.
    kImages = 4,
    kCoordinates = 8,
    kWalls = 16,  // A grid, which then blocks sight.
    kTileRules = 32,
    kTableRules = 64,  // Without the tables.
    kTilesets = 128,   // And templates.
    kMasks = 256,
  };

  bool takes(Takes what) const { return (companions & what) != 0; }

  std::string_view name;
  std::vector<std::string_view> extensions{};  // Those that make a file in a folder a map.
  // A file has the first format in the table that it `is`, or whose `json_keys` have its first
  // known key. Failing that, it has the first that it `may_be`.
  std::vector<std::string_view> json_keys{};
  bool (*is)(const FileClues& file) = nullptr;
  bool (*may_be)(const FileClues& file) = nullptr;
  Role role = Role::kMap;
  int companions = 0;  // A bitwise OR of Takes.
  absl::Status (*read)(ReaderInput& in) = nullptr;
};

// Returns the format of `file`. The contents decide, and the extension only where they do not, so
// that errors are in the terms of the format. The result is a row of the table; an earlier row has
// a lower address.
const Format& FormatOf(const TextFile& file, ReaderMemory& memory);
// Returns the format that the extension alone suggests, or null if no map has files with it.
const Format* FormatOfPath(const std::filesystem::path& path);
// Tables of nodes and edges, which may also be in a workbook.
const Format& TableFormat();
// Grids of numbers and adjacency matrices. FormatOf() never returns this, since such a file is a
// table or a drawing if it comes with other files or with rules for those.
const Format& NumbersFormat();

}  // namespace signpost
