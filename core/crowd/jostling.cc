#include "core/crowd/jostling.h"

#include <absl/container/inlined_vector.h>

#include <numbers>
#include <optional>

namespace signpost {
namespace {

constexpr double kTicksAhead = 4;  // How far a body looks for those that it will meet.
// Bodies keep this much of their radii as air between them, which rounding may then use up.
constexpr double kAir = 0.02;
constexpr double kBerth = 1.15;    // How wide of its rim one tries to pass another.
constexpr double kStalled = 0.05;  // As shares of the speed that a body wishes for.
constexpr double kLean = 1e-6;
constexpr int kMaxJostledInARow = 200;

class Crowd {
 public:
  Crowd(std::span<const Jostler> bodies, std::span<const VelocityBound> walls, double seconds,
        const NearBodies& near, WorkLimit* work)
      : bodies_(bodies),
        walls_(walls),
        seconds_(seconds),
        near_(near),
        work_(work),
        states_(bodies.size()),
        velocities_(bodies.size()) {}

  std::vector<Position> Run() && {
    for (size_t body = 0; body < bodies_.size(); ++body) {
      if (bodies_[body].is_fixed) velocities_[body] = bodies_[body].wish;
      if (bodies_[body].is_fixed || !bodies_[body].takes_part) states_[body] = State::kDecided;
    }
    for (uint32_t body = 0; body < bodies_.size(); ++body) {
      if (bodies_[body].is_fixed) PushNeighbours(body, bodies_[body].wish, 0);
    }
    for (const Precedence precedence :
         {Precedence::kGoing, Precedence::kWedged, Precedence::kGivingWay, Precedence::kIdle}) {
      for (uint32_t body = 0; body < bodies_.size() && Spend(work_); ++body) {
        if (states_[body] == State::kWaiting && PrecedenceOf(bodies_[body]) == precedence)
          Decide(body, {}, 0);
      }
    }
    return std::move(velocities_);
  }

 private:
  using Bounds = absl::InlinedVector<VelocityBound, 24>;
  enum class State : uint8_t { kWaiting, kPushing, kDecided };
  enum class Precedence : uint8_t { kGoing, kWedged, kGivingWay, kIdle };
  // How a neighbour lies. The gap is negative if they overlap.
  struct Bearing {
    Position towards;
    double gap;
  };
  // A body should go at least this fast in this direction.
  struct Shove {
    Position direction{};
    double speed = -INFINITY;
  };

  // One that is being pushed back goes on giving way, until it can go forwards again.
  static Precedence PrecedenceOf(const Jostler& body) {
    if (body.wish == Position{}) return Precedence::kIdle;
    if (Dot(body.velocity, body.wish) >= 0) return Precedence::kGoing;
    return IsStalled(body, body.velocity) ? Precedence::kWedged : Precedence::kGivingWay;
  }
  static bool IsStalled(const Jostler& body, const Position& velocity) {
    return LengthOf(velocity) < kStalled * LengthOf(body.wish);
  }

  Position Offset(uint32_t from, uint32_t to) const {
    const Position offset = bodies_[to].disc.place - bodies_[from].disc.place;
    return {offset.x, offset.y};
  }
  double Radii(uint32_t a, uint32_t b) const {
    return bodies_[a].disc.radius + bodies_[b].disc.radius;
  }

  Bearing BearingOf(uint32_t from, uint32_t to) const {
    const Position offset = Offset(from, to);
    const double distance = LengthOf(offset);
    const double gap = distance - (1 + kAir) * Radii(from, to);
    if (distance > 0) return {offset * (1 / distance), gap};
    // Bodies on one point count as standing on a tiny circle, so that each has a way out.
    const auto on_circle = [](double body) {
      return Position{std::cos(2.4 * body), std::sin(2.4 * body)};
    };
    const Position chord = on_circle(to) - on_circle(from);
    return {chord * (1 / LengthOf(chord)), gap};
  }

  std::span<const VelocityBound> WallsOf(uint32_t body) const {
    return walls_.subspan(bodies_[body].first_bound, bodies_[body].bound_count);
  }

