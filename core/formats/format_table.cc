#include "core/formats/format_table.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/graphml/graphml_reader.h"
#include "core/formats/numbers/number_reader.h"
#include "core/formats/ros/occupancy_reader.h"
#include "core/formats/text/json_stream.h"
#include "core/formats/text/xml_file.h"
#include "core/formats/tiled/tiled_document.h"
#include "core/formats/tiled/tiled_reader.h"

namespace signpost {
namespace {

absl::Status RefuseLoneTileset(ReaderInput& input) {
  // A map that breaks off before its layers looks like a tileset, and needs its syntax error.
  ReaderMemory memory(&input.memory);
  SP_RETURN_IF_ERROR(ParseTiledFile(*input.file, memory).status());
  return Invalid("{}: this is a Tiled tileset or template; give its map too", input.file->name());
}

}  // namespace

// What is looked at to tell the format of a file.
struct FileClues {
  bool HasLine(const std::string& start) const {
    return text.starts_with(start) || text.find("\n" + start) != std::string_view::npos;
  }

  const TextFile& file;
  std::string_view text;  // Trimmed.
  std::string extension;  // In lower case.
  const Format* by_extension;
  bool is_json;
  TiledFileKind tiled_kind;
};

namespace {

using Role = Format::Role;

const std::vector<Format>& Formats() {
  using Clues = const FileClues&;
  // clang-format off
  static const std::vector<Format> kFormats = {
      {.name = "a Tiled map",
       .extensions = {".tmx", ".tmj"},
       .is = [](Clues it) { return it.tiled_kind == TiledFileKind::kMap; },
       .may_be = [](Clues it) { return it.extension == ".tmx"; },
       .companions = Format::kTilesets | Format::kImages | Format::kGridRules | Format::kTileRules,
       .read = ReadTiledMap},
      {.name = "a Tiled tileset or template",
       .is = [](Clues it) { return it.tiled_kind != TiledFileKind::kNone; },
       .role = Role::kTileset,
       .companions = Format::kImages | Format::kGridRules | Format::kTileRules,
       .read = RefuseLoneTileset},
      {.name = "GraphML",
       .extensions = {".graphml"},
       .is = [](Clues it) { return XmlRootName(it.file) == "graphml"; },
       .may_be = [](Clues it) { return it.extension == ".graphml"; },
       .companions = Format::kTableRules,
       .read = ReadGraphMl},
      {.name = "an occupancy map",
       .extensions = {".pgm"},
       .is = [](Clues it) { return it.HasLine("image:") || it.HasLine("free_thresh:"); },
       .companions = Format::kImages | Format::kMasks | Format::kGridRules,
       .read = ReadOccupancyMap},
      {.name = "a warehouse layout",
       .extensions = {".yaml", ".yml"},
       .is = [](Clues it) { return it.extension == ".yaml" || it.extension == ".yml"; },
       .may_be = [](Clues it) { return it.HasLine("blocks:"); },
       .companions = Format::kTables,
       .read = ReadYamlLayout},
      {.name = "a mesh",
       .extensions = {".obj", ".glb", ".gltf"},
       .is = [](Clues it) {
         return it.extension.empty() ? it.HasLine("v ") && it.HasLine("f ") : it.extension == ".obj";
       },
       .role = Role::kMesh},
      {.name = "a Nav2 route graph",
       .extensions = {".geojson"},
       .json_keys = {"features"},
       .is = [](Clues it) { return it.extension == ".geojson"; },
       .read = ReadRouteGraph},
      {.name = "LIF",
       .extensions = {".lif"},
       .json_keys = {"layouts", "metainformation"},
       .read = ReadLif},
      {.name = "a warehouse layout",
       .json_keys = {"blocks"},
       .companions = Format::kTables,
       .read = ReadJsonLayout},
      {.name = "Signpost's JSON",
       .extensions = {".json"},
       .json_keys = {"nodes", "edges", "grid", "polygons", "surface"},
       .is = [](Clues it) { return it.is_json; },
       .companions = Format::kWalls,
       .read = ReadJsonMap},
      {.name = "Bot Warfare waypoints",
       .is = [](Clues it) { return LooksLikeWaypointTable(it.file); },
       .read = ReadWaypointTable},
      {.name = "tables of nodes and edges",
       .extensions = {".csv", ".tsv", ".xlsx"},
       .is = [](Clues it) { return it.by_extension == &TableFormat(); },
       .may_be = [](Clues it) { return HasNetworkHeader(it.file); },
       .role = Role::kTable,
       .companions = Format::kTables,
       .read = ReadNetworkTables},
      {.name = "DIMACS",
       .extensions = {".gr"},
       .is = [](Clues it) {
         const char kind = DimacsKind(it.file);
         return kind == 'a' || (kind == 0 && it.extension == ".gr");
       },
       .companions = Format::kCoordinates,
       .read = ReadDimacs},
      {.name = "DIMACS",
       .extensions = {".co"},
       .is = [](Clues it) { return DimacsKind(it.file) == 'v' || it.extension == ".co"; },
       .role = Role::kCoordinates,
       .read = [](ReaderInput& in) {
         return Invalid("{}: this holds only coordinates; give its .gr file too", in.file->name());
       }},
      {.name = "a grid",  // It comes last, since any text may be one.
       .extensions = {".map", ".txt", ".grid"},
       .role = Role::kGrid,
       .companions = Format::kGridRules,
       .read = ReadGridMap},
  };
  // clang-format on
  return kFormats;
}

// The first key of the file's top-level object that any format knows; or else empty.
std::string FirstKnownKey(const TextFile& file, ReaderMemory& memory) {
  std::vector<std::string_view> keys;
  for (const Format& format : Formats())
    keys.insert(keys.end(), format.json_keys.begin(), format.json_keys.end());
  return FirstKeyAmong(file, keys, memory);
}

}  // namespace

const Format& FormatOf(const TextFile& file, ReaderMemory& memory) {
  const std::filesystem::path path = file.name();
  const std::string_view text = Trim(file.text());
  const Format* by_extension = FormatOfPath(path);
  const bool is_json = text.starts_with('{') || text.starts_with("//") ||
                       (by_extension != nullptr && !by_extension->json_keys.empty());
  const FileClues clues{file,         text,    Lower(path.extension().string()),
                        by_extension, is_json, TiledKindOf(file, memory)};
  std::optional<std::string> key;
  for (const Format& format : Formats()) {
    if (is_json && !format.json_keys.empty()) {
      if (!key) key = FirstKnownKey(file, memory);
      if (std::ranges::count(format.json_keys, *key) > 0) return format;
    }
    if (format.is != nullptr && format.is(clues)) return format;
  }
  for (const Format& format : Formats()) {
    if (format.may_be != nullptr && format.may_be(clues)) return format;
  }
  return Formats().back();
}

const Format* FormatOfPath(const std::filesystem::path& path) {
  const std::string extension = Lower(path.extension().string());
  for (const Format& format : Formats()) {
    if (std::ranges::count(format.extensions, extension) > 0) return &format;
  }
  return nullptr;
}

const Format& NumbersFormat() {
  static const Format kNumbers{
      .name = "numbers",
      .companions = Format::kGridRules | Format::kTileRules | Format::kTableRules,
      .read = ReadNumbers};
  return kNumbers;
}

const Format& TableFormat() { return *std::ranges::find(Formats(), Role::kTable, &Format::role); }

}  // namespace signpost
