// Steering: where agents that move freely between ticks should walk next.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/query/trips.h"

namespace signpost {

// What holds for all the agents of a batch. Distances are in the graph's coordinates.
struct SteerOptions {
  // An agent this close to a point of its route is at it.
  double arrive_radius = 0;
  // An agent or a goal that would have to be moved further than this is unknown.
  NearestLimits limits{};
  // On a grid, an agent heads for the furthest point of its route that it can walk straight to.
  bool smooth = false;
  // An agent that cannot reach its goal walks as near as it can, with the outcome kPartial.
  bool allow_partial = false;
  // Polled by the floods that `allow_partial` takes on an index without labels.
  std::function<bool()> abandoned = [] { return false; };
  // A number that changes whenever the map or its edits do. See Steering::mark.
  int64_t revision = 0;
  // On a surface, an agent that has stepped a little off its line keeps the corner that it heads
  // for.
  bool may_stray = false;
};

// An agent and its goal. Positions are as users give them, and are those of the body's middle.
struct Agent {
  Position position;
  // An id or a position. Anything else is an unknown goal.
  Place goal;
  // The node that the agent was last sent to, if any. While the agent is within arrive_radius of
  // an edge to that node, it is on that edge even if another is nearer.
  NodeIndex heading = kNoNode;
  int64_t mark = 0;  // The one from its last answer, if any.
};

// The answer for one agent.
struct Steering {
  Outcome outcome = Outcome::kUnknownStart;
  // Where to walk straight to; or the agent's own position, if it has nowhere to go.
  Position point{};
  // The node at that point, or else the one that the agent's edge leads to; the goal's, on arrival.
  // It is kNoNode on the open floor between waypoints.
  NodeIndex next = kNoNode;
  bool point_is_node = false;
  ArcIndex arc =
      kNoArc;  // The listed edge that leads there, if the agent is on or about to take one.
  // On a surface: a negative number that says which way the agent was sent, for which goal and
  // revision; or 0. While all that holds, the next answer only checks that the way is still clear.
  int64_t mark = 0;
  // On a surface: where the straight line ends, if the point is only a change of slope on it.
  std::optional<Position> bend{};
  bool ends_route = false;  // On a grid or a surface: that line is the last.
};

// Steers the agents of one batch. An agent is sent along its edge to the end that is the better way
// to the goal, so it finishes an edge before it turns. It is never sent through a wall that the map
// knows, and has arrived only if all that is left of its route is within its radius.
//
// One agent never changes another's answer. The steerer only remembers work that agents can share,
// such as locating a goal. The map must outlive it. Not thread-safe.
class Steerer {
 public:
  // So many agents take each step together, so that their waits for memory overlap.
  static constexpr size_t kBlock = 64;

  Steerer(const MapView& map, SteerOptions options);
  ~Steerer();

  // Sets answers[i] for each of `agents`. A position that is not finite is unknown.
  void Steer(std::span<const Agent> agents, std::span<Steering> answers);

 private:
  class Batch;
  std::unique_ptr<Batch> batch_;
};

// Whether a game must hear that an agent takes the edge: it has a name or tags, or is a leap.
bool IsReportedEdge(const Graph& graph, ArcIndex arc);

}  // namespace signpost
