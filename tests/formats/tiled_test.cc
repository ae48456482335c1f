// Tiled's maps, in each of their encodings and orientations.
#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>

#include <random>

#include "core/formats/map_paths.h"
#include "tests/formats/map_outcome.h"
#include "tests/support/files.h"

namespace signpost::testing {
namespace {

// Tile 1 is floor, 2 is a wall, 3 costs 3, and 4 has a collision shape.
constexpr const char* kTsxTiles = R"(
  <tile id="1"><properties><property name="collides" type="bool" value="true"/></properties></tile>
  <tile id="2"><properties><property name="cost" type="float" value="3"/></properties></tile>
  <tile id="3"><objectgroup><object x="0" y="0" width="8" height="8"/></objectgroup></tile>)";
constexpr const char* kTsj = R"({"tilewidth": 16, "grid": {}, "tiles": [
  {"id": 1, "properties": [{"name": "collides", "type": "bool", "value": true}]},
  {"id": 2, "properties": [{"name": "cost", "value": 3}]},
  {"id": 3, "objectgroup": {"objects": [{"width": 8, "height": 8}]}}]})";

MapFile Tmx(int width, int height, const std::string& layers,
            const std::string& attributes = R"(orientation="orthogonal")") {
  return {"m.tmx", fmt::format(R"(<map {} width="{}" height="{}" tilewidth="32" tileheight="16">)"
                               R"(<tileset firstgid="1">{}</tileset>{}</map>)",
                               attributes, width, height, kTsxTiles, layers)};
}

std::string CsvLayer(const std::string& tiles, const std::string& name = "Ground") {
  return fmt::format(R"(<layer name="{}"><data encoding="csv">{}</data></layer>)", name, tiles);
}

std::string PackedTiles(const std::vector<uint32_t>& gids, const std::string& compression) {
  std::string bytes(reinterpret_cast<const char*>(gids.data()), 4 * gids.size());
  if (compression.empty()) return absl::Base64Escape(bytes);
  std::string packed(bytes.size() + 100, '\0');
  if (compression == "zstd") {
    packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
    return absl::Base64Escape(packed);
  }
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, compression == "gzip" ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return absl::Base64Escape(packed);
}

std::string PackedLayer(const std::vector<uint32_t>& gids, const std::string& compression) {
  return fmt::format("<layer><data encoding='base64' compression='{}'>\n  {}\n </data></layer>",
                     compression, PackedTiles(gids, compression));
}

TEST(Tiled, EveryEncodingGivesTheSameMapAsADrawing) {
  std::mt19937 random(1);
  std::vector<uint32_t> gids;
  std::string drawing = "legend ~=3\nmap\n";
  std::string elements;
  for (int cell = 0; cell < 7 * 5; ++cell) {
    const uint32_t tile = random() % 5;
    gids.push_back(tile | (random() % 16) << 28);
    drawing.append(1, "..#~#"[tile]).append(cell % 7 == 6 ? "\n" : "");
    elements += gids.back() == 0 ? "<tile/>" : fmt::format("<tile gid='{}'/>", gids.back());
  }
  const std::string hash = HashOf(*GraphFrom(drawing));
  const std::string list = fmt::format("{}", fmt::join(gids, ",\n"));
  const auto tmx = [](const std::string& layer) { return MapOutcome({Tmx(7, 5, layer)}).Hash(); };
  const auto json = [](const std::string& data) {
    const std::string map =
        R"({"height": 5, "layers": [{"type": "group", "layers": [{"type": "tilelayer", )" + data +
        R"(}]}], "orientation": "isometric", "width": 7,
            "tilesets": [{"firstgid": 1, "source": "../sets/t.json"}]})";
    return MapOutcome({{"t.json", kTsj}, {"m.json", map}}).Hash();
  };
  EXPECT_EQ(tmx(CsvLayer(list)), hash);
  EXPECT_EQ(tmx("<group><layer><data>" + elements + "</data></layer></group>"), hash);
  EXPECT_EQ(json(R"("data": [)" + list + "]"), hash);
  for (const std::string compression : {"", "zlib", "gzip", "zstd"}) {
    EXPECT_EQ(tmx(PackedLayer(gids, compression)), hash) << compression;
    EXPECT_EQ(json(fmt::format(R"("encoding": "base64", "compression": "{}", "data": "{}")",
                               compression, PackedTiles(gids, compression))),
              hash);
  }
}

TEST(Tiled, AnInfiniteMapReachesAsFarAsItsTiles) {
  const MapOutcome read({Tmx(9, 9, R"(<layer><data encoding="csv">
      <chunk x="-2" y="-2" width="2" height="2">0,0,0,1</chunk>
      <chunk x="0" y="-2" width="2" height="2">0,0,3,2</chunk></data></layer>)",
                             R"(orientation="orthogonal" infinite="1")")});
  EXPECT_EQ(read.Hash(), HashOf(*GraphFrom("legend ~=3\nmap\n.~#")));
  EXPECT_THAT(read.account.assumed(), Contains(HasSubstr("Tiled's (-1, -1)")));
}

