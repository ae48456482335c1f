#include "tests/support/surfaces.h"

#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>

#include <fstream>
#include <sstream>

#include "core/surface/ground.h"
#include "tests/support/files.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

constexpr size_t kMaxDetourPolygons = 32'767;
constexpr int kMaxDetourPath = 8'192;

using Ring = std::vector<uint16_t>;

// Faces over numbered vertices, in Detour's frame: y is up, and they run clockwise in x and z.
struct DetourFaces {
  double Turn(uint16_t a, uint16_t b, uint16_t c) const {
    return Cross(vertices[b] - vertices[a], vertices[c] - vertices[a]).y;
  }
  double AreaOf(const Ring& ring) const {
    double area = 0;
    for (size_t i = 2; i < ring.size(); ++i) area += Turn(ring[0], ring[i - 1], ring[i]);
    return area;
  }

  // Cuts off the largest piece that Detour can take, and that leaves some area, again and again.
  void Add(Ring ring) {
    while (ring.size() > DT_VERTS_PER_POLYGON) {
      std::tuple<double, Ring, Ring> best;
      for (size_t first = 0; first < ring.size(); ++first) {
        std::ranges::rotate(ring, ring.begin() + 1);
        for (ptrdiff_t count = 3; count <= DT_VERTS_PER_POLYGON; ++count) {
          const Ring piece(ring.begin(), ring.begin() + count);
          Ring rest(ring.begin() + count - 1, ring.end());
          rest.push_back(ring[0]);
          const double score = std::min(AreaOf(piece), AreaOf(rest));
          if (score > 1e-9)
            best = std::max(best, {static_cast<double>(count) * 1e9 + score, piece, rest});
        }
      }
      rings.push_back(std::get<1>(best));
      ring = std::get<2>(best);
    }
    rings.push_back(std::move(ring));
  }

  std::map<std::pair<uint16_t, uint16_t>, size_t> OwnersOfSides() const {
    std::map<std::pair<uint16_t, uint16_t>, size_t> owners;
    for (size_t face = 0; face < rings.size(); ++face) {
      for (size_t i = 0; i < rings[face].size(); ++i)
        owners[{rings[face][i], rings[face][(i + 1) % rings[face].size()]}] = face;
    }
    return owners;
  }

  // Joins each face with at most one neighbour.
  void MergePairs() {
    std::vector<bool> done(rings.size());
    const auto owners = OwnersOfSides();
    for (const auto& [side, face] : owners) {
      const auto other = owners.find({side.second, side.first});
      if (other == owners.end() || done[face] || done[other->second]) continue;
      Ring a = rings[face];
      Ring b = rings[other->second];
      std::ranges::rotate(a, std::ranges::find(a, side.second));
      std::ranges::rotate(b, std::ranges::find(b, side.first));
      if (a.size() + b.size() - 2 > DT_VERTS_PER_POLYGON || Turn(a[a.size() - 2], b[0], b[1]) < 0 ||
          Turn(b[b.size() - 2], a[0], a[1]) < 0)
        continue;
      a.insert(a.end(), b.begin() + 1, b.end() - 1);
      rings[face] = a;
      rings[other->second].clear();
      done[face] = done[other->second] = true;
    }
    std::erase(rings, Ring());
  }

  std::vector<Position> vertices;
  std::vector<Ring> rings;
};

}  // namespace

ReadRules RulesOf(RuleTexts texts) {
  ReadRules rules;
  for (const auto& [name, text] : texts) Must(rules.Parse(name, text));
  return rules;
}

std::shared_ptr<const BuiltMap> ReadPublicSurface(const std::string& name) {
  return Must(ReadMapAt({DataFolder() / "surfaces" / (name + ".obj")},
                        RulesOf({{"navmesh", ""}, {"up-axis", "z"}})));
}

std::vector<PublishedRoute> PublishedRoutes(const std::string& name) {
  std::ifstream file(DataFolder() / "surfaces" / (name + "-routes.csv"));
  std::string header;
  std::getline(file, header);
  std::vector<PublishedRoute> routes;
  char comma = 0;
  for (PublishedRoute row{}; file >> row.start.x >> comma >> row.start.y >> comma >> row.goal.x >>
                             comma >> row.goal.y >> comma >> row.length;)
    routes.push_back(row);
  return routes;
}

