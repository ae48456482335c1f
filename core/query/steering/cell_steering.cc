#include "core/query/steering/cell_steering.h"

#include <algorithm>
#include <cassert>

#include "core/graph/pace.h"
#include "core/query/steering/walker.h"

namespace signpost {
namespace {

// A square as wide as a cell touches the cells whose middles are this near. It may brush others.
constexpr double kReachOfCellWideSquare = 1 - 1e-9;
// A point may not even touch a corner.
constexpr double kReachOfPoint = 0.5 + 1e-9;
// A cost from the index may be this much less than the true one. See TickScale.
constexpr double kRoundingOfTicks = 2e-4;
// A game that keeps its positions in single precision strays from a line by less than this.
constexpr double kRoundingSlack = 1e-3;
constexpr uint32_t kShortestStride = 6;

double SlackOf(const Costs& costs) {
  return (static_cast<double>(costs.footprint()) - costs.profile().width) / 2 + kRoundingSlack;
}

}  // namespace

CellSteerer::CellSteerer(const MapView& map, const SteerOptions& options)
    : map_(map),
      graph_(map.graph()),
      grid_(*graph_.grid()),
      plain_(map.costs().plain_cells()),
      options_(options),
      radius_(std::max(options.arrive_radius, map.extent().tolerance())),
      is_point_(map.costs().profile().width == 0),
      slack_(SlackOf(map.costs())),
      steps_per_label_(kStepsPerLookup * map.index.lookup_slowdown()),
      has_one_terrain_(grid_.terrain_costs.size() == 1),
      has_only_usual_steps_(has_one_terrain_ && plain_.has_all_open_cells() &&
                            graph_.listed_edges().empty() && graph_.notes().size() == 1) {}

uint64_t CellSteerer::Steer(std::span<const Agent> agents, std::span<const Location> starts,
                            std::span<const Location> goals, std::span<Steering> answers) {
  assert(agents.size() <= Steerer::kBlock);
  uint64_t answered = 0;
  size_t count = 0;
  std::array<uint8_t, Steerer::kBlock> keeping;
  size_t keeping_count = 0;
  for (size_t i = 0; i < agents.size(); ++i) {
    if (!Begin(starts[i], goals[i], walks_[i])) continue;
    if (HasArrived(walks_[i])) {
      answers[i] = ArrivedAt(graph_, goals[i]);
      answered |= uint64_t{1} << i;
    } else if (options_.smooth && has_only_usual_steps_ && goals[i].cell &&
               Sees(walks_[i], goals[i].node)) {
      walks_[i].target = goals[i].node;  // No route could be better, so none is followed.
    } else if (options_.smooth && MayKeep(agents[i].heading, walks_[i])) {
      walks_[i].target = agents[i].heading;
      keeping[keeping_count++] = static_cast<uint8_t>(i);
    } else {
      going_[count++] = static_cast<uint8_t>(i);
    }
  }
  count = DropTargetsOffRoute(std::span(keeping).first(keeping_count), count);
  if (map_.index.answers_by_lookup()) {
    FollowTogether(count);
  } else {
    for (const uint8_t i : std::span(going_).first(count)) FollowWholeRoute(walks_[i]);
  }
  for (size_t i = 0; i < agents.size(); ++i) {
    if (Answer(walks_[i], answers[i])) answered |= uint64_t{1} << i;
  }
  return answered;
}

bool CellSteerer::Begin(const Location& agent, const Location& goal, Walk& walk) const {
  walk.agent = &agent;
  walk.goal = &goal;
  walk.target = kNoNode;
  walk.steps = walk.unseen_count = 0;
  const bool goal_is_one_node =
      goal.cell || (goal.node != kNoNode && goal.edges.empty() && graph_.has_position(goal.node));
  if (!agent.cell || !agent.is_exact || !goal_is_one_node || agent.node == goal.node) return false;
  walk.middle = grid_.PositionOf(*agent.cell);
  walk.terrain = grid_.cells[*agent.cell];
  return PlaceEye(walk);
}

bool CellSteerer::HasArrived(const Walk& walk) const {
  const Location& goal = *walk.goal;
  // A body with a width may not fit anywhere but the middle of a cell.
  const Position offset = (is_point_ ? goal.point : graph_.position(goal.node)) - walk.agent->given;
  return goal.cell && Dot(offset, offset) <= radius_ * radius_ && Sees(walk, goal.node);
}

// An agent keeps its last target while that is in a straight walk, and on an optimal route. Looking
// further at every tick would bend its way a little at a time, all round each corner.
bool CellSteerer::MayKeep(NodeIndex heading, const Walk& walk) const {
  if (heading == kNoNode || heading == walk.agent->node || !graph_.is_cell(heading) ||
      !graph_.note(heading).tags.empty() || IsAt(walk, graph_.position(heading)))
    return false;
  // The square slid from the middle of the cell where the target was chosen, and may not from the
  // middle of this one. So a point asks only about its own line.
  const bool is_in_straight_walk =
      is_point_ ? IsClear(walk, walk.agent->point, PointIn(heading, walk), kReachOfPoint)
                : Sees(walk, heading);
  return is_in_straight_walk && map_.index.answers_by_lookup();
}

// Plain steps of its own terrain lead each of these agents straight to the target that it had.
size_t CellSteerer::DropTargetsOffRoute(std::span<const uint8_t> keeping, size_t going_count) {
  if (keeping.empty() || !Spend(map_.work, 2 * steps_per_label_ * keeping.size()))
    return going_count;
  std::array<NodeIndex, 2 * Steerer::kBlock> starts;
  std::array<NodeIndex, 2 * Steerer::kBlock> goals;
  std::array<Ticks, 2 * Steerer::kBlock> ticks;
  size_t count = 0;
  for (const uint8_t i : keeping) {
    for (const NodeIndex start : {walks_[i].agent->node, walks_[i].target}) {
      starts[count] = start;
      goals[count++] = walks_[i].goal->node;
    }
  }
  map_.index.router().DistancesOfPairs(
      std::span(starts).first(count), std::span(goals).first(count), std::span(ticks).first(count));
  const auto cost_of = [&](size_t pair) {
    return ticks[pair] != kInfinite<Ticks> ? map_.index.scale.ToCost(ticks[pair]) : kNoRoute;
  };
  for (size_t i = 0; i < keeping.size(); ++i) {
    Walk& walk = walks_[keeping[i]];
    const double from_here = cost_of(2 * i);
    const double to_target = Measure(grid_.diagonals ? Norm::kOctile : Norm::kManhattan,
                                     graph_.position(walk.target) - walk.middle) *
                             grid_.terrain_costs[walk.terrain - 1];
    if (to_target > 0 && from_here != kNoRoute &&
        to_target * (1 - kRoundingOfTicks) + cost_of(2 * i + 1) <= from_here)
      continue;
    walk.target = kNoNode;
    going_[going_count++] = keeping[i];
  }
  return going_count;
}

// The eye is the nearest place in the agent's cell where the square overlaps only plain cells.
// Returns false if that is too far from the agent. A point's eye is the cell's middle, since the
// square that slides from there holds its line from anywhere in the cell.
bool CellSteerer::PlaceEye(Walk& walk) const {
  walk.eye = walk.middle;
  if (is_point_) return true;
  const Position offset = walk.agent->point - walk.middle;
  const auto x = static_cast<int64_t>(walk.middle.x);
  const auto y = static_cast<int64_t>(walk.middle.y);
  const int64_t beside_x = offset.x < 0 ? x - 1 : x + 1;
  const int64_t beside_y = offset.y < 0 ? y - 1 : y + 1;
  bool keeps_x = plain_.Has(beside_x, y);
  bool keeps_y = plain_.Has(x, beside_y);
  if (keeps_x && keeps_y && !plain_.Has(beside_x, beside_y)) {
    keeps_x = std::abs(offset.x) >= std::abs(offset.y);
    keeps_y = !keeps_x;
  }
  if (keeps_x) walk.eye.x = walk.agent->point.x;
  if (keeps_y) walk.eye.y = walk.agent->point.y;
  return (keeps_x || std::abs(offset.x) <= slack_) && (keeps_y || std::abs(offset.y) <= slack_);
}

void CellSteerer::FollowTogether(size_t count) {
  std::array<NodeIndex, Steerer::kBlock> heres;
  std::array<NodeIndex, Steerer::kBlock> goals;
  std::array<ArcIndex, Steerer::kBlock> arcs;
  for (size_t i = 0; i < count; ++i) {
    heres[i] = walks_[going_[i]].agent->node;
    goals[i] = walks_[going_[i]].goal->node;
  }
  const Router& router = map_.index.router();
  const size_t steps_each = map_.index.has_table() ? 2 : steps_per_label_;
  while (count > 0 && Spend(map_.work, count * steps_each)) {
    router.FirstArcs(std::span(heres).first(count), std::span(goals).first(count),
                     std::span(arcs).first(count));
    for (const ArcIndex arc : std::span(arcs).first(count)) {
      if (arc != kNoArc) Prefetch(&graph_.position(graph_.head(arc)));
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
      if (!Take(arcs[i], walks_[going_[i]])) continue;
      heres[kept] = graph_.head(arcs[i]);
      goals[kept] = goals[i];
      going_[kept++] = going_[i];
    }
    count = kept;
  }
}

// Without labels, a whole route takes about as long to find as one step.
void CellSteerer::FollowWholeRoute(Walk& walk) const {
  for (const ArcIndex arc : map_.index.router().Route(walk.agent->node, walk.goal->node)) {
    if (!Take(arc, walk)) return;
  }
}

inline bool CellSteerer::Take(ArcIndex arc, Walk& walk) const {
  if (arc == kNoArc || !(has_only_usual_steps_ || IsUsualStep(arc, walk))) {
    if (walk.unseen_count > 0) LookAtUnseen(walk);
    return false;
  }
  const NodeIndex cell = graph_.head(arc);
  const bool is_goal = cell == walk.goal->node;
  if (!options_.smooth) return PassIfReached(cell, walk) && !is_goal;
  walk.unseen[walk.unseen_count++] = cell;
  // A longer line takes longer to look along, so the looks grow further apart.
  const uint32_t stride = std::clamp(walk.steps / 4, kShortestStride, kLongestStride);
  if (walk.unseen_count < stride && !is_goal) return true;
  return LookAtUnseen(walk) && !is_goal;
}

// Without `smooth`, the target is the first cell of the route that the agent has not reached.
bool CellSteerer::PassIfReached(NodeIndex cell, Walk& walk) const {
  if (!Sees(walk, cell)) return false;
  const Position& point = graph_.position(cell);
  // An agent that is still on its way to the middle of its own cell goes there first.
  if (walk.steps == 0 && Dot(walk.agent->point - walk.middle, point - walk.middle) <= 0 &&
      !IsAt(walk, walk.middle)) {
    walk.target = walk.agent->node;
    return false;
  }
  walk.target = cell;
  ++walk.steps;
  return IsAt(walk, point);
}

// A step is usual if it costs what the agent's terrain does, and the game need not hear of it.
bool CellSteerer::IsUsualStep(ArcIndex arc, const Walk& walk) const {
  const NodeIndex cell = graph_.head(arc);
  if (!(graph_.listed_edges().empty() || graph_.is_grid_step(arc)) ||
      !graph_.note(cell).tags.empty() ||
      !(has_one_terrain_ || grid_.cells[graph_.id(cell)] == walk.terrain))
    return false;
  return plain_.has_all_open_cells() || plain_.Has(static_cast<int64_t>(graph_.position(cell).x),
                                                   static_cast<int64_t>(graph_.position(cell).y));
}

// Moves the target on to the last unseen cell and returns true; or, if that is out of sight, to
// one that is in sight while its successor is not.
bool CellSteerer::LookAtUnseen(Walk& walk) const {
  const uint32_t count = std::exchange(walk.unseen_count, 0);
  uint32_t seen = Sees(walk, walk.unseen[count - 1]) ? count : 0;
  for (uint32_t hidden = count; hidden - seen > 1;) {
    const uint32_t between = (seen + hidden) / 2;
    if (Sees(walk, walk.unseen[between - 1])) {
      seen = between;
    } else {
      hidden = between;
    }
  }
  if (seen > 0) walk.target = walk.unseen[seen - 1];
  walk.steps += seen;
  return seen == count;
}

bool CellSteerer::Sees(const Walk& walk, NodeIndex cell) const {
  return IsClear(walk, walk.eye, graph_.position(cell), kReachOfCellWideSquare);
}

bool CellSteerer::IsClear(const Walk& walk, const Position& from, const Position& to,
                          double reach) const {
  const auto has_own_terrain = [&](int64_t y, int64_t first, int64_t last) {
    if (y < 0 || y >= grid_.height || first < 0 || last >= grid_.width) return false;
    const auto run = std::span(grid_.cells).subspan(y * grid_.width + first, last - first + 1);
    return std::ranges::count(run, walk.terrain) == std::ssize(run);
  };
  const double across = std::min(std::abs(to.x - from.x), std::abs(to.y - from.y));
  const double along = std::max(std::abs(to.x - from.x), std::abs(to.y - from.y));
  if (!Spend(map_.work, static_cast<size_t>(has_one_terrain_ ? across / 4 + along / 64 : along)))
    return false;
  return plain_.AreAlong(from, to, reach) &&
         (has_one_terrain_ || AllRowsAlong(from, to, reach, has_own_terrain));
}

bool CellSteerer::IsAt(const Walk& walk, const Position& point) const {
  const Position offset = point - walk.agent->point;
  return Dot(offset, offset) <= radius_ * radius_;
}

// Where in `cell` the agent is sent. A point that looks ahead goes straight to its goal.
const Position& CellSteerer::PointIn(NodeIndex cell, const Walk& walk) const {
  const bool to_goal_itself = options_.smooth && is_point_ && cell == walk.goal->node;
  return to_goal_itself ? walk.goal->point : graph_.position(cell);
}

bool CellSteerer::Answer(const Walk& walk, Steering& answer) const {
  if (walk.target == kNoNode) return false;
  const Position& middle = graph_.position(walk.target);
  // What comes after a target that the agent has reached is unusual, or out of sight.
  if (IsAt(walk, middle) || map_.extent().Coincide(walk.agent->point, middle)) return false;
  const Position& point = PointIn(walk.target, walk);
  // Built in place, since copying a temporary of many small fields stalls.
  new (&answer) Steering{Outcome::kFound, point, walk.target, point == middle};
  return true;
}

}  // namespace signpost
