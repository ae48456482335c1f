#include "core/formats/level_mesh.h"

#include "core/base/text.h"
#include "core/build/mesh_ground.h"
#include "core/build/recast/bake.h"
#include "core/map/validation.h"
#include "core/surface/surface.h"

namespace signpost {
namespace {

// A level is mostly wider than it is high. Hardly any tool has x up.
UpAxis LikelyUpAxis(const Box& box) {
  const Position size = box.high - box.low;
  if (8 * size.x < std::min(size.y, size.z)) return UpAxis::kX;
  return size.y < size.z ? UpAxis::kY : UpAxis::kZ;
}

bool HasGround(const Mesh& mesh, UpAxis up) {
  return std::ranges::any_of(mesh.triangles, [&](const auto& corners) {
    const Position& first = mesh.vertices[corners[0]];
    const Position normal =
        Cross(mesh.vertices[corners[1]] - first, mesh.vertices[corners[2]] - first);
    return 2 * std::abs(Height(normal, up)) > Distance(normal, {});
  });
}

}  // namespace

LevelMesh::LevelMesh(MapFile gltf, std::vector<MapFile> buffers)
    : name_(Printable(gltf.name)), file_(std::move(gltf)), buffers_(std::move(buffers)) {}

absl::StatusOr<Mesh> LevelMesh::ReadTriangles(ReaderInput& in) const {
  ReaderMemory& memory = in.draft.reader_memory();
  if (!is_gltf()) return ReadObj(std::get<TextFile>(file_), memory);
  if (!std::exchange(in.has_up_axis, true)) in.draft.parts().up_axis = UpAxis::kY;
  return ReadGltf(std::get<MapFile>(file_), buffers_, memory, in.draft.account());
}

absl::StatusOr<std::vector<SurfacePolygon>> LevelMesh::ReadPolygons(ReaderInput& in) const {
  if (!is_gltf()) return ReadObjPolygons(std::get<TextFile>(file_), in.draft.reader_memory());
  SP_ASSIGN_OR_RETURN(const Mesh mesh, ReadTriangles(in));
  if (mesh.triangles.size() > kMaxPolygons) return TooMany(kMaxPolygons, "polygon");
  SP_RETURN_IF_ERROR(in.draft.reader_memory().Add(mesh.triangles.size() *
                                                  (sizeof(SurfacePolygon) + 2 * sizeof(Triangle))));
  std::vector<SurfacePolygon> polygons;
  polygons.reserve(mesh.triangles.size());
  for (const auto& [a, b, c] : mesh.triangles)
    polygons.push_back({{mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]}});
  return polygons;
}

absl::Status LevelMesh::AskWhichWayIsUp(UpAxis likely) const {
  return Invalid(
      "{}: an OBJ file does not say which way is up; by its shape, it is likely --up-axis {}",
      name_, "zyx"[Raw(likely)]);
}

absl::Status LevelMesh::BlockLinks(ReaderInput& in) const {
  LinkRule& rule = *in.draft.parts().link_rule;
  SP_ASSIGN_OR_RETURN(rule.mesh, ReadTriangles(in));
  if (in.has_up_axis || !rule.max_climb) return absl::OkStatus();
  // With the wrong axis up, walls would be taken for ground, and the ground for a wall.
  Box box = BoxOf(rule.mesh);
  for (const MapSpec::Node& node : in.draft.spec().nodes) {
    if (!std::isnan(node.position.x)) box.Add(node.position);
  }
  const UpAxis likely = LikelyUpAxis(box);
  const bool matters = likely == UpAxis::kY && HasGround(rule.mesh, UpAxis::kZ);
  return matters ? AskWhichWayIsUp(likely) : absl::OkStatus();
}

absl::Status LevelMesh::MakeSurface(const NetRules& rules, const BakeProgress& progress,
                                    ReaderInput& in) const {
  SurfaceSpec& surface = *in.draft.parts().surface;
  if (!surface.polygons.empty() || in.draft.spec().grid)
    return Invalid("{}: the map has polygons or a grid already; a surface comes from one of them",
                   name_);
  surface.file = name_;
  surface.is_exact = false;
  if (surface.is_navmesh) {
    SP_ASSIGN_OR_RETURN(surface.polygons, ReadPolygons(in));
    in.draft.account().SetFormat("a navigation mesh");
    return in.has_up_axis ? absl::OkStatus()
                          : AskWhichWayIsUp(LikelyUpAxis(Surface::BoxOf(surface.polygons)));
  }
  SP_ASSIGN_OR_RETURN(const Mesh mesh, ReadTriangles(in));
  if (!in.has_up_axis) return AskWhichWayIsUp(LikelyUpAxis(BoxOf(mesh)));
  // What is not given keeps its proportion to what is, so that one size settles the units.
  BakeOptions options{.up = in.draft.parts().up_axis};
  double scale = surface.agent_radius > 0 ? surface.agent_radius / options.agent_radius : 1;
  if (scale > 0.25 && scale < 4) scale = 1;
  if (surface.agent_height > 0 || rules.agent_height)
    scale = surface.agent_height / options.agent_height;
  options.agent_radius = surface.agent_radius > 0 || rules.agent_radius
                             ? surface.agent_radius
                             : scale * options.agent_radius;
  options.agent_height *= scale;
  options.max_climb = surface.max_climb.value_or(scale * options.max_climb);
  options.max_slope_degrees = surface.max_slope_degrees.value_or(options.max_slope_degrees);
  if (progress) options.progress = progress;
  in.draft.account().SetFormat("a level");
  in.draft.account().Assume(fmt::format(
      "it is baked for --agent-radius {:g} --agent-height {:g} --max-climb {:g} --max-slope {:g}",
      options.agent_radius, options.agent_height, options.max_climb, options.max_slope_degrees));
  SP_ASSIGN_OR_RETURN(surface, At(name_, Bake(mesh, options, in.draft.reader_memory())));
  return absl::OkStatus();
}

}  // namespace signpost