// The neighbours are found here from where Tiled draws the cells, and not from rows and columns.
TEST(Tiled, StaggeredCellsAreLinkedToThoseThatTheyTouch) {
  constexpr int kSide = 5;
  for (int kind = 0; kind < 8; ++kind) {
    const bool is_hexagon = (kind & 1) != 0, along_x = (kind & 2) != 0, even = (kind & 4) != 0;
    const auto middle = [&](int id) {  // In half tiles along the lines, and in lines across them.
      const int line = along_x ? id % kSide : id / kSide;
      return std::pair(2 * (along_x ? id / kSide : id % kSide) + (line + even) % 2, line);
    };
    const auto [along, line] = middle(12);
    const std::string point =
        fmt::format("<objectgroup><object name='hub' x='{}' y='{}'><point/></object></objectgroup>",
                    along_x ? line * (is_hexagon ? 20 : 16) + 16 : along * 16 + 16,
                    along_x ? along * 8 + 8 : line * (is_hexagon ? 12 : 8) + 8);
    const MapOutcome read(
        {Tmx(kSide, kSide, PackedLayer(std::vector<uint32_t>(25, 1), "") + point,
             fmt::format("orientation='{}' hexsidelength='8' staggeraxis='{}' staggerindex='{}'",
                         is_hexagon ? "hexagonal" : "staggered", along_x ? "x" : "y",
                         even ? "even" : "odd"))});
    for (int id = 0; id < kSide * kSide; ++id) {
      const int a = std::abs(middle(id).first - along), b = std::abs(middle(id).second - line);
      const double cost = read.Cost("hub", std::to_string(id));
      EXPECT_EQ(std::abs(cost - 1) < 1e-4, (a == 1 && b == 1) || (is_hexagon && a == 2 && b == 0));
      EXPECT_EQ(std::abs(cost - std::sqrt(2)) < 1e-4, !is_hexagon && a + b == 2 && a != b);
    }
  }
}

TEST(Tiled, AsksWhichTilesAreWalls) {
  const MapFile bare{"m.tmx", R"(<map orientation="orthogonal" width="3" height="1">)" +
                                  CsvLayer("1,2,0") + CsvLayer("5,0,0", "Trees") + "</map>"};
  EXPECT_THAT(MapOutcome({bare}).status(),
              IsInvalid("global ids of the tiles are 1 in 1 cell, 2 in 1 cell, 5"));
  EXPECT_EQ(MapOutcome({bare}, {{"wall-values", "0,2"}}).Hash(), HashOf(*GraphFrom(".##")));
  EXPECT_EQ(MapOutcome({bare}, {{"wall-layer", "Trees"}}).Hash(), HashOf(*GraphFrom("#..")));
  EXPECT_THAT(MapOutcome({bare}, {{"wall-layer", "Tree"}}).status(), IsInvalid("no layer"));
  EXPECT_THAT(MapOutcome({Tmx(2, 1, CsvLayer("1,2") + CsvLayer("1,0", "Collision"))}).status(),
              IsInvalid("--wall-layer \"Collision\""));
}

TEST(Tiled, ShapesBlockTheCellsThatTheyCoverOrPart) {
  const auto hash = [](const std::string& object, const std::string& orientation = "orthogonal") {
    return MapOutcome({Tmx(3, 2, "<objectgroup name='W'>" + object + "</objectgroup>",
                           "orientation='" + orientation + "'")},
                      {{"wall-layer", "W"}})
        .Hash();
  };
  const std::string middle_column = HashOf(*GraphFrom(".#.\n.#."));
  EXPECT_EQ(hash("<object x='30' y='0' width='36' height='32'/>"), middle_column);
  EXPECT_EQ(hash("<object x='34' y='0' width='2' height='32'/>"), middle_column);
  EXPECT_EQ(hash("<object x='60' y='0'><polyline points='0,0 0,32'/></object>"), middle_column);
  EXPECT_EQ(hash("<object x='64' y='0' width='32' height='30' rotation='90'/>"), middle_column);
  EXPECT_EQ(hash("<object gid='1' x='32' y='32' width='32' height='32'/>"), middle_column);
  EXPECT_EQ(hash("<object x='16' y='0' width='16' height='32'/>", "isometric"), middle_column);
}

TEST(Tiled, AMapWithASyntaxErrorIsNotCalledATileset) {
  const auto map = ReadMap({{"m.json", "{\"tilewidth\": 8,\n\"width\": 2 \"layers\": []}"}});
  EXPECT_THAT(std::string(map.status().message()), ::testing::HasSubstr("m.json:2"));
}

