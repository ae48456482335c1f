// libFuzzer targets for each reader, for uploads and for the stored formats. SIGNPOST_FUZZ_CORPUS
// is a folder whose name chooses the target; without it, the program lists them. See "./dev fuzz".
#include <absl/strings/escaping.h>
#include <zip.h>

#include <cstdlib>
#include <map>

#include "core/base/text.h"
#include "core/formats/json_writer.h"
#include "core/formats/lists/route_table.h"
#include "core/formats/lists/stock_list.h"
#include "core/formats/map_files.h"
#include "core/graph/edits.h"
#include "core/index/compiler.h"
#include "core/map/encoding.h"
#include "core/query/routes.h"
#include "server/http/multipart.h"
#include "tests/support/files.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

struct FuzzTarget {
  std::string seed;
  std::function<void(const std::string& input)> run;
};

constexpr const char* kNodes = "id,name,x,y,z,tags\n1,a,0,0,1,t u\n2,\"b;\",3.5,4,1,\n";
constexpr const char* kEdges = "Title\r\n\r\nfrom;to;cost;oneway\r\n1;2;1,5;yes\r\n2;1;3;no\r\n";
constexpr const char* kArcs = "c roads\np sp 2 1\na 1 2 7\n";
constexpr const char* kImage = "P5\n# c\n3 2 255\n\xFE\xCD\x01\xFE\xFE\xFE";
constexpr const char* kOccupancy =
    "image: m.pgm\nmode: trinary\nresolution: 0.5\norigin: [1, 2, 0.3]\nnegate: "
    "0\noccupied_thresh: 0.65\nfree_thresh: 0.2\n";
constexpr const char* kJson =
    R"({"grid": {"rows": ["..~#.", "....."], "rules": {"neighbors": 4, "terrain_costs": {"~": 3}}},
  "nodes": [{"id": 0, "name": "a", "aliases": ["c"], "tags": ["t"], "move_mod": 0.5}, {"id": 99, "position": [1, 2, 3], "width": 2}],
  "edges": [{"source": "a", "target": 99, "cost": 1, "one_way": true, "name": "e"}], "profiles": [{"name": "p", "avoid_tags": ["t"], "tag_factors": {"u": 2}, "width": 2}]})";

constexpr const char* kLevel =
    "v 0 0 0\nv 8 0 0\nv 8 2 0\nv 2 2 0\nv 2 8 1\nv 0 8 1\nv 3 2 0\nv 6 2 0\nv 5 6 2\n"
    "f 1 2 3 4 5 6\nf 9 8 7\n";
constexpr const char* kPolygons =
    R"({"surface": {"agent_radius": 0.5, "max_climb": 1}, "polygons": [{"points": [[0, 0], [8, 0], [8, 2], [2, 2], [2, 8], [0, 8]]},
  {"points": [[3, 2], [6, 2], [5, 6, 2]], "relief": [[3, 2], [6, 2], [5, 6, 2]]}], "nodes": [{"id": 1, "position": [1, 1]}, {"id": 2, "position": [5, 3, 1]}], "edges": [{"source": 1, "target": 2}]})";
constexpr const char* kGltf =
    R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"children": [1], "rotation": [0, 0, 0, 1]}, {"mesh": 0, "scale": [8, 2, 1]}],
  "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "mode": 6}]}],
  "accessors": [{"bufferView": 0, "componentType": 5121, "count": 4, "type": "VEC3"}, {"bufferView": 0, "byteOffset": 12, "componentType": 5121, "count": 4, "type": "SCALAR"}],
  "bufferViews": [{"buffer": 0, "byteLength": 16}], "buffers": [{"byteLength": 16, "uri": "data:application/octet-stream;base64,AAAAAQAAAQEAAAEAAAECAw=="}]})";

constexpr const char* kTileset =
    R"(<tileset><tile id="1"><properties><property name="collides" value="true"/></properties></tile>
  <tile id="2"><properties><property name="cost" value="3"/></properties></tile><tile id="3"><objectgroup><object width="1"/></objectgroup></tile></tileset>)";
constexpr const char* kObjectTemplate =
    R"(<template><tileset firstgid="1" source="t.tsx"/><object gid="2" width="8" height="8"/></template>)";
