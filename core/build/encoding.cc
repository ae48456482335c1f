#include "core/build/encoding.h"

#include <algorithm>
#include <bit>

#include "core/build/builder.h"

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
  kWaypoints = 10
};
enum Flag : uint8_t {
  kHasNote = 1,
  kHasPosition = 2,
  kHasMoveMod = 4,
  kOneWay = 8,
  kHasWidth = 16,
  kHasAliases = 32
};

enum EditFlag : uint8_t { kSetsClosed = 1, kIsClosed = 2, kSetsFactor = 4, kHasSaid = 8 };

class Writer {
 public:
  explicit Writer(std::string_view start) : bytes_(start) {}

  void Number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }
  void Real(double value) {
    const auto bits = std::bit_cast<uint64_t>(value == 0 ? 0.0 : value);
    for (int shift = 0; shift < 64; shift += 8) bytes_ += static_cast<char>(bits >> shift);
  }
  void Text(std::string_view text) {
    Number(text.size());
    bytes_ += text;
  }
  void Texts(const std::vector<std::string>& texts) {
    Number(texts.size());
    for (const std::string& text : texts) Text(text);
  }
  void NoteIfAny(const Note& note) {
    if (!note.name.empty() || !note.tags.empty()) {
      Text(note.name);
      Texts(note.tags);
    }
    if (note.width != 0) Real(note.width);
  }
  std::string Take() && { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Reading past the end gives zeros and sets failed().
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  uint64_t Number() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = Byte();
      failed_ |= shift == 63 && byte > 1;
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) break;
    }
    return value;
  }
  // A number that must not exceed `most`.
  uint64_t UpTo(uint64_t most) {
    const uint64_t value = Number();
    failed_ |= value > most;
    return failed_ ? 0 : value;
  }
  double Real() {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 8) bits |= uint64_t{Byte()} << shift;
    return std::bit_cast<double>(bits);
  }
  std::string Text() {
    const uint64_t size = Number();
    failed_ |= size > rest_.size();
    std::string text(rest_.substr(0, failed_ ? 0 : size));
    rest_.remove_prefix(text.size());
    return text;
  }
  std::vector<std::string> Texts(size_t most = kMaxTags) {
    std::vector<std::string> texts(UpTo(std::min(most, rest_.size())));
    for (std::string& text : texts) text = Text();
    return texts;
  }
  Note NoteIf(uint64_t flags) {
    Note note = (flags & kHasNote) != 0 ? Note{Text(), Texts()} : Note{};
    if ((flags & kHasWidth) != 0) note.width = Real();
    return note;
  }
  // Flags, of which only those in `known` may be set.
  uint64_t Flags(uint64_t known) {
    const uint64_t flags = Number();
    Require((flags & ~known) == 0);
    return flags;
  }

  void Require(bool condition) { failed_ |= !condition; }
  bool done() const { return rest_.empty() || failed_; }
  bool failed() const { return failed_; }

 private:
  uint8_t Byte() {
    failed_ |= rest_.empty();
    if (failed_) return 0;
    const char byte = rest_.front();
    rest_.remove_prefix(1);
    return static_cast<uint8_t>(byte);
  }

  std::string_view rest_;
  bool failed_ = false;
};

uint64_t FlagIf(bool condition, Flag flag) { return condition ? flag : 0; }

uint64_t FlagsOf(const Note& note) {
  return FlagIf(!note.name.empty() || !note.tags.empty(), kHasNote) |
         FlagIf(note.width != 0, kHasWidth);
}

void WriteGrid(const Grid& grid, Writer& out) {
  out.Number(grid.frame ? kFramedGrid : kGrid);
  if (grid.frame) {
    for (const double value :
         {grid.frame->x, grid.frame->y, grid.frame->yaw, grid.frame->resolution})
      out.Real(value);
  }
  out.Number(grid.width);
  out.Number(grid.height);
  out.Number(grid.diagonals ? 1 : 0);
  out.Number(Raw(grid.corner_cutting));
  out.Number(grid.terrain_costs.size());
  for (const double cost : grid.terrain_costs) out.Real(cost);
  out.Text({reinterpret_cast<const char*>(grid.cells.data()), grid.cells.size()});
}

