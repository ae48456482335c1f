#include "core/crowd/passing_places.h"

#include <absl/container/flat_hash_set.h>

namespace signpost {
namespace {

// A search that gets this far without an answer takes it that there is room.
constexpr size_t kMaxPlacesSearched = 4'096;

double TicksOfRoute(const Index& index, NodeIndex start, NodeIndex goal) {
  if (start == goal) return 0;
  const std::optional<Ticks> ticks = index.router().Distance(start, goal);
  return ticks ? ToDouble(*ticks) : INFINITY;
}

// Whether the blocker's route leads away from the pusher, and on through that one's goal.
bool GoesOnPast(const Party& blocker, const Party& pusher) {
  const double rest = blocker.TicksToGoalFrom(blocker.at.node);
  return blocker.goal != pusher.goal && rest < blocker.TicksToGoalFrom(pusher.at.node) &&
         TicksOfRoute(blocker.index, blocker.at.node, pusher.goal) +
                 blocker.TicksToGoalFrom(pusher.goal) <=
             rest;
}

}  // namespace

double Party::TicksToGoalFrom(NodeIndex node) const { return TicksOfRoute(index, node, goal); }

class PassingPlaces::Search {
 public:
  enum class Way : uint8_t { kAhead, kBehind };

  Search(const PassingPlaces& places, const Party& yielding, const Party& passing,
         const Stance& passing_next, Way way)
      : places_(places),
        yielding_(yielding),
        passing_(passing),
        way_(way),
        parked_(Stance::Of(*passing.index.costs, passing.goal)),
        span_(std::max(yielding.at.side, 1) + std::max(passing.at.side, 1) - 1),
        on_the_way_{passing_next},
        round_{{yielding.at, kNoNode, false}},
        seen_{yielding.at.node} {}

  bool has_reached_goal() const { return rounds_past_goal_ > 0; }

  Refuge Run() {
    while (!round_.empty() && Spend(places_.work_, StepsPerCost(yielding_.index) * round_.size())) {
      if (seen_.size() > kMaxPlacesSearched) return {true};
      Spread();
      MarkThoseAside();
      for (const Place& place : round_) {
        if (!place.is_aside || IsInTheWay(place.stance) ||
            !places_.claims_.IsFree(place.stance, yielding_.unit) ||
            std::isinf(yielding_.TicksToGoalFrom(place.stance.node)))
          continue;
        --unplaced_by_round_[place.branched_at];
        if (HasRoomForAll()) return {true, place.first_step};
      }
    }
    return {};
  }

 private:
  struct Place {
    Stance stance;
    NodeIndex first_step;
    bool is_aside;
    size_t branched_at = 0;  // The round in which it was last on the way.
  };

  // A refuge can take any unit that stands before its branch.
  bool HasRoomForAll() const {
    int left = 0;
    return std::ranges::any_of(unplaced_by_round_,
                               [&left](int more) { return (left += more) <= 0; });
  }

  void Spread() {
    const Costs& costs = *yielding_.index.costs;
    const Graph& graph = costs.graph();
    const auto is_at_goal = [this](const Place& place) { return place.stance.Overlaps(parked_); };
    if (way_ == Way::kAhead && (has_reached_goal() || std::ranges::any_of(round_, is_at_goal)))
      ++rounds_past_goal_;
    for (const Place& place : std::exchange(round_, {})) {
      if (!place.is_aside && rounds_past_goal_ > span_) continue;
      for (const ArcIndex arc : graph.arcs(place.stance.node)) {
        if (!costs.open(arc)) continue;
        const Stance next = Stance::Of(costs, graph.head(arc));
        if (next.Overlaps(passing_.at) || !seen_.insert(next.node).second) continue;
        round_.push_back({next, place.first_step != kNoNode ? place.first_step : next.node,
                          place.is_aside || (way_ == Way::kBehind && IsOneWay(arc)),
                          place.is_aside ? place.branched_at : unplaced_by_round_.size() - 1});
      }
    }
  }

