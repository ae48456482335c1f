#include "core/formats/tiled/tilesets.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "core/base/text.h"
#include "core/formats/sheets/table.h"
#include "core/formats/text/file_names.h"
#include "core/formats/tiled/tile_data.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

constexpr size_t kMaxTemplateMembers = 100;  // Each object that uses it looks through them.
constexpr std::string_view kWallProperties =
    "collide collides collision collidable collider gecollide solid wall walls blocked obstacle "
    "impassable";
constexpr std::string_view kFloorProperties = "walkable passable";
constexpr std::string_view kCostProperties = "cost movecost movementcost";

void GatherNamedFiles(const JsonValue& value, std::set<std::string>& paths) {
  for (const JsonValue& child : value.children) {
    if (child.key == "properties") continue;
    if ((child.key == "source" || child.key == "template") && child.kind == JsonKind::kString)
      paths.insert(child.text);
    GatherNamedFiles(child, paths);
  }
}

int64_t SizeWithoutProperties(const JsonValue& value) {
  int64_t size = 1 + std::ssize(value.text);
  for (const JsonValue& child : value.children) {
    size += child.key == "properties" ? 1 : SizeWithoutProperties(child);
  }
  return size;
}

}  // namespace

bool SuggestsWalls(std::string_view name) {
  const std::string word = Lower(name);
  return std::ranges::any_of(
      std::array{"colli", "wall", "obstacle", "solid", "blocked", "blocking", "impassable"},
      [&](const char* part) { return word.find(part) != word.npos; });
}

TiledAssets::TiledAssets(std::span<const TextFile> files, absl::Status& status,
                         ReaderMemory& memory, Account& account)
    : files_(files), status_(status), memory_(memory), account_(account) {
  for (const TextFile& file : files) by_name_.emplace(FileKeyOf(file.name()), &file);
}

TileTraits TiledAssets::TraitsOf(const TiledElement& owner) {
  TileTraits traits = ReadProperties(owner.Items("properties"));
  // Tiled's releases differ in which of the two they write.
  for (const std::string_view name : {owner.Text("class"), owner.Text("type")}) {
    if (traits.is_wall) break;
    if (IsWordOf(FoldKeyword(name), kWallProperties)) {
      traits.is_wall = true;
      speaks_of_walls_ = true;
      account_.Assume(fmt::format("what has the class {} is a wall", Quote(name)));
    } else if (SuggestsWalls(name)) {
      traits.doubt = name;
    }
  }
  return traits;
}

TileTraits TiledAssets::ReadProperties(const std::vector<TiledElement>& properties) {
  TileTraits traits;
  for (const TiledElement& property : properties) {
    // Before Tiled 1.2, JSON had the properties as the members of one object.
    const bool is_member = !property.value().key.empty();
    const std::string_view name = is_member ? property.value().key : property.Text("name");
    const std::string_view text = Trim(is_member ? property.value().text : property.Text("value"));
    std::string word = FoldKeyword(name);
    if (word.starts_with("is")) word.erase(0, 2);
    if (IsWordOf(word, kCostProperties)) {
      traits.cost = ParseNumber(text);
      property.Fail(traits.cost
                        ? CheckCost(Quote(name), *traits.cost)
                        : Invalid("{} is {}; it must be a number", Quote(name), Quote(text)));
      account_.Assume(fmt::format("the property {} is the cost of crossing a cell", Quote(name)));
    } else if (const bool marks_walls = IsWordOf(word, kWallProperties);
               marks_walls || IsWordOf(word, kFloorProperties)) {
      const std::optional<bool> flag = ParseFlag(text);
      if (!flag)
        property.Fail(
            Invalid("{} is {}; make it true or false, or rename it", Quote(name), Quote(text)));
      const bool is_wall = flag == marks_walls;
      traits.is_wall = is_wall || traits.is_wall.value_or(false);
      // That some tiles are walkable leaves open whether the others are.
      speaks_of_walls_ |= marks_walls || is_wall;
      account_.Assume(
          fmt::format("what has the property {} as {} is a wall", Quote(name), marks_walls));
    } else if (SuggestsWalls(name) && ParseFlag(text) == true) {
      traits.doubt = name;
    } else if (IsWordOf(FoldKeyword(text), kWallProperties)) {
      traits.doubt = text;
    } else if (IsWordOf(word, "weight speed oneway")) {
      account_.PassOver(fmt::format("the property {}", Quote(name)));
    }
  }
  return traits;
}

const TextFile* TiledAssets::FindFile(const TiledElement& from, std::string_view folder,
                                      std::string_view path, TiledFileKind kind) {
  const std::string_view noun = kind == TiledFileKind::kTileset ? "tileset" : "template";
  const auto [named, end] = by_name_.equal_range(FileKeyOf(path));
  if (named == end) {
    from.Fail(Invalid("the {} is in the file {}; give that file too", noun, Quote(path)));
    return nullptr;
  }
  const TextFile* file = named->second;
  const std::string whole = (std::filesystem::path(folder) / path).lexically_normal().string();
  const auto [first, is_new] = paths_.emplace(file, whole);
  if (first->second != whole || std::next(named) != end) {
    from.Fail(Invalid("two of the map's files are named {}; rename one", Quote(BaseName(path))));
  } else if (is_new && TiledKindOf(*file, memory_) != kind) {
    from.Fail(Invalid("{} is not a {}", file->name(), noun));
  }
  return status_.ok() ? file : nullptr;
}

