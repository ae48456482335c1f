// Navigation meshes and levels as tools export them: OBJ, glTF and JSON.
#include <absl/strings/escaping.h>

#include <nlohmann/json.hpp>

#include "core/formats/json_writer.h"
#include "core/map/encoding.h"
#include "core/surface/ground.h"
#include "tests/support/arena.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/surfaces.h"

namespace signpost::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using Json = nlohmann::json;

// A face with vertices of its own, at height `z`. It takes one line more than it has points.
std::string Face(const std::vector<std::array<double, 2>>& points, double z = 0) {
  std::string text;
  std::string face = "f";
  for (size_t i = 0; i < points.size(); ++i) {
    text += fmt::format("v {} {} {}\n", points[i][0], points[i][1], z);
    face += fmt::format(" -{}", points.size() - i);
  }
  return text + face + "\n";
}

std::string Rectangle(double x0, double y0, double x1, double y1, double z = 0) {
  return Face({{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}, z);
}

absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadNavmesh(const std::string& obj,
                                                            Account* account = nullptr) {
  return ReadMap({{"m.obj", obj}}, RulesOf({{"navmesh", ""}, {"up-axis", "z"}}), nullptr, account);
}

// From one arm of an L, whose inner corner is (2, 2), to the other.
double AcrossTheL(const std::shared_ptr<const BuiltMap>& map) {
  return Arena(map).TripBetween({6, 1}, {1, 6}).cost;
}
constexpr double kRoundTheCorner = 8.246211251;  // Twice the root of 4 * 4 + 1.

TEST(Navmesh, IsMendedHoweverItsFacesAreCut) {
  const std::vector<std::pair<std::string, std::string>> meshes = {
      {"repeated vertices", Rectangle(0, 0, 2, 2) + Rectangle(2, 0, 8, 2) + Rectangle(0, 2, 2, 8)},
      {"a T-junction", Rectangle(0, 0, 8, 2) + Rectangle(0, 2, 2, 8)},
      {"a rounded vertex", Rectangle(0, 0, 8, 2) + Rectangle(0, 2.00001, 2, 8)},
      {"a small step", Rectangle(0, 0, 8, 2) + Rectangle(0, 2, 2, 8, 0.001)},
      {"not convex", Face({{0, 0}, {8, 0}, {8, 2}, {2, 2}, {2, 8}, {0, 8}})},
      {"flipped", Face({{0, 0}, {0, 2}, {8, 2}, {8, 0}}) + Rectangle(0, 2, 2, 8)},
      {"both sides",
       Face({{0, 0}, {0, 2}, {8, 2}, {8, 0}}) + Rectangle(0, 0, 8, 2) + Rectangle(0, 2, 2, 8)},
      {"no area", Rectangle(0, 0, 8, 2) + Face({{0, 2}, {2, 2}, {8, 2}}) + Rectangle(0, 2, 2, 8) +
                      Face({{1, 1}, {1, 1}, {1, 1}})},
      {"a repeated point",
       Face({{0, 0}, {8, 0}, {8, 0}, {8, 2}, {0, 2}, {0, 0}}) + Rectangle(0, 2, 2, 8)}};
  for (const auto& [fault, obj] : meshes) {
    SCOPED_TRACE(fault);
    const auto map = Must(ReadNavmesh(obj));
    EXPECT_NEAR(AcrossTheL(map), kRoundTheCorner, 1e-4);
    for (const auto& copy : {GraphFrom(WriteJsonMap(*map)), Must(ReadStoredMap(EncodeMap(*map)))})
      EXPECT_EQ(HashOf(*copy), HashOf(*map));
  }
}

TEST(Navmesh, HasOneHashInAnyOrderOfFaces) {
  EXPECT_EQ(
      HashOf(*Must(ReadNavmesh(Rectangle(0, 0, 8, 2) + Rectangle(0, 2, 2, 8)))),
      HashOf(*Must(ReadNavmesh(Face({{2, 8}, {2, 2}, {0, 2}, {0, 8}}) + Rectangle(0, 0, 8, 2)))));
}

TEST(Navmesh, KeepsGapsAndFloorsApart) {
  for (const std::string& other : {Rectangle(0, 2.1, 2, 8), Rectangle(0, 2, 2, 8, 3)}) {
    const Arena arena(Must(ReadNavmesh(Rectangle(0, 0, 8, 2) + other)));
    EXPECT_EQ(arena.TripBetween({6, 1}, {1, 6, 3}).outcome, Outcome::kUnreachable);
  }
}

TEST(Navmesh, KeepsLargeFloorsApart) {
  const Arena arena(Must(ReadNavmesh(Rectangle(0, 0, 90, 90) + Rectangle(0, 0, 90, 90, 3))));
  EXPECT_EQ(arena.TripBetween({6, 1}, {1, 6, 3}).outcome, Outcome::kUnreachable);
}

TEST(Navmesh, TellsWhatItMendedAndNamesTheLineOfWhatItCannot) {
  Account account;
  Must(ReadNavmesh(Rectangle(0, 0, 8, 2) + Face({{0, 2}, {2, 2}, {8, 2}}) + Rectangle(0, 2, 2, 8),
                   &account));
  EXPECT_THAT(account.passed_over(), Contains(HasSubstr("m.obj:9")));
  EXPECT_THAT(account.assumed(), Contains(HasSubstr("T-junction")));

  const std::string first = Rectangle(0, 0, 8, 2);
  EXPECT_THAT(ReadNavmesh(first + Rectangle(1, 1, 3, 8)).status(),
              IsInvalid("m.obj:10: the face overlaps that of m.obj:5"));
  EXPECT_THAT(ReadNavmesh(first + Face({{0, 3}, {4, 7}, {4, 3}, {0, 6}})).status(),
              IsInvalid("m.obj:10: the face crosses itself"));
  EXPECT_THAT(ReadNavmesh(first + "f 1 2 9\n").status(), IsInvalid("m.obj:6"));
  EXPECT_THAT(ReadNavmesh("v 0 0 0\nv 4 0 0\nv 4 0 4\nf 1 2 3\n").status(),
              IsInvalid("check the up axis"));
}

TEST(Obj, IsAskedWhichWayIsUp) {
  const std::string y_up = "v 0 0 0\nv 9 0 0\nv 9 1 9\nv 0 1 9\nf 1 2 3 4\n";
  for (const ReadRules& rules : {ReadRules(), RulesOf({{"navmesh", ""}})}) {
    EXPECT_THAT(ReadMap({{"m.obj", y_up}}, rules).status(), IsInvalid("likely --up-axis y"));
    EXPECT_THAT(ReadMap({{"m.obj", Rectangle(0, 0, 9, 9)}}, rules).status(),
                IsInvalid("likely --up-axis z"));
  }
}

TEST(JsonPolygons, MakeASurfaceWithPlacesOnIt) {
  const std::string polygons =
      R"("polygons": [{"points": [[0, 0], [8, 0], [8, 2], [2, 2], [2, 8], [0, 8]]}])";
  const Arena arena(
      GraphFrom("{" + polygons + R"(, "nodes": [{"name": "a", "position": [6, 1]}]})"));
  EXPECT_NEAR(FindTrip(arena.terrain(), arena.Named("a"), arena.At({1, 6}), true).cost,
              kRoundTheCorner, 1e-6);
  const auto read = [](const std::string& json) { return ReadMap({{"m.json", json}}).status(); };
  EXPECT_THAT(read("{" + polygons + R"(, "surface": {"exact": true}})"), IsInvalid("not convex"));
  EXPECT_THAT(read("{" + polygons + R"(, "nodes": [{"name": "a", "position": [60, 1]}]})"),
              IsInvalid("from the ground"));
  EXPECT_THAT(read(R"({"polygons": [{"points": [[0, 0], [8, 0]]}]})"), IsInvalid("3 points"));
}

// One unit square, which two nodes stretch to the arms of the L. glTF has y up, so the L's y is z.
class Gltf : public ::testing::Test {
 protected:
  Gltf() {
    const std::array<float, 12> points = {0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1};
    const std::array<uint16_t, 6> indexes = {0, 2, 1, 0, 3, 2};
    buffer_.append(reinterpret_cast<const char*>(points.data()), sizeof(points));
    buffer_.append(reinterpret_cast<const char*>(indexes.data()), sizeof(indexes));
  }

  std::string Binary() const {
    std::string json = json_.dump();
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto word = [](size_t size) {
      const auto value = static_cast<uint32_t>(size);
      return std::string(reinterpret_cast<const char*>(&value), sizeof(value));
    };
    return "glTF" + word(2) + word(28 + json.size() + buffer_.size()) + word(json.size()) + "JSON" +
           json + word(buffer_.size()) + std::string("BIN\0", 4) + buffer_;
  }
  static absl::StatusOr<std::shared_ptr<const BuiltMap>> Read(std::vector<MapFile> files) {
    return ReadMap(std::move(files), RulesOf({{"navmesh", ""}}));
  }

  std::string buffer_;
  // The second arm is a child, turned a quarter about y and moved by its parent's matrix.
  Json json_ = Json::parse(R"({
    "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0, "scale": [8, 1, 2]},
              {"children": [2], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]},
              {"mesh": 0, "scale": [6, 1, 2], "rotation": [0, 0.70710678, 0, 0.70710678],
               "translation": [0, 0, 3]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                  {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}],
    "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
    "buffers": [{"byteLength": 60}]})");
};