TEST(Tiled, NamedPointsBecomePlaces) {
  const MapOutcome read({Tmx(4, 1, CsvLayer("1,3,1,2") + R"(<objectgroup offsetx="32">
      <object name="start" x="-9" y="3"><point/></object> <object name="exit" x="40" y="3"/>
      <object name="lost" x="70" y="3"><point/></object></objectgroup>)")});
  EXPECT_EQ(read.Cost("start", "exit"), 4);
  EXPECT_THAT(read.account.passed_over(), ElementsAre(HasSubstr("\"lost\", which is in a wall")));
}

TEST(Tiled, OnlyAUsersOwnFilesAreFollowed) {
  const TempFolder folder;
  std::filesystem::create_directory(folder / "sets");
  const std::string tsx =
      folder.Write("sets/t.tsx", fmt::format("<tileset>{}</tileset>", kTsxTiles));
  folder.Write("sets/rock.tx", R"(<template><tileset firstgid="1" source="t.tsx"/>
                                  <object gid="2" width="1" height="1"/></template>)");
  const auto level = [](const std::string& tileset) {
    return fmt::format(R"(<map orientation="orthogonal" width="3" height="1">
        <tileset firstgid="5" source="{}"/>{}
        <objectgroup><object template="sets/rock.tx" x="2" y="1"/></objectgroup></map>)",
                       tileset, CsvLayer("6,5,5"));
  };
  EXPECT_EQ(HashOf(*Must(ReadMapAt({folder.Write("m.tmx", level("sets/t.tsx"))}))),
            HashOf(*GraphFrom("#.#")));
  EXPECT_THAT(MapOutcome({MapFile{"m.tmx", level(tsx)}}).status(), IsInvalid("give that file too"));
  folder.Write("notes.txt", "private");
  EXPECT_EQ(Must(LoadWithNamedFiles({folder.Write("m.tmx", level("notes.txt"))})).size(), 3);
}

TEST(Tiled, DataIsNeverUnpackedPastItsLayerOrTheBudget) {
  for (const std::string compression : {"zlib", "gzip", "zstd"}) {
    const std::string layer = PackedLayer(std::vector<uint32_t>(1'000'000, 1), compression);
    EXPECT_THAT(MapOutcome({Tmx(2, 2, layer)}).status(), IsInvalid("exactly 4 tiles"));
    EXPECT_THAT(MapOutcome({Tmx(1'000, 1'000, layer)}, {}, 4 << 20).status(),
                IsError(Code::kResourceExhausted, "m.tmx"));
  }
  EXPECT_THAT(MapOutcome({Tmx(2, 2, CsvLayer("1,1,1"))}).status(), IsInvalid("has 3 tiles"));
}

MapFile RowOfTiles(const std::string& tiles, const std::string& layers) {
  return {"m.tmx", R"(<map orientation="orthogonal" width="3" height="1"><tileset tilecount="6">)" +
                       tiles + "</tileset>" + layers + "</map>"};
}

TEST(Tiled, TheQuestionListsTheCommonestTileFirst) {
  EXPECT_THAT(MapOutcome({RowOfTiles("", CsvLayer("1,4,4"))}).status(),
              IsInvalid("4 in 2 cells, 1 in 1 cell"));
}

TEST(Tiled, OtherMarksAreWallsOrAQuestion) {
  const auto read = [](const std::string& layers, const MapOutcome::FlagList& flags = {}) {
    return MapOutcome({RowOfTiles(R"(<tile id="1" type="Wall"/><tile id="2" class="WallTorch"/>
        <tile id="3"><properties><property name="ge_collide" value="true"/></properties></tile>
        <tile id="4"><properties><property name="collide_up" value="true"/></properties></tile>)",
                                  layers)},
                      flags);
  };
  const std::string parted = HashOf(*GraphFrom(".#."));
  EXPECT_EQ(read(CsvLayer("2,1,4")).Hash(), HashOf(*GraphFrom("#.#")));
  EXPECT_EQ(
      read("<objectgroup><object class='wall' x='1' width='1' height='1'/></objectgroup>").Hash(),
      parted);
  EXPECT_EQ(read(R"(<objectgroup><object name="rock" x="1.5" y="0.5"><point/><properties>
      <property name="collides" value="true"/></properties></object></objectgroup>)")
                .Hash(),
            parted);
  EXPECT_THAT(read(CsvLayer("1,3,1")).status(), IsInvalid("id 3 has the mark \"WallTorch\""));
  EXPECT_THAT(read(CsvLayer("1,5,1")).status(), IsInvalid("\"collide_up\""));
  EXPECT_EQ(read(CsvLayer("3,2,5"), {{"wall-values", "none"}}).Hash(), parted);
  EXPECT_THAT(read(CsvLayer("1,7,1")).status(), IsInvalid("no tileset has the tile"));
  EXPECT_EQ(read(CsvLayer("1,7,1"), {{"wall-values", "7"}}).Hash(), parted);
}

TEST(Tiled, EachUseOfATemplateIsChargedForItsText) {
  std::string objects;
  for (int i = 0; i < 200; ++i) objects += "<object template='p.tx'/>";
  const MapFile padded{"p.tx", "<template><object name='" + std::string(1'000'000, ' ') +
                                   "'><polygon points='0,0 1,1'/></object></template>"};
  EXPECT_THAT(
      MapOutcome({Tmx(1, 1, "<objectgroup>" + objects + "</objectgroup>"), padded}).status(),
      IsError(Code::kResourceExhausted, "docs/tiled.md"));
}

}  // namespace
}  // namespace signpost::testing
