#include "core/query/outline.h"

#include "core/map/geometry.h"

namespace signpost {
namespace {

using LineKind = OutlineLine::Kind;

// A hub has no "straight on" that is worth the search.
constexpr size_t kMaxArcsFollowed = 16;

// Joins edges into lines for Outline(), and remembers which edges it has drawn.
class Outliner {
 public:
  explicit Outliner(const Costs& costs)
      : graph_(costs.graph()),
        open_arcs_(graph_.edges().size(), 0),
        drawn_(graph_.edges().size()),
        costs_(costs) {
    for (const ArcIndex arc : graph_.heads().keys())
      open_arcs_[graph_.edge_index(arc)] += costs.open(arc) ? 1 : 0;
  }

  // The line through `arc`, unless it has been drawn or is better drawn along another arc.
  std::optional<OutlineLine> Take(ArcIndex arc) {
    if (!NeedsDrawing(arc)) return std::nullopt;
    drawn_[Raw(graph_.edge_index(arc))] = true;
    OutlineLine line{graph_.tail(arc), graph_.head(arc), KindOf(arc)};
    while (Extend(line, graph_.arcs(line.to), /*forwards=*/true)) {
    }
    while (Extend(line, graph_.incoming(line.from), /*forwards=*/false)) {
    }
    return line;
  }

 private:
  LineKind KindOf(ArcIndex arc) const {
    // Two one-way edges may make one two-way lane.
    if (const Range<ArcIndex> onward = graph_.arcs(graph_.head(arc));
        graph_.edge(arc).one_way && costs_.open(arc) && onward.size() <= kMaxArcsFollowed) {
      for (const ArcIndex back : onward) {
        if (graph_.head(back) == graph_.tail(arc) && costs_.open(back) &&
            !graph_.is_on_surface(back))
          return LineKind::kTwoWay;
      }
    }
    return std::array{LineKind::kClosed, LineKind::kOneWay,
                      LineKind::kTwoWay}[open_arcs_[graph_.edge_index(arc)]];
  }

  bool NeedsDrawing(ArcIndex arc) const {
    return !graph_.is_grid_step(arc) && !graph_.is_on_surface(arc) &&
           !drawn_[Raw(graph_.edge_index(arc))] && graph_.has_position(graph_.tail(arc)) &&
           graph_.has_position(graph_.head(arc)) &&
           (costs_.open(arc) || KindOf(arc) == LineKind::kClosed);
  }

  template <class Arcs>
  bool Extend(OutlineLine& line, const Arcs& arcs, bool forwards) {
    if (arcs.size() > kMaxArcsFollowed) return false;
    const Position along = graph_.position(line.to) - graph_.position(line.from);
    for (const ArcIndex arc : arcs) {
      if (!NeedsDrawing(arc) || KindOf(arc) != line.kind) continue;
      const Position step = graph_.position(graph_.head(arc)) - graph_.position(graph_.tail(arc));
      if (Dot(along, step) <= (1 - 1e-9) * std::sqrt(Dot(along, along) * Dot(step, step))) continue;
      drawn_[Raw(graph_.edge_index(arc))] = true;
      if (forwards) line.to = graph_.head(arc);
      if (!forwards) line.from = graph_.tail(arc);
      return true;
    }
    return false;
  }

  const Graph& graph_;
  Array<EdgeIndex, uint8_t> open_arcs_;
  std::vector<bool> drawn_;
  const Costs& costs_;
};

}  // namespace

std::optional<std::vector<OutlineLine>> Outline(const Costs& costs, size_t max_lines) {
  Outliner outliner(costs);
  std::vector<OutlineLine> lines;
  for (const ArcIndex arc : costs.graph().heads().keys()) {
    if (const std::optional<OutlineLine> line = outliner.Take(arc)) lines.push_back(*line);
    if (lines.size() > max_lines) return std::nullopt;
  }
  return lines;
}

}  // namespace signpost