  // How far to one side a body must turn to clear those that cannot be pushed, in radians.
  double TurnToClear(uint32_t body, double side) const {
    const Jostler& own = bodies_[body];
    double turn = 0;
    for (bool has_grown = true; has_grown && turn < std::numbers::pi;) {
      has_grown = false;
      for (const auto& [gap, other] : near_.of(body)) {
        if (bodies_[other].max_speed > 0 || gap > std::min(own.to_stop, Radii(body, other)))
          continue;
        const Position offset = Offset(body, other);
        const double bearing = std::atan2(side * Cross(own.wish, offset).z, Dot(own.wish, offset));
        const double half =
            std::asin(std::min((1 + 2 * kAir) * Radii(body, other) / LengthOf(offset), 1.0));
        if (turn <= bearing - half || turn >= bearing + half) continue;
        turn = bearing + half;
        has_grown = true;
      }
    }
    return turn;
  }

  // It keeps to the side that it has taken, until a wall stops it there.
  std::optional<Position> GoRoundThoseStanding(uint32_t body) const {
    const Jostler& own = bodies_[body];
    const std::array turns = {TurnToClear(body, 1), -TurnToClear(body, -1)};
    if (turns[0] == 0) return std::nullopt;
    const double speed = LengthOf(own.wish);
    const double aside = Cross(own.wish, own.velocity).z / (speed * speed);
    const size_t first = (std::abs(aside) > 0.1 ? aside > 0 : turns[0] < -turns[1]) ? 0 : 1;
    const Bounds bounds = BoundsOf(body, /*all=*/true);
    const auto turned = [&](double turn) {
      return own.wish * std::cos(turn) + LeftOf(own.wish) * std::sin(turn);
    };
    const bool is_open =
        LengthOf(NearestAllowed(turned(turns[first]), own.max_speed, bounds)) > 0.3 * speed;
    return turned(turns[is_open ? first : 1 - first]);
  }

  // The body's wish, turned so that it passes those ahead. Head on, both keep to the right.
  Position Swerve(uint32_t body) const {
    const Jostler& own = bodies_[body];
    const double speed = LengthOf(own.wish);
    if (speed == 0) return {};
    if (const std::optional<Position> round = GoRoundThoseStanding(body)) return *round;
    const Position left = LeftOf(own.wish) * (1 / speed);
    double aside = 0;
    for (const auto& [gap, other] : near_.of(body)) {
      const Position offset = Offset(body, other);
      const Position closing = own.wish - bodies_[other].velocity;
      const double berth = kBerth * Radii(body, other);
      const double time = Dot(offset, closing) / Dot(closing, closing);
      if (!(time > 0 && time < kTicksAhead * seconds_ + berth / speed) ||
          time * speed + berth > own.to_stop)
        continue;
      const Position miss = offset - closing * time;
      const double lack = berth - LengthOf(miss);
      if (lack > 0)
        aside += (Dot(miss, left) > -0.1 * berth ? -lack : lack) / std::max(time, seconds_);
    }
    if (aside == 0) return own.wish;
    const Position turned = own.wish + left * std::clamp(aside, -1.5 * speed, 1.5 * speed);
    const Position swerve =
        NearestAllowed(turned * (speed / LengthOf(turned)), own.max_speed, WallsOf(body));
    return Dot(swerve, own.wish) > 0.3 * speed * speed ? swerve : own.wish;
  }

  // With `all` false, it leaves out the neighbours that can still be pushed. One that has not
  // chosen yet may stand still.
  Bounds BoundsOf(uint32_t body, bool all) const {
    Bounds bounds(WallsOf(body).begin(), WallsOf(body).end());
    for (const auto& [rough_gap, other] : near_.of(body)) {
      if (!all && states_[other] == State::kWaiting) continue;
      const auto [towards, gap] = BearingOf(body, other);
      const double speed = gap / seconds_ + Dot(velocities_[other], towards);
      if (speed < bodies_[body].max_speed) bounds.push_back({towards, std::max(speed, 0.0)});
    }
    return bounds;
  }

