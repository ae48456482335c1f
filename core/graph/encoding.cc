#include "core/graph/encoding.h"

#include <algorithm>
#include <bit>

#include "core/graph/builder.h"

namespace signpost {
namespace {

constexpr std::string_view kMagic = "signpost-map-1\n";

// A record's first byte. New kinds and flags can be added without changing any existing map's hash.
enum Record : uint8_t { kUpAxis = 1, kGrid = 2, kNode = 3, kEdge = 4, kProfile = 5 };
enum Flag : uint8_t { kHasNote = 1, kHasPosition = 2, kHasMoveMod = 4, kOneWay = 8 };

class Writer {
 public:
  void Number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }
  void Real(double value) {
    const auto bits = std::bit_cast<uint64_t>(value);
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
    if (note.empty()) return;
    Text(note.name);
    Texts(note.tags);
  }
  std::string Take() && { return std::move(bytes_); }

 private:
  std::string bytes_{kMagic};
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
  std::vector<std::string> Texts() {
    std::vector<std::string> texts(UpTo(kMaxTags));
    for (std::string& text : texts) text = Text();
    return texts;
  }
  Note NoteIf(uint64_t flags) { return (flags & kHasNote) != 0 ? Note{Text(), Texts()} : Note{}; }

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

void WriteGrid(const Grid& grid, Writer& out) {
  out.Number(kGrid);
  out.Number(grid.width);
  out.Number(grid.height);
  out.Number(grid.diagonals ? 1 : 0);
  out.Number(Raw(grid.corner_cutting));
  out.Number(grid.terrain_costs.size());
  for (const double cost : grid.terrain_costs) out.Real(cost);
  out.Text({reinterpret_cast<const char*>(grid.cells.data()), grid.cells.size()});
}

Grid ReadGrid(Reader& in) {
  Grid grid;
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
  const std::optional<Grid>& grid = graph.grid();
  const bool is_cell = grid && grid->HasCell(graph.id(node));
  const uint64_t flags = FlagIf(!graph.note(node).empty(), kHasNote) |
                         FlagIf(graph.has_position(node) && !is_cell, kHasPosition) |
                         FlagIf(graph.move_mod(node) != 0, kHasMoveMod);
  if (is_cell && flags == 0) return;  // The grid says it all.
  out.Number(kNode);
  out.Number(flags);
  out.Number(graph.id(node));
  if ((flags & kHasPosition) != 0) {
    const Position& position = graph.position(node);
    for (const double value : {position.x, position.y, position.z}) out.Real(value);
  }
  if ((flags & kHasMoveMod) != 0) out.Real(graph.move_mod(node));
  out.NoteIfAny(graph.note(node));
}

NodeSpec ReadNode(Reader& in) {
  const uint64_t flags = in.UpTo(kHasNote | kHasPosition | kHasMoveMod);
  NodeSpec node{.id = static_cast<NodeId>(in.Number())};
  if ((flags & kHasPosition) != 0) node.position = Position{in.Real(), in.Real(), in.Real()};
  if ((flags & kHasMoveMod) != 0) node.move_mod = in.Real();
  node.note = in.NoteIf(flags);
  return node;
}

void WriteEdge(const Graph& graph, const Edge& edge, Writer& out) {
  out.Number(kEdge);
  out.Number(FlagIf(!graph.note(edge).empty(), kHasNote) | FlagIf(edge.one_way, kOneWay));
  out.Number(graph.id(edge.source));
  out.Number(graph.id(edge.target));
  out.Real(edge.cost);
  out.NoteIfAny(graph.note(edge));
}

EdgeSpec ReadEdge(Reader& in) {
  const uint64_t flags = in.Number();
  in.Require((flags & ~uint64_t{kHasNote | kOneWay}) == 0);
  return {.source = static_cast<NodeId>(in.Number()),
          .target = static_cast<NodeId>(in.Number()),
          .cost = in.Real(),
          .one_way = (flags & kOneWay) != 0,
          .note = in.NoteIf(flags)};
}

void WriteProfile(const Profile& profile, Writer& out) {
  out.Number(kProfile);
  out.Number(0);  // Flags; none are defined.
  out.Text(profile.name);
  out.Texts(profile.avoid_tags);
  out.Number(profile.tag_factors.size());
  for (const auto& [tag, factor] : profile.tag_factors) {
    out.Text(tag);
    out.Real(factor);
  }
}

Profile ReadProfile(Reader& in) {
  in.Require(in.Number() == 0);
  Profile profile{in.Text(), in.Texts(), {}};
  for (uint64_t left = in.UpTo(kMaxTags); left > 0; --left) {
    const std::string tag = in.Text();
    profile.tag_factors[tag] = in.Real();
  }
  return profile;
}

absl::Status ReadRecord(Reader& in, GraphBuilder& builder) {
  switch (in.Number()) {
    case kUpAxis:
      builder.SetUpAxis(static_cast<UpAxis>(in.UpTo(Raw(UpAxis::kX))));
      return absl::OkStatus();
    case kGrid:
      builder.SetGrid(ReadGrid(in));
      return absl::OkStatus();
    case kNode:
      return builder.AddNode(ReadNode(in));
    case kEdge:
      return builder.AddEdge(ReadEdge(in));
    case kProfile:
      return builder.AddProfile(ReadProfile(in));
    default:
      in.Require(false);
      return absl::OkStatus();
  }
}

}  // namespace

std::string EncodeGraph(const Graph& graph) {
  Writer out;
  if (graph.up_axis() != UpAxis::kZ) {
    out.Number(kUpAxis);
    out.Number(Raw(graph.up_axis()));
  }
  if (const std::optional<Grid>& grid = graph.grid()) WriteGrid(*grid, out);
  for (const NodeIndex node : graph.nodes()) WriteNode(graph, node, out);
  for (const Edge& edge : std::span(graph.edges()).subspan(graph.grid_edge_count())) {
    WriteEdge(graph, edge, out);
  }
  for (const Profile& profile : graph.profiles()) WriteProfile(profile, out);
  return std::move(out).Take();
}

absl::StatusOr<std::shared_ptr<const Graph>> DecodeGraph(std::string_view bytes) {
  Reader in(bytes.substr(std::min(kMagic.size(), bytes.size())));
  in.Require(bytes.starts_with(kMagic));
  GraphBuilder builder;
  while (!in.done()) SP_RETURN_IF_ERROR(ReadRecord(in, builder));
  if (in.failed()) {
    return absl::DataLossError("the stored map is damaged, or was written by a newer Signpost");
  }
  return std::move(builder).Build();
}

}  // namespace signpost
