#include "core/query/steering/steering.h"

#include <absl/hash/hash.h>

#include <cassert>

#include "core/query/nearest_reachable.h"
#include "core/query/steering/cell_steering.h"
#include "core/query/steering/ground_steering.h"
#include "core/query/steering/walker.h"

namespace signpost {

class Steerer::Batch {
 public:
  Batch(const MapView& map, SteerOptions options)
      : map_(map),
        graph_(map.graph()),
        options_(std::move(options)),
        locating_{.limits = options_.limits,
                  .keep_place_in_cell = true,
                  .edge_reach = std::min(options_.arrive_radius, 0.5)},
        node_to_middle_(MiddleOfBody(map.costs())),
        nearest_(map_, options_.abandoned) {
    if (graph_.grid()) across_cells_.emplace(map_, options_);
    if (graph_.ground() != nullptr) {
      over_ground_.emplace(map_, options_);
    } else if (!map.spatial.has_only_floor()) {
      recent_goals_.resize(kRecentGoals);
    }
  }

  void SteerBlock(std::span<const Agent> agents, std::span<Steering> answers) {
    if (over_ground_) {
      std::ranges::transform(agents, answers.begin(),
                             [this](const Agent& agent) { return SteerOverGround(agent); });
      return;
    }
    for (size_t i = 0; i < agents.size(); ++i) {
      starts_[i] = LocateBody(agents[i].position);
      LocateGoal(agents[i].goal, goals_[i]);
    }
    Route(agents, starts_, goals_, answers);
    for (size_t i = 0; i < agents.size(); ++i) {
      Steering& answer = answers[i];
      if (answer.outcome == Outcome::kUnreachable && options_.allow_partial &&
          RouteAsNearAsPossible(agents[i], starts_[i], goals_[i], answer))
        continue;
      answer.point = answer.outcome == Outcome::kFound ? GivenPointOf(answer) : agents[i].position;
      answer.ends_route = answer.next == goals_[i].node;
    }
  }

 private:
  static constexpr size_t kRecentGoals = 64;

  struct RecentGoal {
    Position given{NAN};
    Location location;
  };

  // A goal on the ground, and once it is needed, the nearest place to it that some agent could
  // reach.
  struct GroundGoal {
    Place place;
    Location location;
    GroundRouter::Goal aim;
    std::optional<GroundRouter::Goal> nearest{};
  };

  Steering SteerOverGround(const Agent& agent) {
    const Location start = LocateBody(agent.position);
    if (const std::optional<Steering> under_way = over_ground_->KeepGoing(agent, start))
      return *under_way;
    GroundGoal& goal = GroundGoalAt(agent.goal);
    const auto steer = [&](const Location& end, GroundRouter::Goal& aim) {
      Steering answer = SteerOne(map_, start, end, options_.arrive_radius,
                                 [&] { return over_ground_->Steer(agent, start, aim); });
      answer.point = answer.outcome == Outcome::kFound ? GivenPointOf(answer) : agent.position;
      return answer;
    };
    const Steering answer = steer(goal.location, goal.aim);
    if (answer.outcome != Outcome::kUnreachable || !options_.allow_partial) return answer;
    AimAsNearAsPossible(start, goal);
    Steering towards = steer(goal.nearest->location, *goal.nearest);
    if (!HasRoute(towards.outcome)) return answer;
    towards.outcome = Outcome::kPartial;
    towards.mark = 0;
    return towards;
  }

  GroundGoal& GroundGoalAt(const Place& place) {
    const auto* given = std::get_if<Position>(&place);
    const auto* id = std::get_if<NodeId>(&place);
    const size_t hash = given != nullptr ? absl::HashOf(given->x, given->y, given->z)
                                         : absl::HashOf(id != nullptr ? *id : 0);
    std::unique_ptr<GroundGoal>& goal = ground_goals_[hash % kRecentGoals];
    if (goal && goal->place == place) return *goal;
    Location location;
    LocateGoal(place, location);
    goal = std::make_unique<GroundGoal>(place, location, over_ground_->router().Aim(location));
    return *goal;
  }

  // Two starts that can reach each other have the same nearest place.
  void AimAsNearAsPossible(const Location& start, GroundGoal& goal) {
    GroundRouter& router = over_ground_->router();
    if (!graph_.has_surface()) {
      goal.nearest = router.Aim(Location::AtNode(graph_, nearest_.Find(start, goal.location)));
      return;
    }
    if (goal.nearest && goal.nearest->location.known()) {
      GroundRouter::Goal back = router.Aim(start);
      if (router.Find(start, *goal.nearest).found() &&
          router.Find(goal.nearest->location, back).found())
        return;
    }
    goal.nearest = router.Aim(router.NearestReachable(start, goal.location));
  }

  Location LocateBody(const Position& given) const {
    // A body that is centred on a cell's middle lies evenly over two ways to place it. It takes
    // that cell as its node, as it does in every other call.
    constexpr double kShortOfATie = 1 - 1e-9;
    const absl::StatusOr<Position> position = graph_.FromGiven(given);
    if (!position.ok()) return {};
    if (node_to_middle_ == Position{}) return Locate(map_.spatial, *position, locating_);
    // A game rounds the body's middle to single precision, and not its node.
    const Position node{std::floor(position->x), std::floor(position->y), position->z};
    const bool is_at_node = map_.extent().Coincide(*position, node + node_to_middle_);
    return Locate(map_.spatial, is_at_node ? node : *position - node_to_middle_ * kShortOfATie,
                  locating_);
  }

