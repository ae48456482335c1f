#include "core/crowd/avoidance.h"

#include "core/crowd/jostling.h"
#include "core/crowd/near_walls.h"
#include "core/query/clear_walk.h"
#include "core/surface/ground.h"

namespace signpost {
namespace {

// As shares of a body's radius: how far from the walls it is kept beyond what it needs, and how
// much further out it aims when it goes round a corner.
constexpr double kWallMargin = 0.02;
constexpr double kCornerMargin = 0.5;

bool IsSize(double value) { return value >= 0 && value <= kMaxCoordinate; }
bool IsSound(const FreeBody& body) { return IsSize(body.radius) && IsSize(body.max_speed); }

double AssumedTick(std::span<const FreeBody> bodies) {
  double least = INFINITY;
  for (const FreeBody& body : bodies) {
    if (IsSound(body) && body.max_speed > 0) least = std::min(least, body.radius / body.max_speed);
  }
  return least < kMaxCoordinate ? std::max(1.25 * least, 0.1) : 1;
}

double DefaultArriveRadius(std::span<const FreeBody> bodies) {
  double least = INFINITY;
  for (const FreeBody& body : bodies) {
    if (IsSound(body) && body.radius > 0) least = std::min(least, body.radius);
  }
  return std::isinf(least) ? 0 : least / 4;
}

// Turns each agent's answer into a wish and the bounds of its walls, in plan.
class CrowdSteerer {
 public:
  CrowdSteerer(const MapView& map, const SteerOptions& options, double seconds, size_t agents)
      : map_(map),
        graph_(map.graph()),
        options_(options),
        seconds_(seconds),
        surface_(graph_.has_surface() ? &graph_.ground()->surface() : nullptr),
        up_(surface_ != nullptr ? graph_.up_axis() : UpAxis::kZ),
        node_to_middle_(MiddleOfBody(map.costs())),
        walls_(map) {
    jostlers_.reserve(agents);
    risings_.reserve(agents);
  }

  void Add(const Agent& agent, const FreeBody& body, Steering& answer) {
    Jostler& jostler = jostlers_.emplace_back();
    Rising& rising = risings_.emplace_back();
    if (!IsSound(body)) answer = {Outcome::kUnknownStart, agent.position};
    if (answer.outcome == Outcome::kUnknownStart) return;
    const Position place = NodePointOf(agent.position);
    const Location location = LocateBody(place);
    rising = {location.spot, Height(place, up_), body.max_speed / graph_.unit()};
    const Position velocity = IsSize(LengthOf(body.velocity)) ? body.velocity : Position{};
    jostler = {.disc = {OnGround(place, up_), body.radius / graph_.unit()},
               .velocity = OnGround(NodePointOf(agent.position + velocity) - place, up_),
               .max_speed = rising.max_speed,
               .takes_part = true};
    jostler.disc.place.z = Height(location.point, up_);
    if (answer.arc != kNoArc && !graph_.is_grid_step(answer.arc) &&
        !graph_.is_on_surface(answer.arc)) {
      FollowEdge(place, answer, jostler, rising);
    } else {
      Walk(agent, location, answer, jostler);
      if (location.spot && !surface_->is_flat()) SlowOnSlope(rising, location, jostler);
    }
  }

  // Such a body may never get into the cell that it heads for, so it must look ahead at every tick.
  bool OverhangsItsCells(const FreeBody& body) const {
    return surface_ == nullptr && walls_.ClearanceFor(body.radius / graph_.unit()) > 0.5;
  }

  std::vector<Position> Finish() && {
    const double floor_height = surface_ != nullptr ? surface_->assumed_height() : 1;
    std::vector<Position> velocities =
        Jostle(std::move(jostlers_), bounds_, seconds_, floor_height, map_.work);
    for (size_t i = 0; i < velocities.size(); ++i) {
      const Position whole = AtHeight(velocities[i], RiseOf(risings_[i], velocities[i]), up_);
      velocities[i] = graph_.frame() ? graph_.AsGiven(whole) - graph_.AsGiven({}) : whole;
    }
    return velocities;
  }

 private:
  // What decides the upward part of a velocity.
  struct Rising {
    std::optional<Spot> spot{};
    double height = 0;
    double max_speed = 0;
    double rise = 0;  // If it has no spot.
  };