Grid ReadGrid(Reader& in, bool framed) {
  Grid grid;
  if (framed) grid.frame = Grid::Frame{in.Real(), in.Real(), in.Real(), in.Real()};
  grid.width = in.UpTo(kMaxGridCells);
  grid.height = in.UpTo(kMaxGridCells);
  grid.diagonals = in.UpTo(1) == 1;
  grid.corner_cutting = static_cast<CornerCutting>(in.UpTo(Raw(CornerCutting::kAlways)));
  grid.terrain_costs.resize(in.UpTo(UINT8_MAX));
  for (double& cost : grid.terrain_costs) {
    cost = in.Real();
    in.Require(cost >= 0 && cost <= kMaxCost);
  }
  const std::string cells = in.Text();
  grid.cells.assign(cells.begin(), cells.end());
  in.Require(!cells.empty() && cells.size() == uint64_t{grid.width} * grid.height &&
             std::ranges::max(grid.cells) <= grid.terrain_costs.size());
  return grid;
}

void WriteNode(const Graph& graph, NodeIndex node, Writer& out) {
  if (graph.is_implied(node)) return;
  const std::optional<Position> position = graph.source_position(node);
  const std::span<const Alias> aliases = graph.aliases(node);
  const uint64_t flags = FlagsOf(graph.note(node)) | FlagIf(position.has_value(), kHasPosition) |
                         FlagIf(graph.move_mod(node) != 0, kHasMoveMod) |
                         FlagIf(!aliases.empty(), kHasAliases);

  out.Number(kNode);
  out.Number(flags);
  out.Number(graph.id(node));
  if (position) {
    for (const double value : {position->x, position->y, position->z}) out.Real(value);
  }
  if ((flags & kHasMoveMod) != 0) out.Real(graph.move_mod(node));
  out.NoteIfAny(graph.note(node));
  if (!aliases.empty()) out.Number(aliases.size());
  for (const Alias& alias : aliases) out.Text(alias.name);
}

NodeSpec ReadNode(Reader& in) {
  const uint64_t flags = in.Flags(kHasNote | kHasPosition | kHasMoveMod | kHasWidth | kHasAliases);
  NodeSpec node{.id = static_cast<NodeId>(in.Number())};
  if ((flags & kHasPosition) != 0) node.position = Position{in.Real(), in.Real(), in.Real()};
  if ((flags & kHasMoveMod) != 0) node.move_mod = in.Real();
  node.note = in.NoteIf(flags);
  if ((flags & kHasAliases) != 0) node.aliases = in.Texts(kMaxAliases);
  return node;
}

void WriteEdge(const Graph& graph, const Edge& edge, Writer& out) {
  out.Number(kEdge);
  out.Number(FlagsOf(graph.note(edge)) | FlagIf(edge.one_way, kOneWay));
  out.Number(graph.id(edge.source));
  out.Number(graph.id(edge.target));
  out.Real(edge.cost);
  out.NoteIfAny(graph.note(edge));
}

EdgeSpec ReadEdge(Reader& in) {
  const uint64_t flags = in.Flags(kHasNote | kOneWay | kHasWidth);
  return {.source = static_cast<NodeId>(in.Number()),
          .target = static_cast<NodeId>(in.Number()),
          .cost = in.Real(),
          .one_way = (flags & kOneWay) != 0,
          .note = in.NoteIf(flags)};
}

void WriteProfile(const Profile& profile, Writer& out) {
  out.Number(kProfile);
  out.Number(FlagIf(profile.width != 0, kHasWidth));
  out.Text(profile.name);
  out.Texts(profile.avoid_tags);
  out.Number(profile.tag_factors.size());
  for (const auto& [tag, factor] : profile.tag_factors) {
    out.Text(tag);
    out.Real(factor);
  }
  if (profile.width != 0) out.Real(profile.width);
}