  // The velocity nearest to `wish` that yields to the shove, as far as the bounds let it.
  Position Choose(uint32_t body, const Position& wish, const Shove& shove,
                  const Bounds& bounds) const {
    const double max_speed = bodies_[body].max_speed;
    const auto lack_of = [&](const Position& velocity) {
      return std::max(std::min(shove.speed, max_speed) - Dot(velocity, shove.direction), 0.0);
    };
    const Position willing =
        NearestAllowed(wish + shove.direction * lack_of(wish), max_speed, bounds);
    if (lack_of(willing) == 0) return willing;
    const Position forced =
        NearestAllowed(willing + shove.direction * 8 * max_speed, max_speed, bounds);
    const double gain = Dot(forced - willing, shove.direction);
    if (gain >= lack_of(willing)) return Between(willing, forced, lack_of(willing) / gain);
    if (Dot(forced, shove.direction) > 0.4 * std::min(shove.speed, max_speed)) return forced;
    // With its back to a wall, as at the bend of a corridor, it slips out by the more open side.
    const Position side = LeftOf(shove.direction) * max_speed;
    const Position left = NearestAllowed(side, max_speed, bounds);
    const Position right = NearestAllowed(side * -1, max_speed, bounds);
    const Position momentum = bodies_[body].velocity * 0.2 + forced * 0.1;
    const Position slip = Dot(left, side + momentum) >= Dot(right, momentum - side) ? left : right;
    return LengthOf(slip) > LengthOf(forced) ? slip : forced;
  }

  void Decide(uint32_t body, const Shove& shove, int depth) {
    const Jostler& own = bodies_[body];
    states_[body] = State::kPushing;
    const size_t decided_before = decided_count_;
    Position velocity = PushThrough(body, Swerve(body), shove, depth);
    // Those that it pushes are wedged, as in a dead end. Backing off gives them the lead.
    if (depth == 0 && decided_count_ > decided_before && IsStalled(own, velocity) &&
        IsStalled(own, own.velocity))
      velocity = PushThrough(body, BackingOff(own), shove, depth);
    // Its velocity is all that the next tick knows, so one that cannot give way still leans back.
    if (Dot(shove.direction, own.wish) < 0 && IsStalled(own, velocity) &&
        Dot(velocity, own.wish) >= 0)
      velocity = own.wish * -kLean;
    velocities_[body] = velocity;
    states_[body] = State::kDecided;
    ++decided_count_;
  }

  // It goes a little to one side, as chance has it, so that no jam forms again in the same way.
  static Position BackingOff(const Jostler& body) {
    const double chance =
        std::sin(1e4 * (body.disc.place.x + 2 * body.disc.place.y) / (body.disc.radius + 1e-9));
    return (LeftOf(body.wish) * (2 * chance) - body.wish) * 0.5;
  }

  // Has those in the way of the wish choose, and returns the velocity for which they leave room.
  Position PushThrough(uint32_t body, const Position& wish, const Shove& shove, int depth) {
    Spend(work_, 16 + 4 * near_.of(body).size());
    PushNeighbours(body, Choose(body, wish, shove, BoundsOf(body, /*all=*/false)), depth);
    return Choose(body, wish, shove, BoundsOf(body, /*all=*/true));
  }

  void PushNeighbours(uint32_t body, const Position& hoped, int depth) {
    for (const auto& [rough_gap, other] : near_.of(body)) {
      if (states_[other] != State::kWaiting || depth == kMaxJostledInARow) continue;
      const auto [towards, gap] = BearingOf(body, other);
      const double speed = Dot(hoped, towards) - gap / seconds_;
      if (speed > 0) Decide(other, {towards, speed}, depth + 1);
    }
  }

  const std::span<const Jostler> bodies_;
  const std::span<const VelocityBound> walls_;
  const double seconds_;
  const NearBodies& near_;
  WorkLimit* work_;
  size_t decided_count_ = 0;
  std::vector<State> states_;
  std::vector<Position> velocities_;  // Zero until decided.
};

}  // namespace

std::vector<Position> Jostle(std::vector<Jostler> bodies, std::span<const VelocityBound> walls,
                             double seconds, double floor_height, WorkLimit* work) {
  std::vector<NearBodies::Disc> discs(bodies.size());
  std::ranges::transform(bodies, discs.begin(), [&](const Jostler& body) {
    const double reach = kBerth * body.disc.radius + kTicksAhead * seconds * body.max_speed;
    return NearBodies::Disc{body.disc.place, body.disc.radius, body.takes_part ? reach : 0};
  });
  const NearBodies near(discs, floor_height, work);
  // In a dense crowd, a body goes too slowly to meet one that it does not know of.
  constexpr double kSpeedInAHeap = 0.1;
  for (size_t i = 0; i < bodies.size(); ++i) {
    Jostler& body = bodies[i];
    body.max_speed = std::clamp(near.known_gap(i) / (2 * seconds), kSpeedInAHeap * body.max_speed,
                                body.max_speed);
  }
  return Crowd(bodies, walls, seconds, near, work).Run();
}

}  // namespace signpost
