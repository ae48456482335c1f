// The size of a map, and the tolerances that follow from it.
#pragma once

#include "core/graph/graph.h"
#include "core/map/geometry.h"

namespace signpost {

// How large a map is, and what follows from that: which positions are too far away to be meant for
// it, and which are too close together to tell apart. Neither depends on where the map lies.
// Immutable and thread-safe. The constructor takes a pass over the nodes.
class Extent {
 public:
  explicit Extent(const Graph& graph);

  // Whether the position is further outside the map's bounding box than the box's diagonal. Never
  // true on a map of one point.
  bool IsFarOutside(const Position& position) const {
    return diagonal_ > 0 && box_.SquaredDistance(position) > diagonal_ * diagonal_;
  }
  // How far the position is above or below the box.
  double HeightOutside(const Position& position) const {
    return std::abs(Height(box_.OffsetOf(position), up_));
  }
  double DistanceOutside(const Position& position) const {
    return std::sqrt(box_.SquaredDistance(position));
  }
  double diagonal() const { return diagonal_; }

  // Distances that differ by no more than this are equal.
  double tolerance() const { return tolerance_; }
  // Whether `position` is `point`, as far as a caller could say. A game that keeps its positions
  // in single precision has arrived when it has the nearest such numbers.
  bool Coincide(const Position& position, const Position& point) const;

  // Returns the median length of a sample of the edges, or the diagonal if none has a length. On a
  // grid or a map of waypoints it is 1.
  double usual_edge_length() const { return usual_edge_length_; }

 private:
  UpAxis up_;
  std::optional<Grid::Frame> frame_;
  Box box_;
  double diagonal_ = 0;
  double usual_edge_length_ = 0;
  double tolerance_ = 0;
};

}  // namespace signpost
