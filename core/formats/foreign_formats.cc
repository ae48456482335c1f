#include "core/formats/foreign_formats.h"

#include <array>

#include "core/base/text.h"
#include "core/formats/text/xml_file.h"

namespace signpost {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kBytesSearchedForMark = 4'096;

constexpr std::string_view kAsTables = "convert it to tables of nodes and edges";
constexpr std::string_view kAsGraphMl = "save it as GraphML";
constexpr std::string_view kThroughOsmnx = "save its streets as GraphML with OSMnx";
constexpr std::string_view kAsMesh = "export its geometry as glTF or OBJ";
constexpr std::string_view kAsLayout = "describe it as a warehouse layout, or export it as a mesh";

struct ForeignFormat {
  std::string_view start;  // How the file starts; for XML, its root element.
  std::string_view mark;   // Something else that is near its start.
  std::string_view name;
  std::string_view advice;
};

constexpr std::array<ForeignFormat, 5> kForeignBinaries = {{
    {"\0\0\0"sv, "OSMHeader", "an OpenStreetMap PBF file", kThroughOsmnx},
    {"\0\0\x27\x0A"sv, "", "a shapefile", kAsTables},
    {"SQLite format 3\0"sv, "GPKG", "a GeoPackage", kAsTables},
    {"Kaydara FBX Binary", "", "an FBX file", kAsMesh},
    {"AC10", "\0"sv, "an AutoCAD drawing", kAsLayout},
}};

constexpr std::array<ForeignFormat, 12> kForeignXml = {{
    {"osm", "", "an OpenStreetMap file", kThroughOsmnx},
    {"osmchange", "", "an OpenStreetMap file", kThroughOsmnx},
    {"model", "version=", "an openTCS plant model", "convert it to VDMA LIF, or to tables"},
    {"gexf", "", "a GEXF file", kAsGraphMl},
    {"opendrive", "", "an OpenDRIVE file", kAsTables},
    {"net", "<location", "a SUMO network", kAsTables},
    {"network", "matsim", "a MATSim network", kAsTables},
    {"kml", "", "a KML file", kAsTables},
    {"gpx", "", "a GPX file", kAsTables},
    {"svg", "", "an SVG drawing", kAsLayout},
    {"sdf", "", "a Gazebo world", kAsMesh},
    {"collada", "", "a COLLADA file", kAsMesh},
}};

constexpr std::array<ForeignFormat, 12> kForeignTexts = {{
    {"{", "\"LDtk Project JSON\"", "an LDtk project", "export it as Tiled maps, or as CSV"},
    {"[gd_scene ", "", "a Godot scene", kAsMesh},
    {"%YAML", "tag:unity3d.com", "a Unity scene or asset", kAsMesh},
    {"ISO-10303-21;", "", "an IFC or STEP model", kAsLayout},
    {"0\nSECTION\n", "", "a DXF drawing", kAsLayout},
    {"; FBX ", "", "an FBX file", kAsMesh},
    {"digraph ", "{", "a Graphviz file", kAsGraphMl},
    {"strict ", "graph ", "a Graphviz file", kAsGraphMl},
    {"graph [", "node", "a GML file", kAsGraphMl},
    {"graph ", "{", "a Graphviz file", kAsGraphMl},
    {"*Vertices ", "", "a Pajek file", kAsGraphMl},
    {"*vertices ", "", "a Pajek file", kAsGraphMl},
}};

absl::Status Refusal(const std::string& file, std::string_view name, std::string_view advice) {
  return Invalid("{}: this is {}, which Signpost does not read; {}, as in docs/formats.md", file,
                 name, advice);
}

bool HasMark(std::string_view bytes, const ForeignFormat& format) {
  return bytes.substr(0, kBytesSearchedForMark).find(format.mark) != std::string_view::npos;
}

// Both of its kinds of file list levels with vertices, where a warehouse layout lists blocks.
bool IsOpenRmf(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != text.npos; };
  return (text.starts_with("levels:") || has("\nlevels:")) && has(" vertices:") && !has("blocks:");
}

}  // namespace

absl::Status RefuseForeignBinary(const MapFile& file) {
  for (const ForeignFormat& format : kForeignBinaries) {
    if (file.bytes.starts_with(format.start) && HasMark(file.bytes, format))
      return Refusal(Printable(file.name), format.name, format.advice);
  }
  return absl::OkStatus();
}

absl::Status RefuseForeignText(const TextFile& file) {
  const std::string_view text = Trim(file.text());
  if (const std::string root = XmlRootName(file); !root.empty()) {
    if (IsWordOf(root, "graphml map tileset template")) return absl::OkStatus();
    for (const ForeignFormat& format : kForeignXml) {
      if (root == format.start && HasMark(text, format))
        return Refusal(file.name(), format.name, format.advice);
    }
    return Refusal(file.name(), "an XML file", "convert it to GraphML, tables, a grid or JSON");
  }
  // A grid may have any title above its header, which ends with this line.
  if (text.substr(0, kBytesSearchedForMark).find("\nmap\n") != text.npos) return absl::OkStatus();
  for (const ForeignFormat& format : kForeignTexts) {
    if (text.starts_with(format.start) && HasMark(text, format))
      return Refusal(file.name(), format.name, format.advice);
  }
  if (IsOpenRmf(text))
    return Refusal(file.name(), "an Open-RMF building map or navigation graph", kAsTables);
  return absl::OkStatus();
}

}  // namespace signpost
