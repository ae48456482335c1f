#include "core/map/encoding.h"

#include <algorithm>

#include "core/map/bytes.h"

namespace signpost {
namespace {

constexpr std::string_view kMagic = "signpost-map-1\n";

// A record's first byte. New kinds and flags can be added without changing any existing map's hash.
enum Record : uint8_t {
  kUpAxis = 1,
  kGrid = 2,
  kNode = 3,
  kEdge = 4,
  kProfile = 5,
  kGeographic = 6,
  kFloorPlan = 7,
  kFramedGrid = 8,
  kLinkRule = 9,
  kWaypoints = 10,
  kFooting = 11,
  kSurface = 12
};
enum Flag : uint8_t {
  kHasNote = 1,
  kHasPosition = 2,
  kHasMoveMod = 4,
  kOneWay = 8,
  kHasWidth = 16,
  kHasAliases = 32,
  kHasSpeed = 64
};

uint64_t FlagIf(bool condition, Flag flag) { return condition ? flag : 0; }

uint64_t FlagsOf(const Note& note) {
  return FlagIf(!note.name.empty() || !note.tags.empty(), kHasNote) |
         FlagIf(note.width != 0, kHasWidth);
}

void WriteNote(const Note& note, ByteWriter& out) {
  if ((FlagsOf(note) & kHasNote) != 0) {
    out.Text(note.name);
    out.Texts(note.tags);
  }
  if (note.width != 0) out.Real(note.width);
}

Note ReadNote(ByteReader& in, uint64_t flags) {
  Note note = (flags & kHasNote) != 0 ? Note{in.Text(), in.Texts()} : Note{};
  if ((flags & kHasWidth) != 0) note.width = in.Real();
  return note;
}

void WriteGrid(const Grid& grid, ByteWriter& out) {
  out.Number(grid.frame ? kFramedGrid : kGrid);
  if (const auto& frame = grid.frame)
    out.Reals({frame->x, frame->y, frame->yaw, frame->resolution});
  out.Number(grid.width);
  out.Number(grid.height);
  out.Number(grid.diagonals ? 1 : 0);
  out.Number(Raw(grid.corner_cutting));
  out.Number(grid.terrain_costs.size());
  for (const double cost : grid.terrain_costs) out.Real(cost);
  out.Text({reinterpret_cast<const char*>(grid.cells.data()), grid.cells.size()});
}

Grid ReadGrid(ByteReader& in, bool framed) {
  Grid grid;
  if (framed) grid.frame = Grid::Frame{in.Real(), in.Real(), in.Real(), in.Real()};
  grid.width = in.UpTo(kMaxGridCells);
  grid.height = in.UpTo(kMaxGridCells);
  grid.diagonals = in.UpTo(1) == 1;
  grid.corner_cutting = static_cast<CornerCutting>(in.UpTo(Raw(CornerCutting::kAlways)));
  grid.terrain_costs.resize(in.UpTo(UINT8_MAX));
  for (double& cost : grid.terrain_costs) cost = in.Real();
  const std::string cells = in.Text();
  grid.cells.assign(cells.begin(), cells.end());
  in.Require(grid.IsWellFormed());
  return grid;
}

void WriteNode(const CanonicalMap::NodeView& node, ByteWriter& out) {
  out.Number(kNode);
  out.Number(FlagsOf(node.note) | FlagIf(node.position.has_value(), kHasPosition) |
             FlagIf(node.move_mod != 0, kHasMoveMod) | FlagIf(!node.aliases.empty(), kHasAliases));
  out.Number(node.id);
  if (node.position) out.Reals({node.position->x, node.position->y, node.position->z});
  if (node.move_mod != 0) out.Real(node.move_mod);
  WriteNote(node.note, out);
  if (!node.aliases.empty()) out.Number(node.aliases.size());
  for (const Alias& alias : node.aliases) out.Text(alias.name);
}

NodeSpec ReadNode(ByteReader& in) {
  const uint64_t flags = in.Flags(kHasNote | kHasPosition | kHasMoveMod | kHasWidth | kHasAliases);
  NodeSpec node{.id = static_cast<NodeId>(in.Number())};
  if ((flags & kHasPosition) != 0) node.position = Position{in.Real(), in.Real(), in.Real()};
  if ((flags & kHasMoveMod) != 0) node.move_mod = in.Real();
  node.note = ReadNote(in, flags);
  if ((flags & kHasAliases) != 0) node.aliases = in.Texts(kMaxAliases);
  return node;
}

void WriteEdge(const CanonicalMap::EdgeView& edge, ByteWriter& out) {
  out.Number(kEdge);
  out.Number(FlagsOf(edge.note) | FlagIf(edge.one_way, kOneWay));
  out.Number(edge.source);
  out.Number(edge.target);
  out.Real(edge.cost);
  WriteNote(edge.note, out);
}

EdgeSpec ReadEdge(ByteReader& in) {
  const uint64_t flags = in.Flags(kHasNote | kOneWay | kHasWidth);
  return {.source = static_cast<NodeId>(in.Number()),
          .target = static_cast<NodeId>(in.Number()),
          .cost = in.Real(),
          .one_way = (flags & kOneWay) != 0,
          .note = ReadNote(in, flags)};
}

void WriteProfile(const Profile& profile, ByteWriter& out) {
  out.Number(kProfile);
  out.Number(FlagIf(profile.width != 0, kHasWidth) | FlagIf(profile.speed != 0, kHasSpeed));
  out.Text(profile.name);
  out.Texts(profile.avoid_tags);
  out.Number(profile.tag_factors.size());
  for (const auto& [tag, factor] : profile.tag_factors) {
    out.Text(tag);
    out.Real(factor);
  }
  if (profile.width != 0) out.Real(profile.width);
  if (profile.speed != 0) out.Real(profile.speed);
}

Profile ReadProfile(ByteReader& in) {
  const uint64_t flags = in.Flags(kHasWidth | kHasSpeed);
  Profile profile{in.Text(), in.Texts(), {}};
  for (uint64_t left = in.UpTo(kMaxTags); left > 0; --left) {
    const std::string tag = in.Text();
    profile.tag_factors[tag] = in.Real();
  }
  if ((flags & kHasWidth) != 0) profile.width = in.Real();
  if ((flags & kHasSpeed) != 0) profile.speed = in.Real();
  return profile;
}

void WriteFloorPlan(const FloorPlan& plan, ByteWriter& out) {
  out.Number(kFloorPlan);
  out.Texts(plan.depots);
  out.Number(plan.floors.size());
  for (const FloorPlan::Floor& floor : plan.floors) {
    out.Text(floor.name);
    out.Real(floor.z);
    out.Number(floor.racks.size());
    for (const FloorPlan::Rack& rack : floor.racks)
      out.Reals({rack.x, rack.y, rack.size_x, rack.size_y});
    out.Number(floor.labels.size());
    for (const FloorPlan::Label& label : floor.labels) {
      out.Text(label.text);
      out.Reals({label.x, label.y});
    }
  }
}

FloorPlan ReadFloorPlan(ByteReader& in) {
  FloorPlan plan;
  plan.depots = in.Texts(kMaxDepots);
  plan.floors.resize(in.UpTo(kMaxFloors));
  for (FloorPlan::Floor& floor : plan.floors) {
    floor = {in.Text(), in.Real()};
    floor.racks.resize(in.UpTo(kMaxPlanShapes));
    for (FloorPlan::Rack& rack : floor.racks) rack = {in.Real(), in.Real(), in.Real(), in.Real()};
    floor.labels.resize(in.UpTo(kMaxPlanShapes));
    for (FloorPlan::Label& label : floor.labels) label = {in.Text(), in.Real(), in.Real()};
  }
  return plan;
}

void WriteLinkRule(const LinkRule& rule, ByteWriter& out) {
  out.Number(kLinkRule);
  out.Reals({rule.radius, rule.max_slope_degrees, rule.eye_height, rule.tile_size});
  out.Number(rule.mesh.vertices.size());
  for (const Position& vertex : rule.mesh.vertices) out.Reals({vertex.x, vertex.y, vertex.z});
  out.Number(rule.mesh.triangles.size());
  for (const auto& corners : rule.mesh.triangles) {
    for (const uint32_t corner : corners) out.Number(corner);
  }
  if (rule.walls) {
    WriteGrid(*rule.walls, out);
  } else {
    out.Number(0);
  }
}

LinkRule ReadLinkRule(ByteReader& in) {
  LinkRule rule{.radius = in.Real(),
                .max_slope_degrees = in.Real(),
                .eye_height = in.Real(),
                .tile_size = in.Real(),
                .max_climb = std::nullopt};
  for (uint64_t left = in.Number(); left > 0 && !in.failed(); --left)
    rule.mesh.vertices.push_back({in.Real(), in.Real(), in.Real()});
  rule.mesh.triangles.resize(in.UpTo(kMaxTriangles));
  for (auto& corners : rule.mesh.triangles) {
    for (uint32_t& corner : corners) corner = in.UpTo(UINT32_MAX);
  }
  if (in.UpTo(kGrid) == kGrid) rule.walls = ReadGrid(in, /*framed=*/false);
  return rule;
}

void WriteSurface(const SurfaceSpec& surface, ByteWriter& out) {
  out.Number(kSurface);
  out.Reals({surface.agent_radius, surface.agent_height});
  out.Number(surface.polygons.size());
  for (const SurfacePolygon& polygon : surface.polygons) {
    for (const std::vector<Position>* points : {&polygon.points, &polygon.relief}) {
      out.Number(points->size());
      for (const Position& point : *points) out.Reals({point.x, point.y, point.z});
    }
  }
}

SurfaceSpec ReadSurface(ByteReader& in) {
  SurfaceSpec surface{.agent_radius = in.Real(), .agent_height = in.Real(), .is_exact = true};
  for (uint64_t count = in.UpTo(kMaxPolygons); count > 0 && !in.failed(); --count) {
    SurfacePolygon& polygon = surface.polygons.emplace_back();
    for (std::vector<Position>* points : {&polygon.points, &polygon.relief}) {
      for (uint64_t left = in.Number(); left > 0 && !in.failed(); --left)
        points->push_back({in.Real(), in.Real(), in.Real()});
    }
    in.Require(polygon.points.size() >= 3);
  }
  return surface;
}

absl::Status ReadRecord(ByteReader& in, MapDraft& draft) {
  const uint64_t record = in.Number();
  if (record == kNode) return draft.AddNode(ReadNode(in));
  if (record == kEdge) return draft.AddEdge(ReadEdge(in));
  if (record == kProfile) return draft.spec().AddProfile(ReadProfile(in));
  MapParts& parts = draft.parts();
  if (record == kGrid || record == kFramedGrid) {
    draft.spec().grid = ReadGrid(in, record == kFramedGrid);
  } else if (record == kUpAxis) {
    parts.up_axis = static_cast<UpAxis>(in.UpTo(Raw(UpAxis::kX)));
  } else if (record == kGeographic) {
    parts.geographic = true;
  } else if (record == kFloorPlan) {
    parts.floor_plan = ReadFloorPlan(in);
  } else if (record == kLinkRule) {
    parts.link_rule = ReadLinkRule(in);
  } else if (record == kFooting && parts.link_rule) {
    parts.link_rule->max_climb = in.Real();
  } else if (record == kSurface) {
    parts.surface = ReadSurface(in);
  } else {
    in.Require(record == kWaypoints);
    parts.waypoint_width = in.Real();
  }
  return absl::OkStatus();
}

}  // namespace

std::string EncodeMap(const CanonicalMap& map) {
  const MapParts& parts = map.parts();
  ByteWriter out(kMagic);
  if (parts.up_axis != UpAxis::kZ) {
    out.Number(kUpAxis);
    out.Number(Raw(parts.up_axis));
  }
  if (const Grid* grid = map.authored_grid()) WriteGrid(*grid, out);
  map.ForEachNode([&out](const CanonicalMap::NodeView& node) { WriteNode(node, out); });
  map.ForEachEdge([&out](const CanonicalMap::EdgeView& edge) { WriteEdge(edge, out); });
  for (const Profile& profile : parts.profiles) WriteProfile(profile, out);
  if (parts.geographic) out.Number(kGeographic);
  if (!parts.floor_plan.empty()) WriteFloorPlan(parts.floor_plan, out);
  if (parts.link_rule) WriteLinkRule(*parts.link_rule, out);
  if (parts.waypoint_width) {
    out.Number(kWaypoints);
    out.Real(*parts.waypoint_width);
  }
  if (const auto& rule = parts.link_rule;
      rule && rule->max_climb && !rule->mesh.triangles.empty()) {
    out.Number(kFooting);
    out.Real(*rule->max_climb);
  }
  if (parts.surface) WriteSurface(*parts.surface, out);
  return std::move(out).Take();
}

absl::Status DecodeMap(std::string_view bytes, MapDraft& draft) {
  ByteReader in(bytes.substr(std::min(kMagic.size(), bytes.size())));
  in.Require(bytes.starts_with(kMagic));
  while (!in.done()) SP_RETURN_IF_ERROR(ReadRecord(in, draft));
  if (!in.failed()) return absl::OkStatus();
  return absl::DataLossError("the stored map is damaged, or was written by a newer Signpost");
}

}  // namespace signpost