std::vector<Position> RandomGround(const Graph& graph, size_t count, std::mt19937& random,
                                   std::optional<uint32_t> island) {
  const Surface& surface = graph.ground()->surface();
  std::vector<std::pair<PolygonIndex, size_t>> triangles;
  std::vector<double> areas;
  for (const PolygonIndex polygon : surface.polygons()) {
    const std::span<const PlanPoint> outline = surface.outline(polygon);
    for (size_t i = 2; i < outline.size() && island.value_or(graph.ground()->island(polygon)) ==
                                                 graph.ground()->island(polygon);
         ++i) {
      triangles.emplace_back(polygon, i);
      areas.push_back(static_cast<double>(SideOf(outline[0], outline[i - 1], outline[i])));
    }
  }
  std::discrete_distribution<size_t> any(areas.begin(), areas.end());
  std::uniform_real_distribution<double> share(0.001, 0.999);
  std::vector<Position> positions(count);
  for (Position& position : positions) {
    const auto [polygon, i] = triangles[any(random)];
    const std::span<const PlanPoint> outline = surface.outline(polygon);
    const Position across = Between(Loose(outline[i - 1]), Loose(outline[i]), share(random));
    position = surface.PositionOf(
        surface.NearestIn(polygon, Between(Loose(outline[0]), across, std::sqrt(share(random)))));
  }
  return positions;
}

LevelFloor::LevelFloor(const std::filesystem::path& obj) {
  std::ifstream file(obj);
  std::vector<Position> vertices;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string kind;
    words >> kind;
    if (Position vertex; kind == "v" && words >> vertex.x >> vertex.y >> vertex.z)
      vertices.push_back(vertex);
    std::vector<Position> face;
    for (std::string corner; kind == "f" && words >> corner;)
      face.push_back(vertices[std::stoi(corner) - 1]);
    for (size_t i = 2; i < face.size(); ++i) {
      Box box{face[0], face[0]};
      box.Add(face[i - 1]);
      box.Add(face[i]);
      for (auto x = static_cast<int>(std::floor(box.low.x)); x <= box.high.x; ++x) {
        for (auto z = static_cast<int>(std::floor(box.low.z)); z <= box.high.z; ++z)
          by_square_[{x, z}].push_back({face[0], face[i - 1], face[i]});
      }
    }
  }
}

double LevelFloor::GapAt(const Position& position) const {
  const auto square = by_square_.find(
      {static_cast<int>(std::floor(position.x)), static_cast<int>(std::floor(position.z))});
  double least = INFINITY;
  if (square == by_square_.end()) return least;
  for (const auto& [a, b, c] : square->second) {
    const Position normal = Cross(b - a, c - a);
    if (std::abs(normal.y) <= 0.05 * Distance(normal, {})) continue;
    const double of_b = Cross(position - a, c - a).y / normal.y;
    const double of_c = Cross(b - a, position - a).y / normal.y;
    if (std::min({of_b, of_c, 1 - of_b - of_c}) >= -1e-6)
      least = std::min(least, std::abs(a.y + of_b * (b.y - a.y) + of_c * (c.y - a.y) - position.y));
  }
  return least;
}

