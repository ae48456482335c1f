// Lays a map's layers over each other, from the bottom up, to find each cell's cost.
#include "core/formats/tiled/tiled_reader.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/formats/numbers/cell_costs.h"
#include "core/formats/tiled/tile_data.h"
#include "core/formats/tiled/tiled_cells.h"

namespace signpost {
namespace {

constexpr size_t kMaxTiledLayers = 1'000;
// These two bound the time that a small file can take.
constexpr int64_t kMaxCellsInLayers = 256'000'000;
constexpr int64_t kMaxShapeTests = 100'000'000;
constexpr size_t kMaxLayersShown = 12;
constexpr size_t kBytesPerPlace = 512;

// A layer of tiles or of objects, with what it takes from the groups that it is in.
struct TiledLayer {
  TiledElement element;
  TileTraits traits{};
  ScreenPoint offset{};
  bool is_named_as_walls = false;  // By --wall-layer.
  bool is_hidden = false;
  std::string_view wall_like_name{};  // Its own name or a group's, if that suggests walls.
};

// Counts how often each tile is placed, to show the commonest in a question.
class TileCounts {
 public:
  void Add(uint32_t gid) {
    if (last_ == nullptr || gid != last_gid_) {
      if (counts_.size() == kMaxCounted && !counts_.contains(gid)) return;
      last_gid_ = gid;
      last_ = &counts_[gid];
    }
    ++*last_;
  }

  // Such as "1 in 90 cells, 7 in 10 cells".
  std::string Describe() const {
    std::vector<std::pair<uint32_t, size_t>> tiles(counts_.begin(), counts_.end());
    std::ranges::stable_sort(tiles, std::greater(), [](const auto& tile) { return tile.second; });
    std::vector<std::string> shown;
    for (const auto& [gid, count] : tiles) {
      if (shown.size() < kMaxShown)
        shown.push_back(fmt::format("{} in {}", gid, Count(count, "cell")));
    }
    if (shown.empty()) return "none";
    return fmt::format("{}{}", fmt::join(shown, ", "),
                       shown.size() < tiles.size() ? " and more" : "");
  }

 private:
  static constexpr size_t kMaxCounted = 65'536;
  static constexpr size_t kMaxShown = 12;

  std::map<uint32_t, size_t> counts_;
  uint32_t last_gid_ = 0;
  size_t* last_ = nullptr;  // The count of `last_gid_`.
};

class TiledMapReader {
 public:
  TiledMapReader(const JsonValue& root, ReaderInput& in)
      : in_(in),
        rules_(in.tile_rules),
        memory_(in.draft.reader_memory()),
        account_(in.draft.account()),
        map_(root, *in.file, status_),
        lattice_(map_),
        assets_(in.companions, status_, memory_, account_) {
    if (rules_.wall_values)
      wall_gids_.insert(rules_.wall_values->begin(), rules_.wall_values->end());
  }

  absl::Status Read() && {
    assets_.ReadTilesets(map_);
    GatherLayers({map_});
    SP_RETURN_IF_ERROR(status_);
    SP_RETURN_IF_ERROR(CheckWallLayers());
    SP_RETURN_IF_ERROR(FindBox());
    for (const TiledLayer& layer : layers_) {
      const bool has_tiles = layer.element.Text("type") == "tilelayer";
      const absl::Status painted = has_tiles ? PaintTiles(layer) : PaintObjects(layer);
      SP_RETURN_IF_ERROR(status_);
      SP_RETURN_IF_ERROR(painted);
    }
    SP_RETURN_IF_ERROR(AskForWalls());
    SettleEmptyCells();
    if (!has_listed_wall_ && wall_gids_.size() > wall_gids_.count(0))
      account_.PassOver(
          "--wall-values, since the map has none of those tiles; they count from firstgid");
    assets_.PassOverUnused();
    return AddTiledCells(cells_, lattice_, in_);
  }