  Position NodePointOf(const Position& given) const {
    return (graph_.frame() ? graph_.frame()->ToCell(given) : given) - node_to_middle_;
  }
  Location LocateBody(const Position& place) const {
    return Locate(map_.spatial, place, {.limits = options_.limits, .keep_place_in_cell = true});
  }

  // On a ladder or a bridge over the cells, a body goes straight on. A leap is the game's to play.
  void FollowEdge(const Position& place, const Steering& answer, Jostler& jostler,
                  Rising& rising) const {
    const Position way =
        graph_.is_leap(answer.arc) ? Position{} : NodePointOf(answer.point) - place;
    const Position velocity =
        way * (jostler.max_speed / std::max(LengthOf(way), jostler.max_speed * seconds_ + 1e-300));
    jostler.wish = OnGround(velocity, up_);
    jostler.is_fixed = true;
    rising.spot.reset();
    rising.rise = Height(velocity, up_);
  }

  void Walk(const Agent& agent, const Location& location, Steering& answer, Jostler& jostler) {
    const Position place{jostler.disc.place.x, jostler.disc.place.y};
    const double radius = jostler.disc.radius;
    const double clearance = walls_.ClearanceFor(radius) + kWallMargin * radius;
    const double stride = jostler.max_speed * seconds_;
    Position target = OnGround(answer.bend.value_or(NodePointOf(answer.point)), up_);
    const bool is_going = answer.point != agent.position;
    const bool is_near = is_going && Distance(place, target) < 2 * (stride + radius + clearance);
    const bool must_stop = is_going && (answer.ends_route || LeadsToEdge(answer));
    const double berth =
        must_stop || surface_ == nullptr ? clearance : clearance + kCornerMargin * radius;

    const double reach =
        std::max(stride + clearance, is_near ? Distance(place, target) + 2 * berth : 0);
    CollectWalls(location, reach, clearance, jostler);
    if (IsLost(location, place, radius) || (is_going && SqueezesThrough(location, target)))
      walls_.Clear();
    if (is_near && !LeadsToEdge(answer)) target = walls_.AwayFromWalls(target, berth);

    if (must_stop) jostler.to_stop = Distance(place, target);
    // A goal may be so near to a wall that the body cannot stand on it.
    if (must_stop && jostler.to_stop <= options_.arrive_radius && !LeadsToEdge(answer)) {
      answer = {answer.outcome == Outcome::kFound ? Outcome::kArrived : answer.outcome,
                agent.position, answer.next};
    } else if (is_going) {
      jostler.wish = WishFor(jostler, target, stride, must_stop);
    }
    jostler.first_bound = bounds_.size();
    walls_.AddBounds(place, clearance, seconds_, jostler.max_speed, bounds_);
    jostler.bound_count = bounds_.size() - jostler.first_bound;
  }

  // If there are too many walls within reach, the body goes too slowly to meet one that is left
  // out.
  void CollectWalls(const Location& location, double reach, double clearance, Jostler& jostler) {
    const double seen = walls_.Collect(
        location, surface_ != nullptr || clearance > 0.5 ? reach + clearance : reach);
    if (seen < reach)
      jostler.max_speed =
          std::clamp((seen - clearance) / seconds_, jostler.max_speed / 16, jostler.max_speed);
  }

  // A body may overshoot a corner of a surface, but not twice. On a grid, a near point is one that
  // must be passed, such as the middle of a door.
  Position WishFor(const Jostler& jostler, const Position& target, double stride,
                   bool must_stop) const {
    const Position way = target - Position{jostler.disc.place.x, jostler.disc.place.y};
    const double distance = LengthOf(way);
    if (distance == 0) return {};
    const bool may_overshoot = !must_stop && surface_ != nullptr &&
                               Dot(jostler.velocity, way) > 0 &&
                               walls_.HasNoWallAhead(target, way, stride);
    const double speed =
        may_overshoot ? jostler.max_speed : std::min(jostler.max_speed, distance / seconds_);
    return way * (speed / distance);
  }

  // Whether the answer's point is a node at which a listed edge may begin.
  bool LeadsToEdge(const Steering& answer) const {
    if (answer.next == kNoNode || graph_.is_corner(answer.next) || graph_.listed_edges().empty())
      return false;
    return std::ranges::any_of(graph_.arcs(answer.next), [this](ArcIndex arc) {
      return !graph_.is_grid_step(arc) && !graph_.is_on_surface(arc);
    });
  }

