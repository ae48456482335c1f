// A compiled map that tests edit, and ask by position.
#pragma once

#include "core/index/compiler.h"
#include "core/index/repair.h"
#include "core/query/steering/steering.h"
#include "tests/support/sketch.h"

namespace signpost::testing {

// From `first` up to, but not including, `end`.
inline std::vector<double> Steps(double first, double end, double step) {
  std::vector<double> values;
  for (int i = 0; first + i * step < end; ++i) values.push_back(first + i * step);
  return values;
}

// A profile of this width, or for 0 the default one.
inline Profile OfWidth(double width) {
  Profile profile;
  profile.name = width > 0 ? "wide" : "";
  profile.width = width;
  return profile;
}

struct Arena {
  explicit Arena(std::shared_ptr<const Graph> map, const Profile& profile = {})
      : graph(std::move(map)), index(Must(Compile(graph, {}))), spatial(graph) {
    if (!profile.name.empty())
      index = Must(CompileBeside(index, std::make_shared<Costs>(graph, profile), {}));
  }

  void Apply(const Edit& edit) {
    Must(edits.Add(*graph, edit));
    index = Must(ApplyEdits(index, edits, {}));
  }
  void Close(NodeId id) { Apply({{EditTarget::Kind::kNodeId, id}, true}); }

  MapView terrain() const { return {index, spatial}; }
  Location At(const Position& position) const { return Locate(spatial, position); }
  Location Named(const std::string& name) const {
    return Location::AtNode(*graph, graph->FindName(name));
  }

  Trip TripBetween(const Position& start, const Position& goal) const {
    return FindTrip(terrain(), At(start), At(goal), /*any_angle=*/true);
  }
  Steering SteerAlone(const Agent& agent, const SteerOptions& options = {}) const {
    Steering answer;
    Steerer(terrain(), options).Steer({&agent, 1}, {&answer, 1});
    return answer;
  }
  // `goal` must be a node.
  Steering SteerTo(const Position& agent, const Location& goal, double radius = 0,
                   NodeIndex heading = kNoNode) const {
    return SteerAlone({agent, graph->id(goal.node), heading}, {radius});
  }
  Steering SteerTo(const Position& agent, const Position& goal, double radius = 0,
                   NodeIndex heading = kNoNode) const {
    return SteerAlone({agent, goal, heading}, {radius});
  }

  std::shared_ptr<const Graph> graph;
  Index index;
  SpatialIndex spatial;
  Edits edits;
};

}  // namespace signpost::testing