TEST_F(Gltf, IsTheSameMapInEachOfItsThreeForms) {
  const auto map = Must(Read({{"m.glb", Binary()}}));
  EXPECT_NEAR(Arena(map).TripBetween({6, 0, 1}, {1, 0, 6}).cost, kRoundTheCorner, 1e-4);
  json_["buffers"][0]["uri"] =
      "data:application/octet-stream;base64," + absl::Base64Escape(buffer_);
  EXPECT_EQ(HashOf(*Must(Read({{"m.gltf", json_.dump()}}))), HashOf(*map));
  json_["buffers"][0]["uri"] = "my%20level.bin";
  EXPECT_EQ(HashOf(*Must(Read({{"my level.bin", buffer_}, {"m.gltf", json_.dump()}}))),
            HashOf(*map));
}

TEST_F(Gltf, IsBakedByDefault) {
  const Arena arena(Must(ReadMap({{"m.glb", Binary()}}, RulesOf({{"agent-radius", "0.3"}}))));
  const double cost = arena.TripBetween({6, 0, 1}, {1, 0, 6}).cost;
  EXPECT_GT(cost, kRoundTheCorner + 0.2);
  EXPECT_LT(cost, 10);
}

TEST_F(Gltf, ReadsNoFileButThoseUploaded) {
  const TempFolder folder;
  json_["buffers"][0]["uri"] = folder.Write("level.bin", buffer_).string();
  EXPECT_THAT(Read({{"m.gltf", json_.dump()}}).status(), IsInvalid("give that file too"));
}

TEST_F(Gltf, NamesWhatIsWrong) {
  const Json whole = json_;
  const std::vector<std::tuple<std::string, Json, std::string>> faults = {
      {"/accessors/0/count", 5, "accessors[0] reaches past the end"},
      {"/accessors/0/count", 3, "the index 3 is not one of its 3 vertices"},
      {"/accessors/0/type", "VEC2", "accessors[0] has the wrong type"},
      {"/buffers/0/byteLength", 0, "buffers[0] is empty"},
      {"/buffers/1/byteLength", 60, "buffers[1] has no uri"},
      {"/nodes/0/mesh", 7, "there is no meshes[7]"},
      {"/nodes/2/children", {1}, "nodes[1] is in the scene twice"},
      {"/extensionsRequired", {"KHR_draco_mesh_compression"}, "export it without that"}};
  for (const auto& [place, value, message] : faults) {
    json_ = whole;
    json_[Json::json_pointer(place)] = value;
    EXPECT_THAT(Read({{"m.glb", Binary()}}).status(), IsInvalid(message));
  }
  EXPECT_THAT(Read({{"m.glb", Binary().substr(0, 300)}}).status(), IsInvalid("cut short"));
}

}  // namespace
}  // namespace signpost::testing
