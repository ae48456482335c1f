#include "core/crowd/move_options.h"

#include "core/query/routes.h"

namespace signpost {
namespace {

constexpr size_t kMaxStepsExpected = 8;
constexpr size_t kLookupsAtOnce = 256;

}  // namespace

void MoveOptionLister::AddSteps(const Party& party, std::vector<Step>& steps) {
  const Costs& costs = *party.index.costs;
  for (const ArcIndex arc : costs.graph().arcs(party.at.node)) {
    if (costs.open(arc))
      steps.push_back(
          {costs.graph().head(arc), ToDouble(party.index.scale.ToTicks(costs[arc])), INFINITY});
  }
}

MoveOptionLister::MoveOptionLister(std::span<const Party> parties, WorkLimit* work) : work_(work) {
  constexpr size_t kAhead = 16;
  expected_.reserve(parties.size());
  steps_.reserve(4 * parties.size());
  for (size_t i = 0; i < parties.size(); ++i) {
    const Party& later = parties[std::min(i + kAhead, parties.size() - 1)];
    if (later.at.node != kNoNode && !later.index.graph->arcs(later.at.node).empty()) {
      const Range<ArcIndex> arcs = later.index.graph->arcs(later.at.node);
      Prefetch(later.index.graph->heads()[arcs].data());
      Prefetch(later.index.costs->RunFrom(arcs.front(), 1).data());
    }
    Expect(parties[i]);
  }
  LookUp();
}

void MoveOptionLister::Expect(const Party& party) {
  Expected& expected = expected_.emplace_back();
  if (party.at.node == kNoNode || party.at.node == party.goal || !party.index.answers_by_lookup() ||
      party.index.graph->arcs(party.at.node).size() > kMaxStepsExpected)
    return;
  if (&party.index != index_ || starts_.size() + kMaxStepsExpected > kLookupsAtOnce) LookUp();
  index_ = &party.index;
  const size_t first = steps_.size();
  AddSteps(party, steps_);
  expected = {party.goal, static_cast<uint32_t>(first),
              static_cast<uint32_t>(steps_.size() - first)};
  for (const Step& step : std::span(steps_).subspan(first)) starts_.push_back(step.head);
  goals_.resize(starts_.size(), party.goal);
}

void MoveOptionLister::LookUp() {
  const size_t count = starts_.size();
  if (count > 0 && Spend(work_, count * StepsPerCost(*index_))) {
    std::array<Ticks, kLookupsAtOnce> ticks;
    index_->router().DistancesOfPairs(starts_, goals_, std::span(ticks).first(count));
    for (size_t i = 0; i < count; ++i) {
      if (ticks[i] != kInfinite<Ticks>) steps_[steps_.size() - count + i].rest = ToDouble(ticks[i]);
    }
  }
  starts_.clear();
  goals_.clear();
}

MoveOptions MoveOptionLister::List(const Party& party) const {
  const Expected& expected = expected_[party.unit];
  std::vector<Step> late;
  if (expected.goal != party.goal) AddSteps(party, late);
  for (Step& step : late) {
    if (Spend(work_, StepsPerCost(party.index))) step.rest = party.TicksToGoalFrom(step.head);
  }
  const std::span<const Step> steps =
      expected.goal == party.goal ? std::span(steps_).subspan(expected.first, expected.count)
                                  : late;
  MoveOptions options = Rank(party, steps);
  const NodeIndex here = party.at.node;
  if (steps.empty() && here != party.goal) {
    const Hop out_of_closure = FindHop(party.index, here, party.goal, work_);
    if (out_of_closure.outcome == Outcome::kFound)
      options.push_back({out_of_closure.next, MoveOption::Kind::kNearer, 0});
  }
  if (!options.empty() || here == party.goal) options.push_back({here, MoveOption::Kind::kStay, 0});
  return options;
}

// A step that gets nearer is better than waiting, unless it loses more than a step's cost.
MoveOptions MoveOptionLister::Rank(const Party& party, std::span<const Step> steps) {
  MoveOptions options;
  if (steps.empty()) return options;
  const auto whole = [](const Step& step) { return step.ticks + step.rest; };
  const Step& first = *std::ranges::min_element(steps, {}, whole);
  const double best = party.at.node == party.goal ? 0 : whole(first);
  for (const Step& step : steps) {
    if (std::isinf(step.rest)) continue;
    const bool is_nearer =
        whole(step) == best || (step.rest < best && whole(step) <= best + first.ticks);
    options.push_back({step.head,
                       is_nearer ? MoveOption::Kind::kNearer : MoveOption::Kind::kFurther,
                       whole(step)});
  }
  return options;
}

}  // namespace signpost
