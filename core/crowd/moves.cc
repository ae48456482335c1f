#include "core/crowd/moves.h"

#include <absl/container/flat_hash_map.h>

#include <bit>
#include <numeric>

#include "core/crowd/move_options.h"
#include "core/map/geometry.h"

namespace signpost {
namespace {

constexpr uint32_t kNobody = Claims::kNobody;
constexpr int kMaxPushedInARow = 500;  // It bounds the stack.
constexpr double kMaxPriority = 1e15;

// Every replica must give the same, which Abseil's hashes would not.
uint64_t Scramble(uint64_t bits) {
  bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15;
  return (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9;
}

class MovePlanner {
 public:
  MovePlanner(std::span<const Mover> units, WorkLimit* work)
      : graph_(*units[0].index->graph), work_(work), claims_(graph_, units.size()) {
    plans_.reserve(units.size());
    for (const Mover& unit : units) Add(unit);
    // Of two that overlap, the later is held. The order changes, in case the other cannot move.
    const bool is_reversed = Scramble(salt_) >> 63 != 0;
    for (uint32_t i = 0; i < units.size(); ++i) Place(is_reversed ? units.size() - 1 - i : i);
    std::vector<Party> parties;
    parties.reserve(units.size());
    for (uint32_t unit = 0; unit < units.size(); ++unit) parties.push_back(PartyOf(unit));
    options_.emplace(parties, work);
  }

  std::vector<MoverStep> Run() && {
    for (const uint32_t unit : ByPriority()) {
      if (!Spend(work_, 8)) break;
      if (plans_[unit].state == State::kWaiting) Lead(unit);
    }
    std::vector<MoverStep> moves(plans_.size());
    std::ranges::transform(plans_, moves.begin(), MoveOf);
    return moves;
  }

 private:
  using Kind = MoveOption::Kind;
  using Units = absl::InlinedVector<uint32_t, 4>;
  enum class State : uint8_t {
    kWaiting,
    kPushing,  // Its stride holds if those that it pushes can move.
    kDecided,
    kHeld,  // It overlaps a unit that was placed earlier, and stays.
  };
  struct Plan {
    const Index* index;
    Stride stride;
    NodeIndex goal;  // A unit that has no route has its own node as its goal.
    double priority;
    Outcome outcome = Outcome::kFound;
    State state = State::kWaiting;
    NodeIndex way_aside = kNoNode;  // Its first step to a refuge, should it be pushed.
  };

  static MoverStep MoveOf(const Plan& plan) {
    const auto [from, to] = plan.stride;
    const bool is_done = from.node == plan.goal || to.node == plan.goal;
    const bool has_arrived = plan.outcome == Outcome::kFound && is_done && to.node == from.node;
    return {has_arrived ? Outcome::kArrived : plan.outcome, to.node,
            is_done && plan.outcome != Outcome::kOverlapping ? 0 : plan.priority + 1};
  }

  // The highest first, and equals in the request's order. Priorities count steps, so many units
  // share each, and only the different ones are sorted.
  std::vector<uint32_t> ByPriority() const {
    absl::flat_hash_map<double, uint32_t> counts;
    for (const Plan& plan : plans_) ++counts[plan.priority];
    std::vector<std::pair<double, uint32_t>> levels(counts.begin(), counts.end());
    std::ranges::sort(levels, std::greater());
    // Each count becomes the place of its level's next unit.
    for (uint32_t first = 0; const auto& [priority, count] : levels)
      counts[priority] = std::exchange(first, first + count);
    std::vector<uint32_t> order(plans_.size());
    for (uint32_t unit = 0; unit < order.size(); ++unit)
      order[counts[plans_[unit].priority]++] = unit;
    return order;
  }

  void Add(const Mover& given) {
    const double priority = given.priority > 0 ? std::min(given.priority, kMaxPriority) : 0;
    const Stance at =
        given.node == kNoNode ? Stance{kNoNode} : Stance::Of(*given.index->costs, given.node);
    Plan& plan = plans_.emplace_back(Plan{given.index, {at, at}, given.goal, priority});
    salt_ += std::bit_cast<uint64_t>(priority) + Raw(given.node);
    has_wide_ |= at.side > 1;
    if (given.goal == kNoNode || given.node == kNoNode) {
      plan.outcome = given.node == kNoNode ? Outcome::kUnknownStart : Outcome::kUnknownGoal;
      plan.goal = given.node;
    }
    if (given.node == kNoNode) plan.state = State::kDecided;
  }

  void Place(uint32_t unit) {
    Plan& plan = plans_[unit];
    const Stance& at = plan.stride.from;
    if (at.node == kNoNode || !Spend(work_, size_t{1} + size_t{1} * at.side * at.side)) return;
    claims_.ForEachUnder(at, [&](NodeIndex node) {
      uint32_t& standing = claims_[node].standing;
      if (standing == kNobody) standing = unit;
      if (standing == unit) return;
      plan.outcome = plans_[standing].outcome = Outcome::kOverlapping;
      plan.state = State::kHeld;
    });
    if (plan.state == State::kHeld)
      claims_.ForEachUnder(at, [&](NodeIndex node) { claims_[node].arriving = unit; });
  }

  Party PartyOf(uint32_t unit) const {
    const Plan& plan = plans_[unit];
    return {unit, *plan.index, plan.stride.from, plan.goal};
  }
  Stride StrideTo(uint32_t unit, NodeIndex node) const {
    return {plans_[unit].stride.from, Stance::Of(*plans_[unit].index->costs, node)};
  }
  Stride Staying(uint32_t unit) const {
    return {plans_[unit].stride.from, plans_[unit].stride.from};
  }

  MoveOptions OptionsOf(uint32_t unit) {
    Plan& plan = plans_[unit];
    const NodeIndex here = plan.stride.from.node;
    MoveOptions options = options_->List(PartyOf(unit));
    if (options.empty()) {
      if (plan.outcome == Outcome::kFound) plan.outcome = Outcome::kUnreachable;
      plan.goal = here;
      options = options_->List(PartyOf(unit));
    }
    for (MoveOption& option : options) {
      if (option.node == here && plan.outcome == Outcome::kOverlapping)
        option.kind = Kind::kLastResort;
      if (option.kind == Kind::kNearer) option.tie_break = TieBreak(unit, option.node);
    }
    return options;
  }

  // Of two equally good steps, the one to a free node is better. The rest is left to chance.
  uint32_t TieBreak(uint32_t unit, NodeIndex node) const {
    const auto chance = static_cast<uint32_t>(Scramble(Scramble(salt_ + unit) + Raw(node)) >> 40);
    return (claims_.IsFree({node}, unit) ? 0 : 1U << 24) + chance;
  }

  // Decides for a unit that nobody pushes.
  void Lead(uint32_t unit) {
    const Plan& plan = plans_[unit];
    if (plan.stride.from.node == plan.goal && plan.outcome != Outcome::kOverlapping) {
      Stay(unit);
      return;
    }
    MoveOptions options = OptionsOf(unit);
    std::ranges::sort(options, std::less());
    leader_ = unit;
    if (options[0].kind == Kind::kNearer && MakeRoom(unit, StrideTo(unit, options[0].node))) return;
    TakeFirstPossible(unit, options, /*depth=*/0);
  }

  // Looks at those in the way of a leader's best step. Returns true if it has decided otherwise.
  bool MakeRoom(uint32_t unit, const Stride& stride) {
    for (const uint32_t other : Neighbours(unit, stride)) {
      if (plans_[other].state != State::kWaiting || !stride.CollidesWith(Staying(other))) continue;
      Refuge refuge = places_.Ahead(PartyOf(unit), stride.to, PartyOf(other));
      if (!refuge.exists && has_wide_) {
        if (HandOverLead(unit, other)) return true;
        if (plans_[other].state != State::kWaiting) return false;
        // Drawing a wide body out seldom works, so any refuge is better, even one past the goal.
        refuge = places_.Behind(PartyOf(other), PartyOf(unit));
      }
      if (!refuge.exists) return GiveWay(unit, other);
      plans_[other].way_aside = refuge.first_step;
      // A wide body needs several steps to get aside, and the leader waits for it.
      if (has_wide_ && refuge.first_step != kNoNode &&
          stride.CollidesWith(StrideTo(other, refuge.first_step)) &&
          stride.CollidesWith(StrideTo(other, OwnNextHop(other)))) {
        Stay(unit);
        Urge(other, refuge.first_step);
        return true;
      }
    }
    return false;
  }

  NodeIndex OwnNextHop(uint32_t unit) const {
    return FindHop(*plans_[unit].index, plans_[unit].stride.from.node, plans_[unit].goal, work_)
        .next;
  }

  // For a leader that would only shut the other in by pushing it.
  bool GiveWay(uint32_t unit, uint32_t other) {
    const NodeIndex follow = StepTowards(other, plans_[unit].stride.from.node);
    if (follow == kNoNode) return false;
    const Refuge refuge = places_.Behind(PartyOf(unit), PartyOf(other));
    leader_ = kNobody;
    if (refuge.first_step == kNoNode || !TryStride(unit, StrideTo(unit, refuge.first_step), 0)) {
      leader_ = unit;
      return false;
    }
    // Otherwise the leader would find its way clear at the next step, and turn round again.
    if (plans_[other].state == State::kWaiting) Urge(other, follow);
    return true;
  }

  // A wide body that is half in a refuge is in nobody's way, and would come out again. So if the
  // other wants to pass too, it becomes the leader.
  bool HandOverLead(uint32_t unit, uint32_t other) {
    const Stride wanted = StrideTo(other, OwnNextHop(other));
    if (is_handed_over_ || !wanted.CollidesWith(Staying(unit)) ||
        !places_.Ahead(PartyOf(other), wanted.to, PartyOf(unit)).exists)
      return false;
    plans_[other].priority = plans_[unit].priority + 1;
    is_handed_over_ = true;
    Lead(other);
    is_handed_over_ = false;
    return plans_[unit].state != State::kWaiting;
  }

  // The step of a unit to `node`, or on a grid nearer to it; or else kNoNode.
  NodeIndex StepTowards(uint32_t unit, NodeIndex node) const {
    const auto gap = [&](NodeIndex from) {
      if (!has_wide_ || !graph_.is_cell(from) || !graph_.is_cell(node))
        return from == node ? 0.0 : INFINITY;
      return Distance(graph_.position(from), graph_.position(node));
    };
    const NodeIndex here = plans_[unit].stride.from.node;
    NodeIndex best = here;
    for (const ArcIndex arc : graph_.arcs(here)) {
      if (plans_[unit].index->costs->open(arc) && gap(graph_.head(arc)) < gap(best))
        best = graph_.head(arc);
    }
    return best == here ? kNoNode : best;
  }

  // Decides for a unit that should take this step if it can.
  void Urge(uint32_t unit, NodeIndex node) {
    MoveOptions options = OptionsOf(unit);
    for (MoveOption& option : options) {
      if (option.node == node) option.kind = Kind::kUrged;
    }
    std::ranges::sort(options, std::less());
    TakeFirstPossible(unit, options, /*depth=*/0);
  }

  // Decides for a unit that another wants out of its place.
  void Push(uint32_t unit, int depth) {
    MoveOptions options = OptionsOf(unit);
    const NodeIndex here = plans_[unit].stride.from.node;
    const double from_here = leader_ == kNobody ? 0 : PartyOf(leader_).TicksToGoalFrom(here);
    // If a free step gets it nearer, the others will not be tried, and need no lookups.
    const bool can_go_on = std::ranges::any_of(options,
                                               [&](const MoveOption& option) {
                                                 const auto [standing, arriving] =
                                                     claims_.At(option.node);
                                                 return option.kind == Kind::kNearer &&
                                                        standing == kNobody && arriving == kNobody;
                                               }) &&
                           options.size() > 4;
    for (MoveOption& option : options) {
      if (option.node == here || claims_.At(option.node).arriving != kNobody ||
          (can_go_on && option.kind != Kind::kNearer))
        continue;
      option.tie_break = TieBreak(unit, option.node);
      option.hinders = from_here > 0 && PartyOf(leader_).TicksToGoalFrom(option.node) < from_here;
      if (option.kind == Kind::kNearer && option.hinders && depth == 1 && options.size() > 3 &&
          WouldBeShutIn(unit, option.node))
        option.kind = Kind::kLastResort;
      if (option.kind == Kind::kFurther && option.node == plans_[unit].way_aside)
        option.kind = Kind::kAside;
    }
    std::ranges::sort(options, std::less());
    TakeFirstPossible(unit, options, depth);
  }

  // Whether a unit that goes to `node` ahead of the leader would have to be drawn out again.
  bool WouldBeShutIn(uint32_t unit, NodeIndex node) const {
    Party leader = PartyOf(leader_);
    Party ahead = PartyOf(unit);
    leader.at = plans_[leader_].stride.to;
    const Stance next = Stance::Of(*leader.index.costs, node);
    ahead.at = StrideTo(unit, node).to;
    return !places_.Ahead(leader, next, ahead).exists;
  }

  void TakeFirstPossible(uint32_t unit, const MoveOptions& options, int depth) {
    for (const MoveOption& option : options) {
      const bool stays = option.node == plans_[unit].stride.from.node;
      if (stays && depth == 0) break;
      if (!stays && TryStride(unit, StrideTo(unit, option.node), depth)) return;
    }
    Stay(unit);
  }

  // It takes its place back from any unit that was pushing it, whose stride then fails.
  void Stay(uint32_t unit) {
    plans_[unit].stride = Staying(unit);
    plans_[unit].state = State::kDecided;
    claims_.ForEachUnder(plans_[unit].stride.to,
                         [&](NodeIndex node) { claims_[node].arriving = unit; });
  }

  // The units that stand where the stride ends, or at the corners that it cuts.
  Units Neighbours(uint32_t unit, const Stride& stride) const {
    Units others;
    const auto add = [&](NodeIndex node) {
      const uint32_t other = node == kNoNode ? kNobody : claims_.At(node).standing;
      if (other != kNobody && other != unit && std::ranges::find(others, other) == others.end())
        others.push_back(other);
    };
    claims_.ForEachUnder(stride.to, add);
    if (!stride.is_diagonal()) return others;
    const auto& [from, to] = stride;
    const int32_t last = from.side - 1;
    add(graph_.FindCell(to.x > from.x ? to.x + last : to.x,
                        to.y > from.y ? from.y : from.y + last));
    add(graph_.FindCell(to.x > from.x ? from.x : from.x + last,
                        to.y > from.y ? to.y + last : to.y));
    return others;
  }

  bool IsTaken(uint32_t unit, const Stride& stride) const {
    bool is_taken = false;
    claims_.ForEachUnder(stride.to, [&](NodeIndex node) {
      const auto [standing, arriving] = claims_.At(node);
      // A body may slide off one that it overlaps.
      is_taken |=
          arriving != kNobody && (standing != unit || plans_[arriving].state != State::kHeld);
    });
    return is_taken;
  }

  // A ring of units may all move on at once. With wide bodies, a unit that pushes several may have
  // to stay after all, so its place is kept for it.
  bool Collides(const Stride& stride, uint32_t other) const {
    const State state = plans_[other].state;
    if (state == State::kWaiting || state == State::kHeld) return false;
    return stride.CollidesWith(plans_[other].stride) ||
           (has_wide_ && state == State::kPushing && stride.CollidesWith(Staying(other)));
  }

  bool TryStride(uint32_t unit, const Stride& stride, int depth) {
    if (!Spend(work_, size_t{4} + size_t{4} * stride.to.side * stride.to.side) ||
        IsTaken(unit, stride))
      return false;
    const Units others = Neighbours(unit, stride);
    const auto collides = [&](uint32_t other) { return Collides(stride, other); };
    if (std::ranges::any_of(others, collides)) return false;
    Plan& plan = plans_[unit];
    plan.stride = stride;
    plan.state = State::kPushing;
    const auto hand_over = [&](uint32_t from, uint32_t to) {
      claims_.ForEachUnder(stride.to, [&](NodeIndex node) {
        if (uint32_t& arriving = claims_[node].arriving; arriving == from) arriving = to;
      });
    };
    hand_over(kNobody, unit);
    const bool fits = std::ranges::all_of(others, [&](uint32_t other) {
      if (plans_[other].state == State::kWaiting && stride.CollidesWith(Staying(other))) {
        if (depth == kMaxPushedInARow) return false;
        Push(other, depth + 1);
      }
      return !collides(other);
    });
    plan.state = fits ? State::kDecided : State::kWaiting;
    if (fits) return true;
    plan.stride = Staying(unit);
    hand_over(unit, kNobody);
    return false;
  }

  const Graph& graph_;
  WorkLimit* work_;
  Claims claims_;
  const PassingPlaces places_{claims_, work_};
  std::optional<MoveOptionLister> options_;
  std::vector<Plan> plans_;
  uint32_t leader_ = kNobody;  // The unit for whose sake others are being pushed.
  bool has_wide_ = false;
  bool is_handed_over_ = false;  // The lead is not handed on again, or it could go round for ever.
  uint64_t salt_ = 0;  // It changes from step to step, so that no tie is always broken one way.
};

}  // namespace

std::vector<MoverStep> PlanMoves(std::span<const Mover> units, WorkLimit* work) {
  if (units.empty()) return {};
  return MovePlanner(units, work).Run();
}

}  // namespace signpost
