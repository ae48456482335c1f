// The public navigation meshes and levels, and Detour as a second opinion on them.
#pragma once

#include <recastnavigation/DetourNavMeshQuery.h>

#include <initializer_list>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "core/formats/map_files.h"
#include "core/map/geometry.h"

namespace signpost::testing {

// Rules by the names of their flags.
using RuleTexts = std::initializer_list<std::pair<std::string_view, std::string_view>>;
ReadRules RulesOf(RuleTexts texts);

struct PublishedRoute {
  Position start;
  Position goal;
  double length;
};
std::shared_ptr<const BuiltMap> ReadPublicSurface(const std::string& name);
std::vector<PublishedRoute> PublishedRoutes(const std::string& name);

// Uniformly by area, on one island or else anywhere.
std::vector<Position> RandomGround(const Graph& graph, size_t count, std::mt19937& random,
                                   std::optional<uint32_t> island = std::nullopt);

// A level's own triangles, with y up.
class LevelFloor {
 public:
  explicit LevelFloor(const std::filesystem::path& obj);

  // How far above or below the position the nearest face is that is not steep; or infinity.
  double GapAt(const Position& position) const;

 private:
  std::map<std::pair<int, int>, std::vector<Triangle>> by_square_;
};

// Detour's navigation mesh of a surface's polygons. It takes polygons of up to six corners, and no
// more than 32,767 of them, so larger ones are cut and flat neighbours merged.
class DetourMesh {
 public:
  // A position, and Detour's polygon for it.
  struct End {
    std::array<float, 3> point;
    uint32_t polygon;
  };

  explicit DetourMesh(const BuiltMap& map);
  ~DetourMesh();

  const std::vector<SurfacePolygon>& polygons() const { return polygons_; }
  // Detour has y up, and its zero is here.
  const Position& origin() const { return origin_; }
  dtNavMesh& mesh() const { return *mesh_; }
  End Locate(const Position& position) const;
  // The length in plan of what findPath and findStraightPath give; infinite if it stops short.
  double Length(const End& start, const End& goal);

 private:
  UpAxis up_;
  Position origin_;
  std::vector<SurfacePolygon> polygons_;
  std::unique_ptr<dtNavMesh> mesh_;
  std::unique_ptr<dtNavMeshQuery> query_;
  std::vector<uint32_t> corridor_;
  std::vector<float> line_;
};

}  // namespace signpost::testing