Profile ReadProfile(Reader& in) {
  const uint64_t flags = in.Flags(kHasWidth);
  Profile profile{in.Text(), in.Texts(), {}};
  for (uint64_t left = in.UpTo(kMaxTags); left > 0; --left) {
    const std::string tag = in.Text();
    profile.tag_factors[tag] = in.Real();
  }
  if ((flags & kHasWidth) != 0) profile.width = in.Real();
  return profile;
}

void WriteFloorPlan(const FloorPlan& plan, Writer& out) {
  out.Number(kFloorPlan);
  out.Texts(plan.depots);
  out.Number(plan.floors.size());
  for (const FloorPlan::Floor& floor : plan.floors) {
    out.Text(floor.name);
    out.Real(floor.z);
    out.Number(floor.racks.size());
    for (const FloorPlan::Rack& rack : floor.racks) {
      for (const double value : {rack.x, rack.y, rack.size_x, rack.size_y}) out.Real(value);
    }
    out.Number(floor.labels.size());
    for (const FloorPlan::Label& label : floor.labels) {
      out.Text(label.text);
      for (const double value : {label.x, label.y}) out.Real(value);
    }
  }
}

FloorPlan ReadFloorPlan(Reader& in) {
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

void WriteLinkRule(const LinkRule& rule, Writer& out) {
  out.Number(kLinkRule);
  for (const double value : {rule.radius, rule.max_slope_degrees, rule.eye_height, rule.tile_size})
    out.Real(value);
  out.Number(rule.mesh.vertices.size());
  for (const Position& vertex : rule.mesh.vertices) {
    for (const double value : {vertex.x, vertex.y, vertex.z}) out.Real(value);
  }
  out.Number(rule.mesh.triangles.size());
  for (const auto& corners : rule.mesh.triangles) {
    for (const uint32_t corner : corners) out.Number(corner);
  }
  rule.walls ? WriteGrid(*rule.walls, out) : out.Number(0);
}

LinkRule ReadLinkRule(Reader& in) {
  LinkRule rule{.radius = in.Real(),
                .max_slope_degrees = in.Real(),
                .eye_height = in.Real(),
                .tile_size = in.Real()};
  for (uint64_t left = in.Number(); left > 0 && !in.failed(); --left)
    rule.mesh.vertices.push_back({in.Real(), in.Real(), in.Real()});
  rule.mesh.triangles.resize(in.UpTo(kMaxTriangles));
  for (auto& corners : rule.mesh.triangles) {
    for (uint32_t& corner : corners) corner = in.UpTo(UINT32_MAX);
  }
  if (in.UpTo(kGrid) == kGrid) rule.walls = ReadGrid(in, /*framed=*/false);
  return rule;
}

absl::Status ReadRecord(Reader& in, GraphBuilder& builder) {
  switch (const uint64_t record = in.Number()) {
    case kUpAxis:
      builder.SetUpAxis(static_cast<UpAxis>(in.UpTo(Raw(UpAxis::kX))));
      return absl::OkStatus();
    case kLinkRule:
      return builder.SetLinkRule(ReadLinkRule(in));
    case kWaypoints:
      builder.MakeWaypoints(in.Real());
      return absl::OkStatus();
    case kGrid:
    case kFramedGrid:
      builder.SetGrid(ReadGrid(in, record == kFramedGrid));
      return absl::OkStatus();
    case kNode:
      return builder.AddNode(ReadNode(in));
    case kEdge:
      return builder.AddEdge(ReadEdge(in));
    case kProfile:
      return builder.AddProfile(ReadProfile(in));
    case kGeographic:
      builder.SetGeographic();
      return absl::OkStatus();
    case kFloorPlan:
      return builder.SetFloorPlan(ReadFloorPlan(in));
    default:
      in.Require(false);
      return absl::OkStatus();
  }
}

}  // namespace