  // Off the ground, there are no walls to keep to.
  bool IsLost(const Location& location, const Position& place, double radius) const {
    return !location.is_exact &&
           Distance(OnGround(location.point, up_), place) > kWallMargin * radius;
  }

  // Whether the grid's own rule sends the body between two walls that meet at a corner.
  bool SqueezesThrough(const Location& location, const Position& target) const {
    const std::optional<Grid>& grid = graph_.grid();
    if (!location.cell || grid->corner_cutting != CornerCutting::kAlways) return false;
    const Position own = grid->PositionOf(*location.cell);
    const Position next{std::round(target.x), std::round(target.y)};
    const auto is_blocked = [&](const Position& at) {
      const NodeIndex cell = graph_.FindCell(std::llround(at.x), std::llround(at.y));
      return cell == kNoNode || map_.costs().barred(cell);
    };
    return std::abs(next.x - own.x) == 1 && std::abs(next.y - own.y) == 1 &&
           is_blocked({own.x, next.y}) && is_blocked({next.x, own.y});
  }

  // The height of the ground after a tick at this velocity.
  double HeightAfter(const Spot& spot, const Position& velocity) const {
    const Position end = Loose(spot.point) + velocity * (seconds_ / surface_->lattice().step());
    const Surface::Stop stop = surface_->Follow(spot, Rounded(end));
    return surface_->HeightAt(stop.polygon, Between(Loose(spot.point), end, stop.fraction));
  }

  // Leaves room in the speed for going up or down, and for getting back to the ground.
  void SlowOnSlope(const Rising& rising, const Location& location, Jostler& jostler) const {
    const double stride = LengthOf(jostler.wish) * seconds_;
    const double ground = Height(location.point, up_);
    const double slope =
        stride > 0 ? (HeightAfter(*location.spot, jostler.wish) - ground) / stride : 0;
    const bool is_off = std::abs(rising.height - ground) > surface_->height_tolerance();
    const double share = (is_off ? 0.95 : 1) / std::sqrt(1 + std::min(slope * slope, 3.0));
    jostler.max_speed *= share;
    jostler.wish = jostler.wish * share;
  }

  double RiseOf(const Rising& rising, const Position& velocity) const {
    if (!rising.spot || surface_->is_flat()) return rising.rise;
    const double most =
        std::sqrt(std::max(rising.max_speed * rising.max_speed - Dot(velocity, velocity), 0.0));
    return std::clamp((HeightAfter(*rising.spot, velocity) - rising.height) / seconds_, -most,
                      most);
  }

  const MapView& map_;
  const Graph& graph_;
  const SteerOptions& options_;
  const double seconds_;
  const Surface* surface_;  // Null on a grid.
  const UpAxis up_;
  const Position node_to_middle_;
  NearWalls walls_;
  std::vector<Jostler> jostlers_;
  std::vector<Rising> risings_;
  std::vector<VelocityBound> bounds_;
};

}  // namespace

std::vector<Position> SteerCrowd(const MapView& map, SteerOptions options, double tick_seconds,
                                 std::span<const Agent> agents, std::span<const FreeBody> bodies,
                                 std::span<Steering> answers) {
  options.smooth = options.may_stray = true;
  if (options.arrive_radius == 0)
    options.arrive_radius = DefaultArriveRadius(bodies) / map.graph().unit();
  Steerer steerer(map, options);
  CrowdSteerer crowd(map, options, tick_seconds > 0 ? tick_seconds : AssumedTick(bodies),
                     agents.size());
  std::array<Agent, Steerer::kBlock> block_of_agents;
  const size_t block = map.index.answers_by_lookup() ? Steerer::kBlock : 1;
  for (size_t first = 0; first < agents.size(); first += block) {
    if (!Spend(map.work, 0) || (first > 0 && options.abandoned()))
      return std::vector<Position>(agents.size());
    const size_t count = std::min(block, agents.size() - first);
    std::ranges::copy(agents.subspan(first, count), block_of_agents.begin());
    for (size_t i = 0; i < count; ++i) {
      if (crowd.OverhangsItsCells(bodies[first + i])) block_of_agents[i].heading = kNoNode;
    }
    steerer.Steer(std::span(block_of_agents).first(count), answers.subspan(first, count));
    for (size_t i = first; i < first + count; ++i) crowd.Add(agents[i], bodies[i], answers[i]);
  }
  return std::move(crowd).Finish();
}

}  // namespace signpost
