// Routes as straight lines over the ground of a surface, or of a map of waypoints.
#pragma once

#include <optional>
#include <vector>

#include "core/graph/walkways.h"

namespace signpost {

// A start or a goal. It may be on the ground, on listed edges, or both.
struct WalkEnd {
  // How the end is joined to a node other than over the open ground.
  struct Join {
    NodeIndex node;
    ArcIndex arc = kNoArc;  // The edge of which a part is walked, if any.
    double cost = 0;
  };

  Position point;
  std::optional<Spot> spot{};
  NodeIndex node = kNoNode;  // If it is one.
  Vertex gate = kNoVertex;   // The gate whose cell a start is in.
  std::vector<Join> joins{};
};

// A point of a walk, and the straight line that leads to it.
struct Bend {
  Position point;
  std::optional<Spot> spot{};
  NodeIndex node = kNoNode;
  ArcIndex arc = kNoArc;  // If the line is a listed edge, or a part of one.
  double cost = 0;
  Vertex vertex = kNoVertex;
};

// A route from its start, which is the first bend, to its goal. It has no bends if there is none.
struct Walk {
  bool found() const { return !bends.empty(); }
  // Adds a bend, or joins it with the last one if they are the same place.
  void Add(const Bend& bend) {
    cost = (found() ? cost : 0) + bend.cost;
    if (!found() || bend.point != bends.back().point || bend.arc != kNoArc ||
        (bend.node != bends.back().node && bend.node != kNoNode && bends.back().node != kNoNode))
      return bends.push_back(bend);
    bends.back().cost += bend.cost;
    if (bend.node != kNoNode) bends.back().node = bend.node;
  }

  std::vector<Bend> bends{};
  double cost = INFINITY;
};

}  // namespace signpost