constexpr const char* kTmx =
    R"(<map orientation="hexagonal" width="2" height="2" tilewidth="8" tileheight="8" hexsidelength="4" staggeraxis="x" staggerindex="even"><tileset firstgid="1" source="t.tsx"/>
  <group offsetx="1"><layer name="a"><data encoding="csv">1,2,3,0</data></layer></group><layer><data><tile/><tile gid="3"/><tile/><tile/></data></layer>
  <objectgroup><object name="p" x="3" y="9"><point/></object><object template="o.tx" x="8" y="8" rotation="9"/><object><polygon points="0,0 4,0 0,4"/></object></objectgroup></map>)";
constexpr const char* kTmj =
    R"({"orientation": "isometric", "infinite": true, "tilewidth": 8, "tileheight": 4, "tilesets": [{"firstgid": 1, "tileproperties": {"1": {"solid": true}}}],
  "layers": [{"type": "tilelayer", "chunks": [{"x": -2, "y": 0, "width": 2, "height": 2, "data": [1, 2, 1, 2147483649]}]}, {"type": "objectgroup", "properties": [{"name": "cost", "value": 2}],
  "objects": [{"name": "p", "x": -6, "y": 1, "point": true}, {"ellipse": true, "x": -8, "width": 8, "height": 8}, {"polyline": [{"x": 0, "y": 0}, {"x": -4, "y": 8}]}]}]})";
constexpr const char* kGraphMl =
    R"(<graphml><key id="c" for="graph" attr.name="crs"/><key id="x" for="node"/><key id="y" for="node"><default>1</default></key><key id="w" for="edge" attr.name="length"/>
  <graph edgedefault="directed"><data key="c">epsg:4326</data><node id="1"><data key="x">2</data></node><node id="b"><data key="x">3</data></node>
  <edge source="1" target="b" directed="false"><data key="w">7</data></edge></graph></graphml>)";

const TempFolder& Scratch() {
  static const TempFolder kFolder;
  return kFolder;
}

// Whatever is accepted must come back whole from the store and from an export.
void Read(std::vector<MapFile> files, const ReadRules& rules = {}) {
  Reservation memory(std::make_shared<MemoryBudget>(size_t{16} << 20, 0));
  const auto graph = ReadMap(std::move(files), rules, &memory);
  if (!graph.ok()) return;
  const std::string bytes = EncodeMap(**graph);
  for (const auto& copy : {Must(ReadStoredMap(bytes)), GraphFrom(WriteJsonMap(**graph))}) {
    if (EncodeMap(*copy) != bytes) throw std::runtime_error("the map changed");
  }
}

FuzzTarget File(const std::string& name, std::string seed, const std::vector<MapFile>& others = {},
                const ReadRules& rules = {}) {
  return {std::move(seed), [=](const std::string& input) {
            std::vector<MapFile> files = others;
            files.push_back({name, input});
            Read(std::move(files), rules);
          }};
}

// A zip's checksums would stop nearly every input, so the input is the sheet inside it.
std::string WorkbookOf(const std::string& sheet) {
  const std::map<std::string, std::string> parts = {
      {"_rels/.rels",
       R"(<Relationships><Relationship Id="r" Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>)"},
      {"xl/workbook.xml", R"(<workbook><sheets><sheet name="s" r:id="r"/></sheets></workbook>)"},
      {"xl/_rels/workbook.xml.rels",
       R"(<Relationships><Relationship Id="r" Type="x/worksheet" Target="s.xml"/>
         <Relationship Id="t" Type="x/sharedStrings" Target="sharedStrings.xml"/></Relationships>)"},
      {"xl/sharedStrings.xml", "<sst><si><t>from</t></si><si><t>to</t></si></sst>"},
      {"xl/s.xml", sheet}};
  zip_t* zip = zip_open((Scratch() / "zip").c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [name, text] : parts)
    zip_set_file_compression(
        zip,
        zip_file_add(zip, name.c_str(), zip_source_buffer(zip, text.data(), text.size(), 0), 0),
        ZIP_CM_STORE, 0);
  zip_close(zip);
  return ReadFile(Scratch() / "zip");
}