  // Where locating takes a search, the agents that share a goal share that.
  void LocateGoal(const Place& goal, Location& location) {
    const auto* given = std::get_if<Position>(&goal);
    if (given == nullptr) {
      const auto* id = std::get_if<NodeId>(&goal);
      location = Location::AtNode(graph_, id != nullptr ? graph_.FindId(*id) : kNoNode);
    } else if (recent_goals_.empty()) {
      location = LocateBody(*given);
    } else {
      RecentGoal& recent = recent_goals_[absl::HashOf(given->x, given->y, given->z) % kRecentGoals];
      if (recent.given != *given) recent = {*given, LocateBody(*given)};
      location = recent.location;
    }
  }

  // The answers' points are in the graph's coordinates.
  void Route(std::span<const Agent> agents, std::span<const Location> starts,
             std::span<const Location> goals, std::span<Steering> answers) {
    const uint64_t answered =
        across_cells_ ? across_cells_->Steer(agents, starts, goals, answers) : 0;
    for (size_t i = 0; i < agents.size(); ++i) {
      const bool has_answer = (answered >> i & 1) != 0;
      if (has_answer && !MayBeOnListedEdge(starts[i], agents[i].heading)) continue;
      const double radius = options_.arrive_radius;
      const Steering alone = SteerOne(map_, starts[i], goals[i], radius, [&] {
        return SteerOnGraph(map_, starts[i], goals[i], radius, agents[i].heading);
      });
      // The two may break a tie differently, so only one of them steers an agent among its cells.
      if (!has_answer || !KeepsToCells(starts[i].node, alone)) answers[i] = alone;
    }
  }

  // Whether the answer leads to the middle of `cell`, or along a step out of it.
  bool KeepsToCells(NodeIndex cell, const Steering& answer) const {
    if (answer.outcome != Outcome::kFound) return false;
    if (answer.arc == kNoArc) return answer.next == cell;
    return graph_.is_grid_step(answer.arc) &&
           (answer.next == cell || graph_.tail(answer.arc) == cell);
  }

  // For an agent in a cell. Such an edge may be a bridge over that cell.
  bool MayBeOnListedEdge(const Location& agent, NodeIndex heading) const {
    if (graph_.listed_edges().empty()) return false;
    if (!agent.edges.empty()) return true;
    if (heading == kNoNode || !graph_.has_position(heading)) return false;
    Spend(map_.work, graph_.incoming(heading).size());
    const double reach = options_.arrive_radius + map_.extent().tolerance();
    return std::ranges::any_of(graph_.incoming(heading), [&](ArcIndex arc) {
      if (graph_.is_grid_step(arc) || !graph_.has_position(graph_.tail(arc))) return false;
      return DistanceToSegment(graph_.position(graph_.tail(arc)), graph_.position(heading),
                               agent.point) <= reach;
    });
  }

  // Gives the agent the whole answer for the nearest node that it can reach, or returns false.
  bool RouteAsNearAsPossible(const Agent& agent, const Location& start, const Location& goal,
                             Steering& answer) {
    const Location nearest = Location::AtNode(graph_, nearest_.Find(start, goal));
    if (!nearest.known()) return false;
    Steering towards;
    Route({&agent, 1}, {&start, 1}, {&nearest, 1}, {&towards, 1});
    if (!HasRoute(towards.outcome)) return false;
    answer = towards;
    answer.point = towards.outcome == Outcome::kFound ? GivenPointOf(towards) : agent.position;
    answer.outcome = Outcome::kPartial;
    answer.ends_route = answer.next == nearest.node;
    return true;
  }

  Position GivenPointOf(const Steering& found) const {
    // A node's own degrees are exact, and those that come from metres are not.
    if (found.point_is_node && graph_.geographic()) return graph_.given_position(found.next);
    return graph_.AsGiven(found.point + node_to_middle_);
  }

  const MapView map_;
  const Graph& graph_;
  const SteerOptions options_;
  const LocateOptions locating_;
  const Position node_to_middle_;  // A body of an even width has its middle between cells.
  std::optional<CellSteerer> across_cells_;
  std::optional<GroundSteerer> over_ground_;
  std::array<std::unique_ptr<GroundGoal>, kRecentGoals> ground_goals_;  // By a hash of the place.
  NearestReachable nearest_;
  std::vector<RecentGoal> recent_goals_;  // By a hash of the position.
  std::array<Location, kBlock> starts_;
  std::array<Location, kBlock> goals_;
};

Steerer::Steerer(const MapView& map, SteerOptions options)
    : batch_(std::make_unique<Batch>(map, std::move(options))) {}

Steerer::~Steerer() = default;

void Steerer::Steer(std::span<const Agent> agents, std::span<Steering> answers) {
  assert(answers.size() >= agents.size());
  for (size_t first = 0; first < agents.size(); first += kBlock) {
    const size_t count = std::min(kBlock, agents.size() - first);
    batch_->SteerBlock(agents.subspan(first, count), answers.subspan(first, count));
  }
}

bool IsReportedEdge(const Graph& graph, ArcIndex arc) {
  if (graph.is_grid_step(arc)) return false;
  const Note& note = graph.note(graph.edge(arc));
  return !note.name.empty() || !note.tags.empty() || graph.is_leap(arc);
}

}  // namespace signpost