 private:
  void GatherLayers(const TiledLayer& group) {
    for (const TiledElement& element : group.element.Items("layers")) {
      const std::string_view name = element.Text("name");
      const TiledLayer layer{
          element,
          assets_.TraitsOf(element).Or(group.traits),
          group.offset + ScreenPoint{element.Number("offsetx"), element.Number("offsety")},
          group.is_named_as_walls || std::ranges::count(rules_.wall_layers, name) > 0,
          group.is_hidden || !element.Flag("visible", true),
          SuggestsWalls(name) ? name : group.wall_like_name};
      layer_names_.push_back(name);
      if (layer_names_.size() > kMaxTiledLayers)
        return element.Fail(OverLimit("there are more than {}", Count(kMaxTiledLayers, "layer")));
      const std::string_view type = element.Text("type");
      if (type == "group") {
        GatherLayers(layer);
      } else if (type == "tilelayer" || type == "objectgroup") {
        layers_.push_back(layer);
        if (layer.is_hidden)
          account_.Assume(fmt::format("the layer {} counts, although it is hidden", Quote(name)));
      } else if (type == "imagelayer") {
        account_.PassOver(fmt::format("{}: the image layer {}", element.Place(), Quote(name)));
      } else {
        element.Fail(Invalid("{} is not a type of layer", Quote(type)));
      }
    }
  }

  std::string DescribeLayers() const {
    std::vector<std::string> names;
    for (const std::string_view name : layer_names_) {
      if (names.size() < kMaxLayersShown) names.push_back(Quote(name));
    }
    return fmt::format("{}{}", fmt::join(names, ", "),
                       names.size() < layer_names_.size() ? " and more" : "");
  }

  absl::Status CheckWallLayers() const {
    for (const std::string& name : rules_.wall_layers) {
      if (std::ranges::count(layer_names_, name) == 0)
        return Invalid("{}: no layer is named {}; there are {}", in_.file->name(), Quote(name),
                       DescribeLayers());
    }
    return absl::OkStatus();
  }

  // An infinite map reaches as far as its tiles do. Cells keep Tiled's coordinates unless some of
  // those are negative.
  absl::Status FindBox() {
    if (map_.Flag("infinite")) {
      int64_t cells_left = kMaxCellsInLayers;
      for (const TiledLayer& layer : layers_) {
        if (layer.element.Text("type") != "tilelayer") continue;
        SP_RETURN_IF_ERROR(
            ForEachTile(layer.element, map_, cells_left, memory_,
                        [this](int64_t x, int64_t y, uint32_t) { drawn_.Include({x, y}); }));
      }
    } else {
      drawn_.last = {map_.Integer("width") - 1, map_.Integer("height") - 1};
    }
    SP_RETURN_IF_ERROR(status_);
    if (drawn_.width() == 0 || drawn_.height() == 0)
      return Invalid("{}: the map has no cells", map_.Place());
    CellBox& box = cells_.box;
    box = {{std::min<int64_t>(drawn_.first.x, 0), std::min<int64_t>(drawn_.first.y, 0)},
           drawn_.last};
    if (box.height() > kMaxTiledCells / box.width())
      return OverLimit("{}: the map has more than {}", map_.Place(), Count(kMaxTiledCells, "cell"));
    if (box.first != TiledCell())
      account_.Assume(fmt::format("cell (0, 0) is Tiled's ({}, {}), and the map is {} wide",
                                  box.first.x, box.first.y, Count(box.width(), "cell")));
    const size_t count = box.width() * box.height();
    SP_RETURN_IF_ERROR(At(in_.file->name(), memory_.Add(count * (sizeof(double) + 1))));
    cells_.costs.assign(count, 1);
    has_tile_.assign(count, false);
    return absl::OkStatus();
  }

  // A wall in any layer blocks its cell. Otherwise the topmost cost counts.
  void Paint(TiledCell cell, const TileTraits& traits) {
    double& cost = cells_.costs[cells_.box.IndexOf(cell)];
    if (cost == kWallCost) {
      has_floor_over_wall_ |= traits.is_wall == false;
    } else {
      cost = traits.is_wall == true ? kWallCost : traits.cost.value_or(cost);
    }
  }

  TileTraits TraitsIn(const TiledLayer& layer, const TileTraits& own, uint32_t gid) {
    TileTraits traits = own.Or(layer.traits);
    const bool is_listed = gid != 0 && wall_gids_.contains(gid);
    has_listed_wall_ |= is_listed;
    if (layer.is_named_as_walls || is_listed) traits.is_wall = true;
    if (!traits.is_wall && doubtful_layer_.empty()) doubtful_layer_ = layer.wall_like_name;
    if (!traits.is_wall && doubt_.empty() && !traits.doubt.empty()) {
      doubt_ =
          fmt::format("{}: {} has the mark {}", layer.element.Place(),
                      gid == 0 ? "an object" : fmt::format("the tile with the global id {}", gid),
                      Quote(traits.doubt));
    }
    return traits;
  }