// Whatever is loaded must give the right route.
FuzzTarget Compiled(bool table) {
  const Index index = Must(Compile(GraphFrom("...\n.#.\n...\n"), {}));
  Must(table ? SaveTable(Must(AddTable(index, {})), Scratch() / "compiled", "key")
             : SaveIndex(index, Scratch() / "compiled", "key"));
  return {ReadFile(Scratch() / "compiled"), [=](const std::string& input) {
            const std::filesystem::path path = Scratch().Write("compiled", input);
            const std::optional<Index> loaded =
                table ? LoadTable(index, path, "key", {}) : LoadIndex(index.costs, path, "key", {});
            if (loaded && FindPath(*loaded, NodeIndex{0}, NodeIndex{7}).cost != 4)
              throw std::runtime_error("a wrong route");
          }};
}

FuzzTarget Stored(const std::string& json) {
  return {EncodeMap(*GraphFrom(json)), [](const std::string& input) {
            Reservation memory(std::make_shared<MemoryBudget>(size_t{16} << 20, 0));
            ReadStoredMap(input, &memory).IgnoreError();
            DecodeEdits(input).IgnoreError();
          }};
}

// The input is the compressed data itself, since changes to its base64 would seldom reach that.
FuzzTarget PackedTiles(const std::string& compression, const char* seed_in_hex) {
  return {
      absl::HexStringToBytes(seed_in_hex), [=](const std::string& input) {
        const std::string map = fmt::format(
            R"(<map orientation="staggered" width="2" height="2"><tileset firstgid="1" source="t.tsx"/>)"
            R"(<layer><data encoding="base64" compression="{}">{}</data></layer></map>)",
            compression, absl::Base64Escape(input));
        Read({{"m.tmx", map}, {"t.tsx", kTileset}});
      }};
}

// The input is a Content-Type on a line of its own, and then the body.
FuzzTarget Form() {
  return {
      "multipart/form-data; boundary=\"b\"\n--b\r\nContent-Disposition: form-data; name=f; "
      "filename=\"a\\\"%22.csv\"\r\n\r\nx\r\n--b\r\nContent-Transfer-Encoding: binary\r\n"
      "Content-Disposition: form-data; filename*=utf-8''caf%C3%A9\r\n\r\ny\r\n--b--\r\n",
      [](const std::string& input) {
        const std::string type = input.substr(0, input.find('\n'));
        const std::string boundary = FormBoundaryOf(type).value_or("");
        if (boundary.empty()) return;
        ForEachFormFile(input.substr(type.size()), boundary, [&](const MapFile& file) {
          if (!IsUtf8(file.name) || file.bytes.find("\r\n--" + boundary) != std::string::npos)
            throw std::runtime_error("a part was misread");
          return absl::OkStatus();
        }).IgnoreError();
      }};
}

std::string BinaryGltf() {
  std::string json = kGltf;
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto size = static_cast<uint32_t>(json.size());
  const std::array<uint32_t, 3> sizes = {2, size + 32, size};
  return "glTF" + std::string(reinterpret_cast<const char*>(sizes.data()), sizeof(sizes)) + "JSON" +
         json + std::string("\4\0\0\0BIN\0data", 12);
}

