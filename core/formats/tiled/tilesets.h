// What tiles, layers and objects mean for walking, and the other files in which a map keeps that.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "core/formats/tiled/tiled_document.h"
#include "core/map/account.h"

namespace signpost {

// What the custom properties of something say. What is unset is left to what holds it.
struct TileTraits {
  TileTraits Or(const TileTraits& other) const {
    return {is_wall ? is_wall : other.is_wall, cost ? cost : other.cost,
            doubt.empty() ? other.doubt : doubt};
  }

  std::optional<bool> is_wall;
  std::optional<double> cost;
  std::string_view doubt{};  // A class, a name or a property that may mean a wall.
};

// Whether a name has a part such as "wall" or "collision".
bool SuggestsWalls(std::string_view name);

struct Tileset {
  TileTraits TraitsOf(int64_t tile) const {
    const auto own = tiles.find(tile);
    return own == tiles.end() ? of_all : own->second.Or(of_all);
  }

  // A collection of pictures lists its tiles, and may have gaps between their ids.
  bool Lacks(int64_t tile) const {
    return tile_count > 0 && tile >= tile_count && !tiles.contains(tile);
  }

  TileTraits of_all;
  std::map<int64_t, TileTraits> tiles;
  std::string object_alignment;
  int64_t tile_count = 0;  // 0 if the file does not say.
};

// The tileset and the traits of a tile.
struct TileKind {
  const Tileset* tileset = nullptr;  // Null if the map has none for the tile.
  TileTraits traits;
  bool is_missing = false;  // The map has tilesets, but this tile is in none.
};

struct ObjectTemplate {
  TiledElement object;
  TileTraits traits;
  std::optional<TileKind> tile;
  int64_t size = 0;  // The values and characters that each use of it may read again.
};

// The tilesets and templates of one map. A file that the map names is looked for among those that
// came with it, and never on a disk. Errors go to the map's status, as those of TiledElement do.
class TiledAssets {
 public:
  // All arguments must outlive this object.
  TiledAssets(std::span<const TextFile> files, absl::Status& status, ReaderMemory& memory,
              Account& account);

  void ReadTilesets(const TiledElement& map);
  TileKind KindOf(uint32_t gid) const;
  // Null if the object has no template, or on an error.
  const ObjectTemplate* TemplateOf(const TiledElement& object);
  // Reads the properties and the class of a tile, a layer or an object.
  TileTraits TraitsOf(const TiledElement& owner);

  // Whether any property or collision shape so far has spoken of walls.
  bool speaks_of_walls() const { return speaks_of_walls_; }
  // Notes in the account the files that nothing has named.
  void PassOverUnused() const;

 private:
  TileTraits ReadProperties(const std::vector<TiledElement>& properties);
  // `path` is as `from` gives it, and `folder` is where that lies, seen from the map.
  const TextFile* FindFile(const TiledElement& from, std::string_view folder, std::string_view path,
                           TiledFileKind kind);
  std::optional<TiledElement> Parse(const TextFile& file);
  const Tileset* TilesetAt(const TiledElement& reference, std::string_view folder);
  Tileset ReadTileset(const TiledElement& element);

  std::span<const TextFile> files_;
  absl::Status& status_;
  ReaderMemory& memory_;
  Account& account_;
  std::multimap<std::string, const TextFile*> by_name_;  // By FileKeyOf().
  std::map<const TextFile*, std::string> paths_;         // By which each file was named.
  std::map<const TextFile*, JsonValue> trees_;
  std::map<const JsonValue*, Tileset> tilesets_;
  std::map<const TextFile*, ObjectTemplate> templates_;
  std::map<int64_t, const Tileset*> by_first_gid_;
  bool speaks_of_walls_ = false;
};

// The paths of the tilesets and templates that a map or a template names, as it writes them.
std::vector<std::string> FilesNamedByTiled(const TextFile& file, ReaderMemory& memory);

}  // namespace signpost