  TileTraits TraitsOfTileIn(const TiledLayer& layer, uint32_t gid) {
    const TileKind tile = assets_.KindOf(gid);
    const TileTraits traits = TraitsIn(layer, tile.traits, gid);
    if (tile.is_missing && traits.is_wall != true)
      layer.element.Fail(
          Invalid("no tileset has the tile with the global id {0}; give the tileset that the map "
                  "was drawn with, or --wall-values {0} if it is a wall",
                  gid));
    return traits;
  }

  absl::Status PaintTiles(const TiledLayer& layer) {
    if (layer.offset.x != 0 || layer.offset.y != 0)
      account_.PassOver(layer.element.Place() + ": the layer's offset; its tiles keep their cells");
    bool is_within = true;
    uint32_t last_gid = 0;
    TileTraits traits;
    SP_RETURN_IF_ERROR(ForEachTile(layer.element, map_, cells_left_, memory_,
                                   [&](int64_t x, int64_t y, uint32_t gid) {
                                     is_within &= drawn_.Holds({x, y});
                                     if (!is_within) return;
                                     if (std::exchange(last_gid, gid) != gid)
                                       traits = TraitsOfTileIn(layer, gid);
                                     gids_.Add(gid);
                                     has_tile_[cells_.box.IndexOf({x, y})] = true;
                                     Paint({x, y}, traits);
                                   }));
    if (is_within) return absl::OkStatus();
    return Invalid("{}: the layer has tiles outside the map's width and height",
                   layer.element.Place());
  }

  absl::Status PaintObjects(const TiledLayer& layer) {
    size_t unread = 0;
    for (const TiledElement& object : layer.element.Items("objects")) {
      SP_ASSIGN_OR_RETURN(const bool is_read, At(object.Place(), PaintObject(layer, object)));
      SP_RETURN_IF_ERROR(status_);
      if (!is_read) ++unread;
    }
    if (unread > 0)
      account_.PassOver(fmt::format("{}: {} that no cell takes as a wall, a cost or a named point",
                                    layer.element.Place(), Count(unread, "object")));
    return absl::OkStatus();
  }

  // Returns whether the object means anything for the map.
  absl::StatusOr<bool> PaintObject(const TiledLayer& layer, const TiledElement& instance) {
    const ObjectTemplate* model = assets_.TemplateOf(instance);
    // A template is read again for each object, even one that blocks nothing.
    if (model != nullptr) SP_RETURN_IF_ERROR(SpendShapeTests(model->size, shape_tests_left_));
    const TiledElement object = model != nullptr ? instance.WithDefaults(model->object) : instance;
    const uint32_t gid = WithoutFlips(instance.Integer("gid"));
    std::optional<TileKind> tile = model != nullptr ? model->tile : std::nullopt;
    if (gid != 0) tile = assets_.KindOf(gid);
    const ObjectOutline outline = OutlineOf(object, tile, layer.offset, lattice_);
    SP_RETURN_IF_ERROR(SpendShapeTests(std::ssize(outline.points), shape_tests_left_));
    if (!status_.ok() || object.Has("text")) return false;
    TileTraits own = assets_.TraitsOf(instance);
    if (model != nullptr) own = own.Or(model->traits);
    const std::string_view name = Trim(object.Text("name"));
    if (outline.points.size() == 1)
      return PaintPoint(
          {std::string(name), lattice_.CellAround(outline.points[0]), instance.value().line}, own);

    if (tile) own = own.Or(tile->traits);
    if (SuggestsWalls(name)) own.doubt = name;
    const TileTraits traits = TraitsIn(layer, own, gid);
    if (tile && tile->is_missing && traits.is_wall != true)
      return Invalid(
          "no tileset has the object's tile; give the tileset that the map was drawn with");
    if (traits.is_wall != true && !traits.cost) return false;
    if (tile) account_.Assume("a tile that is placed as an object counts at its whole size");
    bool covers_a_cell = false;
    SP_RETURN_IF_ERROR(
        ForEachCellUnder(outline, lattice_, drawn_, shape_tests_left_, [&](TiledCell cell) {
          Paint(cell, traits);
          covers_a_cell = true;
        }));
    return covers_a_cell;
  }