DetourMesh::DetourMesh(const BuiltMap& map)
    : up_(map.up_axis()),
      origin_(map.ground()->surface().box().low),
      mesh_(std::make_unique<dtNavMesh>()),
      query_(std::make_unique<dtNavMeshQuery>()),
      corridor_(kMaxDetourPath),
      line_(size_t{3} * kMaxDetourPath) {
  DetourFaces faces;
  std::vector<Position> given;
  std::map<std::array<double, 3>, uint16_t> numbers;
  for (const SurfacePolygon& polygon : map.parts().surface->polygons) {
    Ring ring;
    for (const Position& point : polygon.points) {
      const auto [known, is_new] = numbers.try_emplace({point.x, point.y, point.z}, given.size());
      if (is_new) given.push_back(point);
      if (is_new)
        faces.vertices.push_back(
            AtHeight(OnGround(point - origin_, up_), Height(point - origin_, up_), UpAxis::kY));
      ring.insert(ring.begin(), known->second);
    }
    faces.Add(std::move(ring));
  }
  for (int round = 0; round < 4 && faces.rings.size() > kMaxDetourPolygons / (round > 0 ? 2 : 1);
       ++round)
    faces.MergePairs();

  const auto owners = faces.OwnersOfSides();
  std::vector<uint16_t> polys(size_t{2} * DT_VERTS_PER_POLYGON * faces.rings.size(), 0xFFFF);
  for (size_t face = 0; const Ring& ring : faces.rings) {
    SurfacePolygon& polygon = polygons_.emplace_back();
    uint16_t* row = &polys[face++ * 2 * DT_VERTS_PER_POLYGON];
    for (size_t i = 0; i < ring.size(); ++i) {
      polygon.points.push_back(given[ring[i]]);
      row[i] = ring[i];
      const auto other = owners.find({ring[(i + 1) % ring.size()], ring[i]});
      if (other != owners.end()) row[DT_VERTS_PER_POLYGON + i] = other->second;
    }
  }
  // Detour takes whole numbers of voxels, which are then replaced by the very positions.
  const Position size = map.ground()->surface().box().high - origin_;
  const double voxel = std::max({size.x, size.y, size.z}) / 60'000;
  std::vector<uint16_t> voxels;
  for (const Position& vertex : faces.vertices) {
    for (const double value : {vertex.x, vertex.y, vertex.z})
      voxels.push_back(std::lround(value / voxel));
  }
  const std::vector<uint16_t> flags(faces.rings.size(), 1);
  const std::vector<uint8_t> areas(faces.rings.size(), 0);
  dtNavMeshCreateParams params{};
  params.verts = voxels.data();
  params.vertCount = static_cast<int>(given.size());
  params.polys = polys.data();
  params.polyFlags = flags.data();
  params.polyAreas = areas.data();
  params.polyCount = static_cast<int>(faces.rings.size());
  params.nvp = DT_VERTS_PER_POLYGON;
  params.cs = params.ch = static_cast<float>(voxel);
  std::ranges::fill(params.bmax, static_cast<float>(voxel * 60'000));
  params.buildBvTree = true;
  unsigned char* data = nullptr;
  int bytes = 0;
  if (!dtCreateNavMeshData(&params, &data, &bytes) ||
      dtStatusFailed(mesh_->init(data, bytes, DT_TILE_FREE_DATA)) ||
      dtStatusFailed(query_->init(mesh_.get(), 65'535)))
    throw std::runtime_error("Detour does not take the mesh");
  float* exact = std::as_const(*mesh_).getTile(0)->verts;
  for (const Position& vertex : faces.vertices) {
    for (const double value : {vertex.x, vertex.y, vertex.z}) *exact++ = static_cast<float>(value);
  }
}

DetourMesh::~DetourMesh() = default;

// Detour's own search for the nearest polygon goes by heights that have no relief here.
DetourMesh::End DetourMesh::Locate(const Position& position) const {
  const Position plan = OnGround(position - origin_, up_);
  End end{{static_cast<float>(plan.x), static_cast<float>(Height(position - origin_, up_)),
           static_cast<float>(plan.y)},
          0};
  std::array<dtPolyRef, 256> near{};
  int count = 0;
  const dtQueryFilter filter;
  query_->queryPolygons(end.point.data(), std::array{0.1F, 100.0F, 0.1F}.data(), &filter,
                        near.data(), &count, near.size());
  double least = INFINITY;
  for (const dtPolyRef polygon : std::span(near).first(count)) {
    const std::vector<Position>& points = polygons_[mesh_->decodePolyIdPoly(polygon)].points;
    const auto [low, high] =
        std::ranges::minmax(points, {}, [&](const Position& p) { return Height(p, up_); });
    const double height = Height(position, up_);
    double gap = std::abs(height - std::clamp(height, Height(low, up_), Height(high, up_)));
    for (size_t i = 0; i < points.size(); ++i) {
      const Position side = OnGround(points[(i + 1) % points.size()] - points[i], up_);
      const auto outside = [&](double nudge) {
        return std::max(
            Cross(side, OnGround(position - points[i], up_) + Position{nudge, nudge}).z /
                Distance(side, {}),
            0.0);
      };
      gap += 1e6 * outside(0) + outside(1e-4);
    }
    if (gap < least) end.polygon = polygon;
    least = std::min(least, gap);
  }
  return end;
}

double DetourMesh::Length(const End& start, const End& goal) {
  static const dtQueryFilter kFilter;
  int polygons = 0;
  int points = 0;
  query_->findPath(start.polygon, goal.polygon, start.point.data(), goal.point.data(), &kFilter,
                   corridor_.data(), &polygons, kMaxDetourPath);
  if (polygons == 0 || corridor_[polygons - 1] != goal.polygon) return INFINITY;
  query_->findStraightPath(start.point.data(), goal.point.data(), corridor_.data(), polygons,
                           line_.data(), nullptr, nullptr, &points, kMaxDetourPath);
  double length = 0;
  for (size_t i = 3; std::cmp_less(i, 3 * points); i += 3)
    length += std::hypot(line_[i] - line_[i - 3], line_[i + 2] - line_[i - 1]);
  return length;
}

}  // namespace signpost::testing