std::optional<TiledElement> TiledAssets::Parse(const TextFile& file) {
  if (!trees_.contains(&file)) {
    absl::StatusOr<JsonValue> tree = ParseTiledFile(file, memory_);
    status_.Update(tree.status());
    if (!tree.ok()) return std::nullopt;
    trees_[&file] = *std::move(tree);
  }
  return TiledElement(trees_[&file], file, status_);
}

Tileset TiledAssets::ReadTileset(const TiledElement& element) {
  Tileset tileset{TraitsOf(element),
                  {},
                  std::string(element.Text("objectalignment")),
                  element.Integer("tilecount")};
  // Before Tiled 1.2, JSON had a tile's id as its key, and its properties apart.
  const auto id_of = [](const TiledElement& tile) {
    return ParseInteger(tile.value().key).value_or(tile.Integer("id"));
  };
  for (const TiledElement& tile : element.Items("tileproperties"))
    tileset.tiles[id_of(tile)] = ReadProperties(tile.Items());
  for (const TiledElement& tile : element.Items("tiles")) {
    TileTraits& traits = tileset.tiles[id_of(tile)];
    traits = TraitsOf(tile).Or(traits);
    const std::optional<TiledElement> shapes = tile.Child("objectgroup");
    if (traits.is_wall || !shapes) continue;
    const auto is_point = [](const TiledElement& shape) { return shape.Flag("point"); };
    if (std::ranges::all_of(shapes->Items("objects"), is_point)) continue;
    traits.is_wall = true;
    speaks_of_walls_ = true;
    account_.Assume(
        "a tile with a collision shape blocks its own cell, and all of it; to keep one open, give "
        "it the property \"collides\" as false");
  }
  return tileset;
}

const Tileset* TiledAssets::TilesetAt(const TiledElement& reference, std::string_view folder) {
  std::optional<TiledElement> element = reference;
  if (reference.Has("source")) {
    const TextFile* file =
        FindFile(reference, folder, reference.Text("source"), TiledFileKind::kTileset);
    element = file != nullptr ? Parse(*file) : std::nullopt;
  }
  if (!element) return nullptr;
  const auto [tileset, is_new] = tilesets_.try_emplace(&element->value());
  if (is_new) tileset->second = ReadTileset(*element);
  return &tileset->second;
}

void TiledAssets::ReadTilesets(const TiledElement& map) {
  for (const TiledElement& reference : map.Items("tilesets")) {
    const int64_t first_gid = reference.Integer("firstgid", 1);
    if (!by_first_gid_.emplace(first_gid, TilesetAt(reference, "")).second)
      reference.Fail(Invalid("two tilesets have the firstgid {}", first_gid));
  }
}

TileKind TiledAssets::KindOf(uint32_t gid) const {
  const auto after = by_first_gid_.upper_bound(gid);
  if (after == by_first_gid_.begin()) return {nullptr, {}, !by_first_gid_.empty()};
  const auto& [first_gid, tileset] = *std::prev(after);
  return {tileset, tileset->TraitsOf(gid - first_gid), tileset->Lacks(gid - first_gid)};
}

const ObjectTemplate* TiledAssets::TemplateOf(const TiledElement& object) {
  if (!object.Has("template")) return nullptr;
  const std::string_view path = object.Text("template");
  const TextFile* file = FindFile(object, "", path, TiledFileKind::kTemplate);
  if (const auto known = templates_.find(file); known != templates_.end()) return &known->second;
  const std::optional<TiledElement> root = file != nullptr ? Parse(*file) : std::nullopt;
  const std::optional<TiledElement> model = root ? root->Child("object") : std::nullopt;
  if (!model) {
    object.Fail(Invalid("the template {} has no object", Quote(path)));
    return nullptr;
  }
  if (model->value().children.size() > kMaxTemplateMembers) {
    model->Fail(OverLimit("the object has more than {}", Count(kMaxTemplateMembers, "attribute")));
    return nullptr;
  }
  ObjectTemplate read{*model, TraitsOf(*model), std::nullopt,
                      SizeWithoutProperties(model->value())};
  // A template counts its tile from a tileset of its own, and not from those of the map.
  if (const std::optional<TiledElement> reference = root->Child("tileset")) {
    const Tileset* tileset =
        TilesetAt(*reference, path.substr(0, path.size() - BaseName(path).size()));
    if (tileset == nullptr) return nullptr;
    const int64_t tile = WithoutFlips(model->Integer("gid")) - reference->Integer("firstgid", 1);
    read.tile = {tileset, tileset->TraitsOf(tile), tileset->Lacks(tile)};
  }
  return &templates_.emplace(file, read).first->second;
}

void TiledAssets::PassOverUnused() const {
  for (const TextFile& file : files_) {
    if (!paths_.contains(&file)) account_.PassOver(file.name() + ", which the map does not name");
  }
}

std::vector<std::string> FilesNamedByTiled(const TextFile& file, ReaderMemory& memory) {
  std::set<std::string> paths;
  if (const absl::StatusOr<JsonValue> root = ParseTiledFile(file, memory); root.ok())
    GatherNamedFiles(*root, paths);
  return {paths.begin(), paths.end()};
}

}  // namespace signpost