std::map<std::string, FuzzTarget> FuzzTargets() {
  const std::string layout =
      "code: A-01\nblocks:\n  - {name: main, aisles: A-B, bays: 3, bay_pitch: 1, aisle_pitch: 3}\n";
  const std::string hall = R"(code: A-01
blocks:
  - {name: main, aisles: A-C, bays: 4, bay_pitch: 1, aisle_pitch: 3, one_way: alternate,
     aisle_lengths: from-bins, special_aisles: [{aisles: A, bays: 1-2, short_ends: open}]}
walls: [{between: [[-3, -3], [4, -3], [4, -5]], thickness: 0.3}]
pillars: [{at: [1.5, 3], size: [0.4, 0.5], count: [2, 1], pitch: 3}]
obstacles: [{name: office, from: [9, 0], to: [12, 3]}]
docks: [{codes: D-1..D-2, at: [0, -8], step: [3, 0]}]
staging_lanes: [{code: L-1, at: [0, -6], join: A front}]
)";
  const std::string sheet =
      R"(<worksheet><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row><row r="2" hidden="0"><c r="A2" s="0"><v>1.0</v></c>)"
      R"(<c t="inlineStr"><is><t>b</t></is></c></row></sheetData><mergeCells><mergeCell ref="C1:D2"/></mergeCells></worksheet>)";
  ReadRules net;
  net.grid.coarsen = 2;
  net.net.waypoint_width = 1;
  ReadRules level;
  level.net.up_axis = UpAxis::kZ;
  level.net.agent_radius = 0.4;
  ReadRules navmesh = level;
  navmesh.net.navmesh = true;
  ReadRules costs;
  costs.tiles = {TileRules::Numbers::kCosts, std::vector<int64_t>{0}};
  const std::string png = absl::HexStringToBytes(
      "89504e470d0a1a0a0000000d49484452000000020000000108040000005e2bb7010000"
      "000d49444154789c63f8f7ff1f030008f602fc3066dfde0000000049454e44ae426082");
  return {
      {"tmx", File("m.tmx", kTmx, {{"t.tsx", kTileset}, {"o.tx", kObjectTemplate}})},
      {"tmj", File("m.tmj", kTmj)},
      {"tileset", File("t.tsx", kTileset, {{"m.tmx", kTmx}, {"o.tx", kObjectTemplate}})},
      {"tiled-template", File("o.tx", kObjectTemplate, {{"m.tmx", kTmx}, {"t.tsx", kTileset}})},
      {"tiles-zlib", PackedTiles("zlib", "789c6364606060046226280d0000400006")},
      {"tiles-zstd", PackedTiles("zstd", "28b52ffd005881000001000000010000000200000001000000")},
      {"graphml", File("m.graphml", kGraphMl)},
      {"matrix", File("m.csv", ",a,b,c\na,0,4,inf\nb,4,0,3\nc,,2.5,0\n")},
      {"numbers", File("m.csv", "1;0;2,5\n1;inf;1\n", {}, costs)},
      {"number-lists", File("m.json", "[[1, 0, 2.5], [1, null, 1]]", {}, costs)},
      {"png", File("m.pgm", png, {{"m.yaml", kOccupancy}})},
      {"mask", File("keepout.yaml",
                    "image: k.pgm\nresolution: 0.4\norigin: [1, 2, 0]\noccupied_thresh: "
                    "0.6\nfree_thresh: 0.2\n",
                    {{"m.yaml", kOccupancy}, {"m.pgm", kImage}, {"k.pgm", kImage}})},
      {"json", File("m.json", kJson)},
      {"links",
       File(
           "m.json",
           R"({"up_axis": "y", "nodes": [{"id": 1, "position": [0, 0, 0]}, {"id": 2, "position": [2, 0, 0]}], "link": {"radius": 9, "tile_size": 1, "eye_height": 1, "grid": {"rows": ["..."]}}})")},
      {"grid", File("m.map",
                    "type octile\nheight 2\nwidth 3\nlegend ~=3 space=1\ncorner-cutting "
                    "one-side\nmap\n.~@\n...\n")},
      {"waypoints", File("m.txt", "......\n..##..\n..##..\n......\n......\n", {}, net)},
      {"dimacs", File("m.gr", kArcs)},
      {"coordinates", File("m.co", "p aux sp co 2\nv 1 0 0\nv 2 5 5\n", {{"m.gr", kArcs}})},
      {"nodes", File("n.csv", kNodes, {{"e.csv", kEdges}})},
      {"edges", File("e.csv", kEdges)},
      {"sheet", {sheet, [](const std::string& input) { Read({{"m.xlsx", WorkbookOf(input)}}); }}},
      {"workbook", File("m.xlsx", WorkbookOf(sheet))},
      {"layout",
       File("m.yaml", ReadFile(SIGNPOST_SOURCE_DIR "/client_examples/warehouse/layout.yaml"))},
      {"hall", File("m.yaml", hall, {{"b.csv", "Bin\nA-01\nB-02\nB-04\nC-01\nC-03\nD-1\n"}})},
      {"bins", File("b.csv", "Bin,Aisle,Bay\nA-01,A,1\nB-03,B,3\n", {{"m.yaml", layout}})},
      {"lif",
       File(
           "m.lif",
           R"({"layouts": [{"layoutId": "l", "nodes": [{"nodeId": "a", "nodePosition": {"x": 0, "y": 0}, "vehicleTypeNodeProperties": [{"vehicleTypeId": "v"}]},
         {"nodeId": "b", "nodePosition": {"x": 2, "y": 0}}], "edges": [{"edgeId": "e", "startNodeId": "a", "endNodeId": "b", "vehicleTypeEdgeProperties": [{"vehicleTypeId": "v",
         "loadRestriction": {"loaded": true, "unloaded": false}, "trajectory": {"degree": 1, "knotVector": [0, 0, 1, 1], "controlPoints": [{"x": 0, "y": 0, "weight": 1}, {"x": 2, "y": 0}]}}]}],
         "stations": [{"stationId": "s", "interactionNodeIds": ["a"]}]}]})")},
      {"waypoint-table", File("wp.csv", "2\n0 0 0,1,stand,0 0 0,\n5 0 0,0,crouch,,\n")},
      {"geojson",
       File(
           "m.geojson",
           R"({"features": [{"properties": {"id": 1}, "geometry": {"type": "Point", "coordinates": [0, 1]}},
         {"properties": {"id": 2, "startid": 1, "endid": 1, "cost": 2}, "geometry": {"type": "LineString"}}]})")},
      {"occupancy", File("m.yaml", kOccupancy, {{"m.pgm", kImage}})},
      {"pgm", File("m.pgm", kImage, {{"m.yaml", kOccupancy}})},
      {"obj", File("m.obj", "v 1 -5 0\nv 1 5 0\nv 1 5 3\nv 1 -5 3\nvn 0 0 1\nf 1/1 2//1 3 -1\n",
                   {{"n.csv", kNodes}})},
      {"navmesh", File("m.obj", kLevel, {}, navmesh)},
      {"level", File("m.obj", kLevel, {}, level)},
      {"gltf", File("m.gltf", kGltf, {}, navmesh)},
      {"glb", File("m.glb", BinaryGltf(), {}, navmesh)},
      {"polygons", File("m.json", kPolygons)},
      {"grid-surface", File("m.txt", "......\n..##..\n..#...\n....#.\n", {}, level)},
      {"stored-surface", Stored(kPolygons)},
      {"picks",
       {"Bin,Item,Quantity,Group\nA-01,x,2,1\n",
        [](const std::string& input) {
          Reservation memory;
          Account account;
          ReadPickList({"p.csv", input}, {}, memory, account).IgnoreError();
        }}},
      {"orders-and-stock",
       {"Order,SKU,Qty,Weight\n1,x,2,1\n\fBin,SKU,On hand,Status\nA-01,x,5,free\n",
        [](const std::string& input) {
          Reservation memory;
          Account account;
          const size_t split = std::min(input.find('\f'), input.size());
          absl::StatusOr<OrderList> orders =
              ReadOrderList({"o.csv", input.substr(0, split)}, {}, {false, true}, memory, account);
          if (!orders.ok() || split == input.size()) return;
          ReadStockList({"s.csv", input.substr(split + 1)}, {}, *orders, memory, account)
              .IgnoreError();
          const std::vector<RouteRow> rows = {{0, "B-01", 1, 1, "1", 1}};
          ToCsv(RouteTable(orders->rows, rows));
        }}},
      {"form", Form()},
      {"source", Stored(kJson)},
      {"index", Compiled(/*table=*/false)},
      {"table", Compiled(/*table=*/true)},
  };
}

const FuzzTarget& ChosenTarget() {
  static const FuzzTarget kChosen = [] {
    const std::map<std::string, FuzzTarget> targets = FuzzTargets();
    const char* corpus = std::getenv("SIGNPOST_FUZZ_CORPUS");
    if (corpus == nullptr) {
      for (const auto& [name, target] : targets) fmt::print("{}\n", name);
      std::exit(0);
    }
    const FuzzTarget& target = targets.at(std::filesystem::path(corpus).filename());
    std::filesystem::create_directories(corpus);
    WriteFile(std::filesystem::path(corpus) / "seed", target.seed);
    return target;
  }();
  return kChosen;
}

}  // namespace
}  // namespace signpost::testing

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  signpost::testing::ChosenTarget();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  signpost::testing::ChosenTarget().run({reinterpret_cast<const char*>(data), size});
  return 0;
}
