// The readers in this folder, and the tests by which their files are recognised. All readers, in
// the folders beside it too, have one signature, so that core/formats/format_table.cc can list
// them. Errors name the file and the line.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/readers/tile_rules.h"
#include "core/formats/sheets/table_rules.h"
#include "core/formats/text/text_file.h"
#include "core/map/grid_drawing.h"
#include "core/map/map_draft.h"

namespace signpost {

// What a reader is given, and the draft that it adds to. Of the other files, a reader gets only
// those that its format takes.
struct ReaderInput {
  const GridRules& grid_rules;
  const TableRules& table_rules;
  const TileRules& tile_rules;
  Reservation& memory;
  MapDraft draft;
  const TextFile* file = nullptr;  // Null if the map is only tables.
  const TextFile* coordinates = nullptr;
  std::vector<MapFile> tables{};
  std::vector<MapFile> images{};
  std::vector<TextFile> companions{};  // Tilesets and templates, or the YAML files of masks.
  bool is_linked = false;    // A link rule or a surface gives the map edges, so its files need not.
  bool has_up_axis = false;  // Set by a reader whose file says which axis is up.
};

// For formats that list who may use each node and edge, where Signpost lists what each profile
// avoids. Each kind becomes a profile that avoids the tag "not:KIND".
struct VehicleKinds {
  std::vector<std::string> TagsForOnly(const std::set<std::string>& allowed) const {
    std::vector<std::string> tags;
    for (const std::string& kind : all) {
      if (!allowed.contains(kind)) tags.push_back("not:" + kind);
    }
    return tags;
  }

  absl::Status AddProfiles(MapDraft& draft) const {
    for (const std::string& kind : all)
      SP_RETURN_IF_ERROR(draft.spec().AddProfile({kind, {"not:" + kind}, {}}));
    return absl::OkStatus();
  }

  std::set<std::string> all;
};

// The native format: the JSON form of the signpost.v1.Graph message.
absl::Status ReadJsonMap(ReaderInput& in);

// A Moving AI map or a plain drawing. The rules override those in the file's header.
absl::Status ReadGridMap(ReaderInput& in);
// Like ReadGridMap(), but returns the grid, for one that is not the map itself.
absl::StatusOr<Grid> ReadGridFile(const TextFile& file, const GridRules& rules,
                                  ReaderMemory& memory);

// The vertices and faces of a Wavefront OBJ file. Its normals, textures and materials are passed
// over.
absl::StatusOr<Mesh> ReadObj(const TextFile& file, ReaderMemory& memory);
// The same faces as they are, each with its line.
absl::StatusOr<std::vector<SurfacePolygon>> ReadObjPolygons(const TextFile& file,
                                                            ReaderMemory& memory);

// The triangles of a glTF file's scene, where its nodes put them. Its y axis is up. `buffers` are
// the other files that it may refer to. Materials, images, skins and animations are passed over.
absl::StatusOr<Mesh> ReadGltf(const MapFile& file, std::span<const MapFile> buffers,
                              ReaderMemory& memory, Account& account);
// Whether the file is glTF, in either form.
bool IsGltf(const MapFile& file);

// A DIMACS shortest-path file (.gr), with or without its coordinates (.co). Ids are kept as
// written. Without a "p" line, the nodes are those that the files mention.
absl::Status ReadDimacs(ReaderInput& in);
// The kind of the first line near the top that is a DIMACS record: 'a' (arcs), 'v' (coordinates),
// or 0 if there is none.
char DimacsKind(const TextFile& file);

// A warehouse layout, with any number of tables that list its bins.
absl::Status ReadJsonLayout(ReaderInput& in);
absl::Status ReadYamlLayout(ReaderInput& in);

// VDMA's Layout Interchange Format, versions 0.11 and 1.
absl::Status ReadLif(ReaderInput& in);

// A route graph of ROS 2's Nav2, in GeoJSON.
absl::Status ReadRouteGraph(ReaderInput& in);

// A table of edges, with or without a table of nodes. The tables may be in any order, in files of
// their own or in one workbook.
absl::Status ReadNetworkTables(ReaderInput& in);
// The same under other rules than the user's, for a format that is turned into such tables.
absl::Status ReadNetwork(const TableRules& rules, ReaderInput& in);
bool HasNetworkHeader(const TextFile& file);

// The waypoint tables of Bot Warfare: a count, then a row for each node with its neighbours.
absl::Status ReadWaypointTable(ReaderInput& in);
bool LooksLikeWaypointTable(const TextFile& file);

}  // namespace signpost