  // A point takes no traits from its layer, since places are often kept in a layer of walls.
  absl::StatusOr<bool> PaintPoint(TiledPlace point, const TileTraits& own) {
    const bool paints = (own.is_wall == true || own.cost) && drawn_.Holds(point.cell);
    if (paints) Paint(point.cell, own);
    if (point.name.empty()) return paints;
    SP_RETURN_IF_ERROR(memory_.Add(kBytesPerPlace + 3 * point.name.size()));
    cells_.places.push_back(std::move(point));
    return true;
  }

  absl::Status AskForWalls() const {
    if (rules_.wall_values || !rules_.wall_layers.empty()) return absl::OkStatus();
    if (!doubtful_layer_.empty())
      return Invalid(
          "{0}: the layer {1} may be walls, but no property says so of all that is in it; give "
          "--wall-layer {1} if it is, or else --wall-values none. In Tiled, a layer's property "
          "\"collides\" says the same",
          in_.file->name(), Quote(doubtful_layer_));
    if (!doubt_.empty())
      return Invalid(
          "{}, so it may be a wall; give it the property \"collides\" as true or false in Tiled, "
          "or give --wall-values IDS, --wall-layer NAME or --wall-values none",
          doubt_);
    if (assets_.speaks_of_walls()) return absl::OkStatus();
    return Invalid(
        "{}: nothing says which tiles are walls; give them the property \"collides\" in Tiled, or "
        "give --wall-layer NAME (the layers are {}), --wall-values IDS (the global ids of the "
        "tiles are {}) or "
        "--wall-values none",
        in_.file->name(), DescribeLayers(), gids_.Describe());
  }

  void SettleEmptyCells() {
    const bool are_walls = wall_gids_.contains(0);
    size_t open = 0;
    for (int64_t i = 0; i < std::ssize(cells_.costs); ++i) {
      if (has_tile_[i]) continue;
      if (are_walls || !drawn_.Holds(cells_.box.CellAt(i))) cells_.costs[i] = kWallCost;
      if (cells_.costs[i] != kWallCost) ++open;
    }
    if (open > 0)
      account_.Assume(
          fmt::format("where no layer has a tile is floor, in {}; if not, add 0 to "
                      "--wall-values",
                      Count(open, "cell")));
    if (has_floor_over_wall_)
      account_.Assume("a wall stays one under a tile that is marked as open, such as a bridge");
  }

  ReaderInput& in_;
  const TileRules& rules_;
  ReaderMemory& memory_;
  Account& account_;
  absl::Status status_;  // The first error of any TiledElement.
  const TiledElement map_;
  const TiledLattice lattice_;
  TiledAssets assets_;
  std::set<int64_t> wall_gids_;
  std::vector<TiledLayer> layers_;
  std::vector<std::string_view> layer_names_;  // Those of groups too.
  CellBox drawn_;                              // The part of the cells' box that is the map.
  TiledCells cells_;
  std::vector<bool> has_tile_;
  TileCounts gids_;
  std::string_view doubtful_layer_;  // One that is named like walls, but has something unmarked.
  std::string doubt_;                // The first tile or object that may be a wall, with its place.
  bool has_listed_wall_ = false;
  bool has_floor_over_wall_ = false;
  int64_t cells_left_ = kMaxCellsInLayers;
  int64_t shape_tests_left_ = kMaxShapeTests;
};

}  // namespace

absl::Status ReadTiledMap(ReaderInput& in) {
  if (in.tile_rules.numbers != TileRules::Numbers::kUnset)
    return Invalid("{}: --numbers is for files of bare numbers", in.file->name());
  for (const MapFile& image : in.images)
    in.draft.account().PassOver(Printable(image.name) + ", since pictures are not needed");
  SP_ASSIGN_OR_RETURN(const JsonValue root, ParseTiledFile(*in.file, in.draft.reader_memory()));
  return TiledMapReader(root, in).Read();
}

}  // namespace signpost