  bool IsOneWay(ArcIndex arc) const {
    const Costs& costs = *yielding_.index.costs;
    const Graph& graph = costs.graph();
    return std::ranges::none_of(graph.incoming(graph.tail(arc)), [&](ArcIndex back) {
      return graph.tail(back) == graph.head(arc) && costs.open(back);
    });
  }

  void MarkThoseAside() {
    const Costs& costs = *passing_.index.costs;
    const bool has_choice = std::ranges::count(round_, false, &Place::is_aside) > 1;
    std::optional<std::pair<double, NodeIndex>> lead;
    for (const Place& place : round_) {
      if (place.is_aside || costs.barred(place.stance.node)) continue;
      const std::pair ticks(has_choice ? passing_.TicksToGoalFrom(place.stance.node) : 0,
                            place.stance.node);
      lead = std::min(lead.value_or(ticks), ticks);
    }
    // The way ends at the passing unit's goal. Wide bodies need to know, to get out of it in a
    // room.
    const bool is_past_goal =
        way_ == Way::kBehind && span_ > 1 && on_the_way_.back().node == passing_.goal;
    if (lead && !is_past_goal) on_the_way_.push_back(Stance::Of(costs, lead->second));
    // Those who stand further on would be pushed too, and each needs a refuge of its own.
    const bool counts = lead && way_ == Way::kAhead && span_ == 1;
    unplaced_by_round_.push_back(counts && !places_.claims_.IsFree(on_the_way_.back()) ? 1 : 0);
    for (Place& place : round_) place.is_aside = place.is_aside || !IsInTheWay(place.stance);
  }

  bool IsInTheWay(const Stance& stance) const {
    const auto recent = std::span(on_the_way_).last(std::min(on_the_way_.size(), 4 * span_));
    return (way_ == Way::kAhead && stance.Overlaps(parked_)) ||
           std::ranges::any_of(recent, [&](const Stance& each) { return each.Overlaps(stance); });
  }

  const PassingPlaces& places_;
  const Party& yielding_;
  const Party& passing_;
  const Way way_;
  const Stance parked_;  // The passing unit at its goal.
  const size_t span_;    // How many steps it can take for one body to clear the other.
  std::vector<Stance> on_the_way_;
  std::vector<Place> round_;
  // By round: the units on the way there, less the refuges that branch off.
  std::vector<int> unplaced_by_round_ = {places_.claims_.IsFree(yielding_.at, yielding_.unit) ? 1
                                                                                              : 2};
  absl::flat_hash_set<NodeIndex> seen_;
  size_t rounds_past_goal_ = 0;
};

// The usual case, which needs no search: two ways lead on, and neither is a nook that is taken.
bool PassingPlaces::HasRoomToTurn(const Party& yielding, const Party& passing) const {
  if (yielding.at.side > 1 || passing.at.side > 1) return false;
  const Costs& costs = *yielding.index.costs;
  const Graph& graph = costs.graph();
  NodeIndex first = kNoNode;
  for (const ArcIndex arc : graph.arcs(yielding.at.node)) {
    const NodeIndex head = graph.head(arc);
    if (!costs.open(arc) || head == passing.at.node || head == first ||
        (graph.arcs(head).size() < 3 && !claims_.IsFree({head})))
      continue;
    if (std::exchange(first, head) != kNoNode) return true;
  }
  return false;
}

Refuge PassingPlaces::Ahead(const Party& pusher, const Stance& next, const Party& blocker) const {
  if (HasRoomToTurn(blocker, pusher)) return {true};
  Search search(*this, blocker, pusher, next, Search::Way::kAhead);
  const Refuge refuge = search.Run();
  if (refuge.exists) return refuge;
  return {search.has_reached_goal() && GoesOnPast(blocker, pusher)};
}

Refuge PassingPlaces::Behind(const Party& unit, const Party& blocker) const {
  const Stance in_its_place = Stance::Of(*blocker.index.costs, unit.at.node);
  return Search(*this, unit, blocker, in_its_place, Search::Way::kBehind).Run();
}

}  // namespace signpost
