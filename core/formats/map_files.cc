#include "core/formats/map_files.h"

#include <algorithm>
#include <functional>

#include "core/base/text.h"
#include "core/build/embree/ray_caster.h"
#include "core/formats/foreign_formats.h"
#include "core/formats/format_table.h"
#include "core/formats/level_mesh.h"
#include "core/formats/numbers/number_rows.h"
#include "core/formats/readers/readers.h"
#include "core/formats/ros/grey_image.h"
#include "core/formats/ros/occupancy_reader.h"
#include "core/formats/sheets/sheet.h"
#include "core/map/encoding.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

using Role = Format::Role;

// Sorts the files of one map by what they are, checks that they belong together, and hands them to
// the reader of the main one.
class MapFiles {
 public:
  MapFiles(const ReadRules& rules, Reservation& memory)
      : rules_(rules), in_{rules.grid, rules.table, rules.tiles, memory, MapDraft(&memory)} {}

  absl::Status Add(MapFile file) {
    if (IsImage(file.bytes)) {
      in_.images.push_back(std::move(file));
      return absl::OkStatus();
    }
    if (IsGltf(file) || Lower(file.name).ends_with(".bin")) {
      (IsGltf(file) ? gltfs_ : buffers_).push_back(std::move(file));
      return absl::OkStatus();
    }
    if (IsWorkbook(file.bytes)) {
      in_.tables.push_back(std::move(file));
      return absl::OkStatus();
    }
    SP_RETURN_IF_ERROR(RefuseForeignBinary(file));
    // The caller has counted the file as it came, but in another encoding a byte may become three.
    if (!rules_.encoding.empty() || !IsUtf8(file.bytes)) {
      const size_t wide = std::ranges::count_if(file.bytes, [](uint8_t c) { return c >= 0x80; });
      SP_RETURN_IF_ERROR(in_.draft.reader_memory().Add(2 * kFileCopies * wide));
    }
    SP_ASSIGN_OR_RETURN(TextFile text,
                        TextFile::Decode(file.name, std::move(file.bytes), rules_.encoding));
    SP_RETURN_IF_ERROR(RefuseForeignText(text));
    const Format& format = FormatOf(text, in_.draft.reader_memory());
    texts_.push_back({&format, std::move(text)});
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<const BuiltMap>> Read(Account* account,
                                                       const BakeProgress& progress) {
    std::ranges::stable_sort(texts_, {}, &Text::format);
    SP_RETURN_IF_ERROR(TakeMesh());
    SP_RETURN_IF_ERROR(TakeWalls());
    SP_RETURN_IF_ERROR(CheckImages());
    SP_RETURN_IF_ERROR(TakeMasks());
    TakeTilesets();
    NoticeNumbers();
    TakeTables();
    in_.is_linked = mesh_ || walls_ || rules_.net.asks_for_links() || rules_.net.asks_for_surface();
    const bool is_mesh_alone = mesh_ && file_count() == 0;
    SP_RETURN_IF_ERROR(is_mesh_alone ? CheckCombination(Format(), mesh_->name()) : ReadMainFile());

    MapParts& parts = in_.draft.parts();
    parts.up_axis = rules_.net.up_axis.value_or(parts.up_axis);
    in_.has_up_axis |= rules_.net.up_axis.has_value();
    if (rules_.net.waypoint_width) parts.waypoint_width = rules_.net.waypoint_width;
    const bool has_surface = is_mesh_alone || parts.surface || rules_.net.asks_for_surface();
    SP_RETURN_IF_ERROR(has_surface ? ApplySurfaceRules(progress) : ApplyLinkRules());
    auto map =
        BuildMap(in_.draft, {CastRaysWithEmbree, /*check_letter_case=*/!rules_.case_sensitive});
    if (map.ok() && account != nullptr) *account = in_.draft.account();
    return map;
  }

 private:
  struct Text {
    const Format* format;
    TextFile file;
  };

  std::vector<Text>::iterator Find(Role role) {
    return std::ranges::find(texts_, role, [](const Text& text) { return text.format->role; });
  }
  // Null if no file's format takes it.
  const Text* FindTaking(Format::Takes what) const {
    const auto found =
        std::ranges::find_if(texts_, [what](const Text& text) { return text.format->takes(what); });
    return found == texts_.end() ? nullptr : &*found;
  }
  size_t file_count() const { return texts_.size() + in_.tables.size(); }

  absl::Status ReadMainFile() {
    const Format& format = texts_.empty() ? TableFormat() : *texts_[0].format;
    SP_RETURN_IF_ERROR(CheckCombination(
        format, texts_.empty() ? Printable(in_.tables[0].name) : texts_[0].file.name()));
    if (!texts_.empty()) {
      in_.file = &texts_[0].file;
      in_.draft.spec().node_file = in_.draft.spec().edge_file = in_.file->name();
    }
    if (texts_.size() > 1) in_.coordinates = &texts_[1].file;
    in_.draft.account().SetFormat(std::string(format.name));
    SP_RETURN_IF_ERROR(format.read(in_));
    texts_.clear();
    return absl::OkStatus();
  }

  absl::Status TakeMesh() {
    if (gltfs_.empty() && !buffers_.empty())
      return Invalid("{}: a .bin file goes with its .gltf file; give both",
                     Printable(buffers_[0].name));
    std::vector<LevelMesh> meshes;
    meshes.reserve(gltfs_.size());
    for (MapFile& gltf : gltfs_) meshes.emplace_back(std::move(gltf), std::exchange(buffers_, {}));
    for (auto obj = Find(Role::kMesh); obj != texts_.end(); obj = Find(Role::kMesh)) {
      meshes.emplace_back(std::move(obj->file));
      texts_.erase(obj);
    }
    if (meshes.size() > 1)
      return Invalid("{}: a map has one mesh; export the level as one file", meshes[1].name());
    if (!meshes.empty()) mesh_ = std::move(meshes[0]);
    return absl::OkStatus();
  }

  // A grid beside a file of nodes says what those can see, or is the surface that they stand on.
  absl::Status TakeWalls() {
    const auto grid = Find(Role::kGrid);
    const bool beside_nodes =
        FindTaking(Format::kWalls) != nullptr ||
        ((rules_.net.asks_for_links() || rules_.net.asks_for_surface()) && file_count() > 1);
    if (grid == texts_.end() || !beside_nodes) return absl::OkStatus();
    if (rules_.grid.coarsen > 1)
      return Invalid("{}: a grid that blocks sight cannot be coarsened", grid->file.name());
    SP_ASSIGN_OR_RETURN(walls_, ReadGridFile(grid->file, rules_.grid, in_.draft.reader_memory()));
    texts_.erase(grid);
    return absl::OkStatus();
  }

  absl::Status CheckImages() const {
    if (in_.images.empty() || FindTaking(Format::kImages) != nullptr) return absl::OkStatus();
    return Invalid("{}: an occupancy map is its YAML file and its image; give both",
                   Printable(in_.images[0].name));
  }

  template <class Test>
  void TakeCompanions(const Test& is_companion) {
    const auto taken = std::ranges::stable_partition(texts_, std::not_fn(is_companion));
    for (Text& text : taken) in_.companions.push_back(std::move(text.file));
    texts_.erase(taken.begin(), taken.end());
  }

  // Of several occupancy maps, all but one are masks.
  absl::Status TakeMasks() {
    const auto is_occupancy = [](const Text& text) { return text.format->takes(Format::kMasks); };
    if (std::ranges::count_if(texts_, is_occupancy) < 2) return absl::OkStatus();
    const std::string first = FindTaking(Format::kMasks)->file.name();
    TakeCompanions([&](const Text& text) {
      return is_occupancy(text) && IsNamedAsKeepOutMask(text.file.name());
    });
    if (std::ranges::count_if(texts_, is_occupancy) == 1) return absl::OkStatus();
    return Invalid(
        "{}: there are several occupancy maps; put \"keepout\" in the name of each YAML file that "
        "is a keep-out mask, and not in that of the map. Masks for speed are not read",
        first);
  }

  void TakeTilesets() {
    if (FindTaking(Format::kTilesets) != nullptr)
      TakeCompanions([](const Text& text) { return text.format->role == Role::kTileset; });
  }

  // Numbers are a map of their own only if they come alone, and no rule makes them a table or a
  // drawing.
  void NoticeNumbers() {
    if (texts_.size() != 1 || !in_.tables.empty() || mesh_ || !rules_.table.columns.empty() ||
        !rules_.grid.legend.empty())
      return;
    Text& text = texts_[0];
    const bool is_plain = text.format->role == Role::kTable || text.format->role == Role::kGrid;
    const bool is_list = Trim(text.file.text()).starts_with('[');
    const bool is_said = (is_plain && rules_.tiles.numbers != TileRules::Numbers::kUnset) ||
                         (text.format->role == Role::kTable && rules_.tiles.wall_values);
    if (is_said || ((is_plain || is_list) && LooksLikeNumberRows(text.file)))
      text.format = &NumbersFormat();
  }

  // Whatever else is plain text beside a layout or a table, or has table rules, is a table too.
  void TakeTables() {
    if (in_.tables.empty() && rules_.table == TableRules() &&
        FindTaking(Format::kTables) == nullptr)
      return;
    for (const Role role : {Role::kTable, Role::kGrid}) {
      for (size_t i = texts_.size(); i-- > 0;) {
        if (texts_[i].format->role != role) continue;
        in_.tables.push_back({texts_[i].file.name(), std::string(texts_[i].file.text())});
        texts_.erase(texts_.begin() + static_cast<ptrdiff_t>(i));
      }
    }
  }

  // Fails if there are files or rules that `format`, that of the main file, does not take.
  absl::Status CheckCombination(const Format& format, const std::string& name) const {
    const std::vector<MapFile>& tables = in_.tables;
    const bool is_pair = texts_.size() == 2 && format.takes(Format::kCoordinates) &&
                         texts_[1].format->role == Role::kCoordinates;
    if ((texts_.size() > 1 && !is_pair) || (!tables.empty() && !format.takes(Format::kTables))) {
      return Invalid(
          "{} and {}: a map is one file, a DIMACS .gr file with its .co file, a layout with its "
          "bin lists, or tables of nodes and edges",
          name, tables.empty() ? texts_[1].file.name() : Printable(tables[0].name));
    }
    if (!format.takes(Format::kGridRules) && !walls_ && !rules_.grid.empty()) {
      return Invalid(
          "{}: neighbors, corner cutting, a legend and coarsening apply only to grid files; a grid "
          "in JSON has its own \"rules\"",
          name);
    }
    if (!format.takes(Format::kTileRules) && rules_.tiles != TileRules())
      return Invalid(
          "{}: --numbers, --wall-values and --wall-layer apply only to Tiled maps and to files of "
          "bare numbers",
          name);
    if (tables.empty() && !format.takes(Format::kTableRules) && rules_.table != TableRules())
      return Invalid("{}: columns, sheets, direction, coordinates and decimal apply only to tables",
                     name);
    return absl::OkStatus();
  }

  absl::Status ApplyLinkRules() {
    if (!in_.is_linked) return absl::OkStatus();
    std::optional<LinkRule>& rule = in_.draft.parts().link_rule;
    if (!rule) rule.emplace();
    rules_.net.ApplyTo(*rule);
    if (walls_) rule->walls = std::move(walls_);
    return mesh_ ? mesh_->BlockLinks(in_) : absl::OkStatus();
  }

  absl::Status ApplySurfaceRules(const BakeProgress& progress) {
    const NetRules& net = rules_.net;
    if (net.asks_only_for_links())
      return Invalid(
          "a surface links itself, so it takes no --link, --eye-height, --tile-size or "
          "--sight-only; to "
          "link nodes through a mesh, give a file of nodes too");
    std::optional<SurfaceSpec>& surface = in_.draft.parts().surface;
    if (!surface) surface.emplace();
    surface->agent_radius = net.agent_radius.value_or(surface->agent_radius);
    surface->agent_height = net.agent_height.value_or(surface->agent_height);
    if (net.max_climb) surface->max_climb = net.max_climb;
    if (net.max_slope_degrees) surface->max_slope_degrees = net.max_slope_degrees;
    surface->is_navmesh |= net.navmesh;
    SP_RETURN_IF_ERROR(CheckSurface(*surface));
    if (surface->max_slope_degrees && (!mesh_ || surface->is_navmesh))
      return Invalid("--max-slope is for baking a level; polygons and grids are taken as they are");
    if (walls_) in_.draft.spec().grid = std::move(walls_);
    if (mesh_) return mesh_->MakeSurface(net, progress, in_);
    if (in_.draft.spec().grid || !surface->polygons.empty()) return absl::OkStatus();
    return Invalid("a surface needs a mesh, a grid or polygons; give that file too");
  }

  const ReadRules& rules_;
  ReaderInput in_;
  std::vector<Text> texts_;  // In the order of the table of formats, once they have all come.
  std::vector<MapFile> gltfs_;
  std::vector<MapFile> buffers_;
  std::optional<LevelMesh> mesh_;
  std::optional<Grid> walls_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadMap(std::vector<MapFile> files,
                                                        const ReadRules& rules, Reservation* memory,
                                                        Account* account,
                                                        const BakeProgress& progress) {
  if (files.empty()) return Invalid("there is no file to read");
  Reservation unlimited;
  MapFiles map(rules, memory != nullptr ? *memory : unlimited);
  for (MapFile& file : files) SP_RETURN_IF_ERROR(map.Add(std::move(file)));
  return map.Read(account, progress);
}

absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadStoredMap(std::string_view bytes,
                                                              Reservation* memory) {
  MapDraft draft(memory);
  SP_RETURN_IF_ERROR(DecodeMap(bytes, draft));
  return BuildMap(draft, {.ray_caster = CastRaysWithEmbree, .is_stored = true});
}

}  // namespace signpost
