#include "core/build/recast/bake.h"

#include <recastnavigation/Recast.h>

#include <map>
#include <memory>
#include <numbers>

#include "core/base/text.h"
#include "core/build/mesh_ground.h"
#include "core/map/validation.h"
#include "core/surface/mending.h"

namespace signpost {
namespace {

// The level is cut into square tiles of so many columns a side, so time and memory follow its area.
constexpr int kTileSide = 128;
constexpr int kLeastSide = 32;  // Of the squares into which a hilly tile is cut.
constexpr size_t kMaxTiles = 32'768;
// The columns that the triangles may cover, counting each once for every triangle.
constexpr double kMaxCoveredColumns = 4e9;
constexpr double kBytesPerSpan = 64;
constexpr int kMaxLevels = RC_SPAN_MAX_HEIGHT - 8;
// It is no simple fraction, so that floors at round heights lie within voxels, and not between two.
constexpr double kLevelsBelowGround = 2.381;
constexpr int kPointsPerPolygon = 6;
// In degrees. An agent crosses bits of steep ground that are no higher than a step.
constexpr double kSteepestGround = 75;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Recast gives a polygon's relief at most 127 points, so hills need smaller polygons.
bool IsTooHilly(const rcPolyMeshDetail& relief) {
  constexpr unsigned kManyPoints = 100;
  for (size_t i = 0; std::cmp_less(i, relief.nmeshes); ++i) {
    if (relief.meshes[4 * i + 1] >= kManyPoints) return true;
  }
  return false;
}

// The size of Recast's voxels, and the agent in those.
struct Voxels {
  static absl::StatusOr<Voxels> For(const BakeOptions& agent, double level_height) {
    Voxels voxels;
    voxels.side = agent.agent_radius > 0 ? std::min(agent.agent_radius / 3, agent.agent_height / 4)
                                         : agent.agent_height / 16;
    // Recast takes a slope that rises by more than a step in two columns for a ledge.
    const double slope = std::tan(std::min(agent.max_slope_degrees, 80.0) * std::numbers::pi / 180);
    voxels.side = std::clamp(agent.max_climb / (2.5 * slope + 1e-9), voxels.side / 3, voxels.side);
    voxels.height = std::max(agent.agent_height / 80, level_height / kMaxLevels);
    // With a whole number of voxels to a step, one of exactly that height can be climbed.
    if (agent.max_climb > voxels.height)
      voxels.height = agent.max_climb / std::floor(agent.max_climb / voxels.height);
    if (voxels.height > agent.agent_height / 8)
      return OverLimit(
          "the level is {:.4g} high, which is over {} times the agent's {:g}; give the agent's "
          "size "
          "in the level's units, and check the up axis",
          level_height, kMaxLevels / 8, agent.agent_height);
    const auto count = [](double length, double each, double slack) {
      return static_cast<int>(std::min(length / each + slack, 1'000.0));
    };
    voxels.agent_radius = count(agent.agent_radius, voxels.side, 0.999);
    voxels.agent_height = count(agent.agent_height, voxels.height, 0.999);
    voxels.climb = std::max(count(agent.max_climb, voxels.height, 0.001), 1);
    voxels.border = voxels.agent_radius + 3;
    return voxels;
  }

  double side;
  double height;
  int agent_radius;
  int agent_height;
  int climb;
  int border;  // The columns round a tile that decide where the agent fits in it.
};

// Recast is given each tile in a frame of its own, with y up and a column's side as the unit. So
// single precision is enough wherever the level lies, and tiles meet at whole numbers.
class Baker {
 public:
  Baker(const Mesh& mesh, const BakeOptions& options, const Box& box, const Voxels& voxels,
        ReaderMemory& memory)
      : mesh_(mesh),
        options_(options),
        voxels_(voxels),
        origin_(OnGround(box.low, options.up)),
        floor_(Height(box.low, options.up) - kLevelsBelowGround * voxels.height),
        size_(OnGround(box.high, options.up) - origin_),
        ground_(mesh, options.up, std::max(options.max_slope_degrees, kSteepestGround)),
        memory_(memory) {}

  absl::StatusOr<std::vector<SurfacePolygon>> Run() && {
    SP_RETURN_IF_ERROR(SortIntoTiles());
    for (size_t done = 0; const auto& [tile, contents] : tiles_) {
      SP_RETURN_IF_ERROR(
          options_.progress(static_cast<double>(done++) / static_cast<double>(tiles_.size())));
      const auto scratch = static_cast<size_t>(
          kBytesPerSpan * std::min(contents.columns, std::pow(Width(), 2) * kMaxLevels / 2));
      SP_RETURN_IF_ERROR(memory_.Add(scratch));
      SP_RETURN_IF_ERROR(BakeSquare(
          Position{static_cast<double>(tile.first), static_cast<double>(tile.second)} * kTileSide,
          kTileSide, contents.triangles));
      memory_.Remove(scratch);
      if (polygons_.size() > kMaxPolygons) return TooMany(kMaxPolygons, "polygon");
    }
    return std::move(polygons_);
  }

 private:
  using Tile = std::pair<int64_t, int64_t>;
  struct Contents {
    std::vector<uint32_t> triangles;
    double columns = 0;  // At least as many as they cover.
  };

  int Width() const { return kTileSide + 2 * voxels_.border; }
  // In columns from the level's corner, with the height as z.
  Position InColumns(const Position& position) const {
    Position point = OnGround(position, options_.up) - origin_;
    point.z = Height(position, options_.up) - floor_;
    return point * (1 / voxels_.side);
  }
  Triangle TriangleAt(uint32_t index) const {
    const auto [a, b, c] = mesh_.triangles[index];
    return {InColumns(mesh_.vertices[a]), InColumns(mesh_.vertices[b]),
            InColumns(mesh_.vertices[c])};
  }

  absl::Status TooLarge() const {
    return OverLimit(
        "the level is {:.4g} by {:.4g}, which for an agent of radius {:g} takes more than {} of {} "
        "by {} "
        "columns, or has too many layers; give the agent's size in the level's units, or split it",
        size_.x, size_.y, options_.agent_radius, Count(kMaxTiles, "tile"), kTileSide, kTileSide);
  }

  absl::Status SortIntoTiles() {
    double columns = 0;
    for (uint32_t index = 0; index < mesh_.triangles.size(); ++index) {
      const Triangle triangle = TriangleAt(index);
      Box box{triangle[0], triangle[0]};
      for (const Position& corner : triangle) box.Add(corner);
      const Position size = box.high - box.low;
      if ((size.x / kTileSide + 1) * (size.y / kTileSide + 1) > kMaxTiles ||
          box.high.x + box.high.y > 1e12)
        return TooLarge();
      const auto tile_of = [](double column) {
        return static_cast<int64_t>(std::max(column, 0.0) / kTileSide);
      };
      const double covered =
          std::min<double>(size.x + 2, Width()) * std::min<double>(size.y + 2, Width());
      for (int64_t y = tile_of(box.low.y - voxels_.border);
           y <= tile_of(box.high.y + voxels_.border); ++y) {
        for (int64_t x = tile_of(box.low.x - voxels_.border);
             x <= tile_of(box.high.x + voxels_.border); ++x) {
          SP_RETURN_IF_ERROR(memory_.Add(2 * sizeof(index)));
          Contents& contents = tiles_[{x, y}];
          contents.triangles.push_back(index);
          contents.columns += covered;
          columns += covered;
        }
      }
      if (tiles_.size() > kMaxTiles || columns > kMaxCoveredColumns) return TooLarge();
    }
    return absl::OkStatus();
  }

  bool Rasterize(const Position& corner, int columns, std::span<const uint32_t> triangles,
                 rcHeightfield& solid) {
    const auto width = static_cast<float>(columns);
    const auto level = static_cast<float>(voxels_.height / voxels_.side);
    const std::array<float, 3> low{};
    const std::array<float, 3> high = {width, level * RC_SPAN_MAX_HEIGHT, width};
    if (!rcCreateHeightfield(&context_, solid, columns, columns, low.data(), high.data(), 1, level))
      return false;
    const double least_upright =
        std::cos(options_.max_slope_degrees * std::numbers::pi / 180) - 1e-6;
    return std::ranges::all_of(triangles, [&](uint32_t index) {
      const Triangle triangle = TriangleAt(index);
      const Position normal = Cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
      if (normal == Position{}) return true;
      std::array<std::array<float, 3>, 3> points;
      std::ranges::transform(triangle, points.begin(), [&](const Position& point) {
        return std::array{static_cast<float>(point.x - corner.x), static_cast<float>(point.z),
                          static_cast<float>(point.y - corner.y)};
      });
      const bool is_walkable = std::abs(normal.z) >= least_upright * Distance(normal, {});
      return rcRasterizeTriangle(&context_, points[0].data(), points[1].data(), points[2].data(),
                                 is_walkable ? RC_WALKABLE_AREA : RC_NULL_AREA, solid,
                                 voxels_.climb);
    });
  }

  // Finds the tops of the voxels on which the agent fits, and groups them into regions. Recast's
  // usual watersheds may run over themselves on spiral stairs, and are then lost. Layers cannot.
  bool FindRegions(rcHeightfield& solid, rcCompactHeightfield& open) {
    rcFilterLowHangingWalkableObstacles(&context_, voxels_.climb, solid);
    rcFilterLedgeSpans(&context_, voxels_.agent_height, voxels_.climb, solid);
    rcFilterWalkableLowHeightSpans(&context_, voxels_.agent_height, solid);
    const int least_area = 4 * voxels_.agent_radius * voxels_.agent_radius;
    return rcBuildCompactHeightfield(&context_, voxels_.agent_height, voxels_.climb, solid, open) &&
           rcErodeWalkableArea(&context_, voxels_.agent_radius, open) &&
           rcBuildLayerRegions(&context_, open, voxels_.border, least_area);
  }

  absl::Status BakeSquare(const Position& low, int side, std::span<const uint32_t> triangles) {
    const Position corner = low - Position{1, 1} * voxels_.border;
    const Owned<rcHeightfield> solid(rcAllocHeightfield(), rcFreeHeightField);
    const Owned<rcCompactHeightfield> open(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    const Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
    const Owned<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
    const Owned<rcPolyMeshDetail> relief(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    // In columns. An outline must not stray so far from the voxels that it leaves the ground.
    const float outline_error = voxels_.agent_radius > 0 ? 1.1F : 0.7F;
    const auto height_error = static_cast<float>(options_.agent_height / 20 / voxels_.side);
    constexpr float kColumnsPerSample = 4;
    const bool is_baked =
        Rasterize(corner, side + 2 * voxels_.border, triangles, *solid) &&
        FindRegions(*solid, *open) &&
        rcBuildContours(&context_, *open, outline_error, /*maxEdgeLen=*/0, *contours) &&
        (contours->nconts == 0 ||
         (rcBuildPolyMesh(&context_, *contours, kPointsPerPolygon, *polygons) &&
          rcBuildPolyMeshDetail(&context_, *polygons, *open, kColumnsPerSample, height_error,
                                *relief)));
    if (!is_baked) {
      const Position place = origin_ + corner * voxels_.side;
      return OverLimit("the level is too intricate to bake near ({:.4g}, {:.4g}) in plan", place.x,
                       place.y);
    }
    if (contours->nconts == 0) return absl::OkStatus();
    if (side > kLeastSide && IsTooHilly(*relief)) {
      for (const Position& quarter : {Position{0, 0}, {0.5, 0}, {0, 0.5}, {0.5, 0.5}})
        SP_RETURN_IF_ERROR(BakeSquare(low + quarter * side, side / 2, triangles));
      return absl::OkStatus();
    }
    for (int i = 0; i < polygons->npolys; ++i)
      SP_RETURN_IF_ERROR(AddPolygon(corner, *polygons, *relief, i));
    return absl::OkStatus();
  }

  // Voxels lie a little above the ground, so the height is taken from the level itself.
  Position PointAt(const Position& corner, const float* in_tile) const {
    const Position plan = origin_ + (corner + Position{in_tile[0], in_tile[2]}) * voxels_.side;
    const double height = floor_ + in_tile[1] * voxels_.side - voxels_.height;
    const std::optional<double> ground =
        ground_.HeightUnder(AtHeight(plan, height, options_.up), voxels_.height);
    const bool is_near = ground && *ground >= height - options_.max_climb - 2 * voxels_.height;
    if (is_near) return AtHeight(plan, *ground, options_.up);
    return OnLevel(AtHeight(plan, height - voxels_.height / 2, options_.up));
  }

  // The point of the level that is above or below this one, if that is on the same floor.
  Position OnLevel(const Position& point) const {
    const double reach = 0.75 * options_.agent_height;
    const std::optional<double> ground = ground_.HeightUnder(point, reach);
    const bool is_near = ground && *ground >= Height(point, options_.up) - reach;
    return is_near ? AtHeight(OnGround(point, options_.up), *ground, options_.up) : point;
  }

  // The point of the level at `to` in plan, for one who walks there from `from`. A straight line
  // may run deep inside a hill, from where its floor cannot be told.
  Position WalkTo(const Position& from, const Position& to) const {
    const int steps = 1 + static_cast<int>(2 * Distance(from, to) / options_.agent_height);
    Position offset;
    for (int step = 1; step <= steps; ++step) {
      const Position straight = Between(from, to, static_cast<double>(step) / steps);
      offset = OnLevel(straight + offset) - straight;
    }
    return to + offset;
  }

  // Recast samples the inside of a narrow polygon poorly, so a triangle that is far off the level
  // is halved until it fits.
  void AddRelief(Triangle triangle, std::vector<Position>& relief) const {
    const double tolerance = std::max(options_.agent_height / 10, options_.max_climb / 3);
    const auto side = [&](size_t i) {
      return Distance(OnGround(triangle[i], options_.up),
                      OnGround(triangle[(i + 1) % 3], options_.up));
    };
    std::ranges::rotate(triangle, triangle.begin() + std::ranges::max({0, 1, 2}, {}, side));
    const auto [a, b, c] = triangle;
    const auto is_off = [&](const Position& point) {
      return Distance(WalkTo(c, point), point) > tolerance;
    };
    const Position middle = Between(a, b, 0.5);
    if (side(0) < 3 * voxels_.side || !(is_off(middle) || is_off(MiddleOf(triangle)))) {
      relief.insert(relief.end(), {a, b, c});
      return;
    }
    const Position on_level = WalkTo(c, middle);
    AddRelief({a, on_level, c}, relief);
    AddRelief({on_level, b, c}, relief);
  }

  // The first points of a polygon's relief are its own corners.
  absl::Status AddPolygon(const Position& corner, const rcPolyMesh& polygons,
                          const rcPolyMeshDetail& relief, size_t index) {
    const std::span own(polygons.polys + index * 2 * kPointsPerPolygon, kPointsPerPolygon);
    const std::span<const unsigned, 4> part(relief.meshes + 4 * index, 4);
    std::vector<Position> points(part[1]);
    for (size_t i = 0; i < points.size(); ++i)
      points[i] = PointAt(corner, relief.verts + 3 * (part[0] + i));
    SurfacePolygon& polygon = polygons_.emplace_back();
    polygon.points.assign(
        points.begin(), points.begin() + (std::ranges::find(own, RC_MESH_NULL_IDX) - own.begin()));
    const auto height_of = [this](const Position& point) { return Height(point, options_.up); };
    const auto [lowest, highest] = std::ranges::minmax(points, {}, height_of);
    for (size_t i = 0; height_of(lowest) != height_of(highest) && i < part[3]; ++i) {
      const uint8_t* corners = relief.tris + 4 * (part[2] + i);
      AddRelief({points[corners[0]], points[corners[1]], points[corners[2]]}, polygon.relief);
    }
    return memory_.Add(3 * (sizeof(polygon) + sizeof(Position) * polygon.relief.size()) +
                       kMendingBytesPerPoint * polygon.points.size());
  }

  const Mesh& mesh_;
  const BakeOptions& options_;
  const Voxels voxels_;
  const Position origin_;
  const double floor_;
  const Position size_;
  const MeshGround ground_;
  ReaderMemory& memory_;
  rcContext context_{/*state=*/false};
  std::map<Tile, Contents> tiles_;
  std::vector<SurfacePolygon> polygons_;
};

absl::Status CheckAgent(const BakeOptions& agent) {
  if (!(agent.agent_height > 0 && agent.agent_height <= kMaxCoordinate))
    return Invalid("agent_height is {}; it must be above 0", agent.agent_height);
  for (const auto& [name, value, most] :
       {std::tuple("agent_radius", agent.agent_radius, 8 * agent.agent_height),
        {"max_climb", agent.max_climb, agent.agent_height},
        {"max_slope_degrees", agent.max_slope_degrees, 85.0}}) {
    if (!(value >= 0 && value <= most))
      return Invalid("{} is {}; for an agent {:g} high, it must be from 0 to {:g}", name, value,
                     agent.agent_height, most);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SurfaceSpec> Bake(const Mesh& mesh, const BakeOptions& options,
                                 ReaderMemory& memory) {
  SP_RETURN_IF_ERROR(CheckAgent(options));
  SP_RETURN_IF_ERROR(memory.Add(MeshGround::kBytesPerTriangle * mesh.triangles.size()));
  const Box box = BoxOf(mesh);
  SP_ASSIGN_OR_RETURN(const Voxels voxels,
                      Voxels::For(options, Height(box.high - box.low, options.up)));
  // Polygons that meet in plan are neighbours across two tiles, or else on two floors.
  SurfaceSpec surface{.agent_radius = options.agent_radius,
                      .agent_height = options.agent_height,
                      .max_climb = 0.75 * options.agent_height};
  SP_ASSIGN_OR_RETURN(surface.polygons, Baker(mesh, options, box, voxels, memory).Run());
  if (surface.polygons.empty()) {
    const Position size = OnGround(box.high - box.low, options.up);
    return Invalid(
        "an agent of radius {:g} and height {:g} can stand nowhere on the level, which is {:.4g} "
        "by "
        "{:.4g}; give its size in the level's units, and check the up axis",
        options.agent_radius, options.agent_height, size.x, size.y);
  }
  SP_RETURN_IF_ERROR(options.progress(1));
  Account unused;
  SP_RETURN_IF_ERROR(MendSurface(surface, options.up, PolygonSource::kGenerated, unused));
  return surface;
}

}  // namespace signpost
