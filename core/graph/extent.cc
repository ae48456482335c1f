#include "core/graph/extent.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/surface/ground.h"

namespace signpost {
namespace {

constexpr double kToleranceOfDiagonal = 1e-6;
// One node far from the rest must not blur the others.
constexpr double kMaxToleranceOfEdge = 0.01;
constexpr double kMaxRoundingOfEdge = 0.01;
constexpr double kMinTolerance = 1e-9;

double MedianEdgeLength(const Graph& graph, double otherwise) {
  constexpr size_t kSamples = 1'000;
  std::vector<double> lengths;
  const size_t count = graph.edges().size();
  for (size_t i = 0; i < count; i += count / kSamples + 1) {
    const Edge& edge = graph.edges()[static_cast<EdgeIndex>(i)];
    if (!graph.has_position(edge.source) || !graph.has_position(edge.target)) continue;
    const double length = Distance(graph.position(edge.source), graph.position(edge.target));
    if (length > 0) lengths.push_back(length);
  }
  if (lengths.empty()) return otherwise;
  std::ranges::nth_element(lengths, lengths.begin() + std::ssize(lengths) / 2);
  return lengths[lengths.size() / 2];
}

}  // namespace

Extent::Extent(const Graph& graph) : up_(graph.up_axis()), frame_(graph.frame()) {
  bool empty = true;
  const auto add = [&](const Position& point) {
    if (std::exchange(empty, false)) box_ = {point, point};
    box_.Add(point);
  };
  for (const NodeIndex node : graph.nodes()) {
    if (graph.has_position(node)) add(graph.position(node));
  }
  if (const Grid* grid = graph.source_grid()) {
    add({});
    add(grid->PositionOf(std::ssize(grid->cells) - 1));
  }
  if (graph.has_surface()) {
    add(graph.ground()->surface().box().low);
    add(graph.ground()->surface().box().high);
  }
  diagonal_ = Distance(box_.low, box_.high);
  usual_edge_length_ = graph.source_grid() != nullptr ? 1 : MedianEdgeLength(graph, diagonal_);
  // Doubles themselves are this coarse only at the far end of their range.
  const double rounding = 4 * std::numeric_limits<double>::epsilon() *
                          std::max(Distance(box_.low, {}), Distance(box_.high, {}));
  tolerance_ = std::max(
      {std::min(kToleranceOfDiagonal * diagonal_, kMaxToleranceOfEdge * usual_edge_length_),
       rounding, kMinTolerance});
}

bool Extent::Coincide(const Position& position, const Position& point) const {
  const Position offset = position - point;
  const double squared = Dot(offset, offset);
  if (squared <= tolerance_ * tolerance_) return true;
  const double max_rounding = kMaxRoundingOfEdge * usual_edge_length_;
  if (squared > max_rounding * max_rounding) return false;
  // The game rounds its own coordinates, and not those of the cells.
  const Position given = frame_ ? frame_->ToWorld(position) : position;
  const Position exact = frame_ ? frame_->ToWorld(point) : point;
  const double slack = tolerance_ * (frame_ ? frame_->resolution : 1);
  const auto is_rounded = [slack](double value, double from) {
    return std::min(std::abs(value - from), std::abs(value - static_cast<float>(from))) <= slack;
  };
  return is_rounded(given.x, exact.x) && is_rounded(given.y, exact.y) &&
         is_rounded(given.z, exact.z);
}

}  // namespace signpost