std::string EncodeGraph(const Graph& graph) {
  Writer out(kMagic);
  if (graph.up_axis() != UpAxis::kZ) {
    out.Number(kUpAxis);
    out.Number(Raw(graph.up_axis()));
  }
  if (const Grid* grid = graph.source_grid()) WriteGrid(*grid, out);
  for (const NodeIndex node : graph.nodes()) WriteNode(graph, node, out);
  for (const Edge& edge : graph.listed_edges()) {
    if (!edge.is_link) WriteEdge(graph, edge, out);
  }
  for (const Profile& profile : graph.profiles()) WriteProfile(profile, out);
  if (graph.geographic()) out.Number(kGeographic);
  if (!graph.floor_plan().empty()) WriteFloorPlan(graph.floor_plan(), out);
  if (graph.link_rule()) WriteLinkRule(*graph.link_rule(), out);
  if (graph.open_floor()) {
    out.Number(kWaypoints);
    out.Real(graph.open_floor()->agent_width());
  }
  return std::move(out).Take();
}

absl::StatusOr<std::shared_ptr<const Graph>> DecodeGraph(std::string_view bytes,
                                                         Reservation* memory) {
  Reader in(bytes.substr(std::min(kMagic.size(), bytes.size())));
  in.Require(bytes.starts_with(kMagic));
  GraphBuilder builder("", memory);
  builder.SetStored();
  while (!in.done()) SP_RETURN_IF_ERROR(ReadRecord(in, builder));
  if (in.failed()) {
    return absl::DataLossError("the stored map is damaged, or was written by a newer Signpost");
  }
  return std::move(builder).Build();
}

std::string EncodeEdits(std::span<const Edit> edits) {
  Writer out("");
  for (const Edit& edit : edits) {
    const bool has_said = edit.target.said != decltype(edit.target.said)();
    out.Number(Raw(edit.target.kind));
    out.Number((edit.closed ? kSetsClosed : 0) | (edit.closed == true ? kIsClosed : 0) |
               (edit.cost_factor ? kSetsFactor : 0) | (has_said ? kHasSaid : 0));
    out.Number(edit.target.source);
    out.Number(edit.target.target);
    out.Text(edit.target.text);
    if (edit.cost_factor) out.Real(*edit.cost_factor);
    if (!has_said) continue;
    for (const EditTarget::Said& said : edit.target.said) {
      out.Number(said.index());
      if (const auto* name = std::get_if<std::string>(&said)) out.Text(*name);
      if (const auto* cell = std::get_if<Position>(&said)) {
        out.Real(cell->x);
        out.Real(cell->y);
      }
      if (const auto* crossing = std::get_if<Crossing>(&said)) {
        out.Text(crossing->stem);
        out.Text(crossing->next_bay);
      }
    }
  }
  return std::move(out).Take();
}

absl::StatusOr<std::vector<Edit>> DecodeEdits(std::string_view bytes) {
  std::vector<Edit> edits;
  Reader in(bytes);
  while (!in.done()) {
    const auto kind = static_cast<EditTarget::Kind>(in.UpTo(EditTarget::kKindCount - 1));
    const uint64_t flags = in.Flags(kSetsClosed | kIsClosed | kSetsFactor | kHasSaid);
    Edit& edit = edits.emplace_back(Edit{
        {kind, static_cast<NodeId>(in.Number()), static_cast<NodeId>(in.Number()), in.Text()}});
    if ((flags & kSetsClosed) != 0) edit.closed = (flags & kIsClosed) != 0;
    if ((flags & kSetsFactor) != 0) edit.cost_factor = in.Real();
    if ((flags & kHasSaid) == 0) continue;
    for (EditTarget::Said& said : edit.target.said) {
      const uint64_t form = in.UpTo(3);
      if (form == 1) said = in.Text();
      if (form == 2) said = Position{in.Real(), in.Real()};
      if (form == 3) said = Crossing{in.Text(), in.Text()};
    }
  }
  if (in.failed())
    return absl::DataLossError("the stored edits are damaged; delete the map and upload it again");
  return edits;
}

}  // namespace signpost
