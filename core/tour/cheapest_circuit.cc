// Held and Karp's dynamic programme with choices: one state for each subset of the errands and each
// option at which it may end. A state is dropped if even a walk through just one more errand cannot
// beat the circuit that is already known, which leaves few.
#include <algorithm>
#include <bit>
#include <cmath>

#include "core/tour/circuit.h"

namespace signpost {
namespace {

constexpr size_t kMaxExactErrands = 15;
constexpr size_t kMaxExactSteps = 300'000'000;

class SubsetSearch {
 public:
  SubsetSearch(const CircuitEditor& editor, double bound)
      : costs_(editor.costs()),
        errands_(editor.errands()),
        all_((1U << errands_.size()) - 1),
        bound_(bound) {
    for (const Errand& errand : errands_) {
      uint32_t& earlier = earlier_.emplace_back();
      for (size_t other = 0; other < errands_.size(); ++other)
        earlier |= errands_[other].group < errand.group ? 1U << other : 0;
      auto& rows = to_end_via_.emplace_back();
      for (const Errand::Option& option : errand.options) rows.push_back(ToEndVia(option.place));
    }
    states_.reserve(kMaxStates);  // Only the pages that are used take memory.
  }

  // Returns false if it gives up.
  bool Run(const std::function<bool()>& out_of_time) {
    states_.push_back({0, PlaceCosts::kStart, 0, 0, 0});
    firsts_ = {0, 1};
    for (uint32_t subset = 1; subset <= all_; ++subset) {
      if (steps_ > kMaxExactSteps || (subset % 512 == 0 && out_of_time())) return false;
      for (uint32_t rest = subset; rest != 0; rest &= rest - 1) {
        if (!AddStates(subset, std::countr_zero(rest))) return false;
      }
      firsts_.push_back(states_.size());
    }
    return true;
  }

  // The calls of the cheapest circuit; none, if none beats the bound.
  std::vector<CircuitCall> Retrace() const {
    const auto [cost, last] = BestStep(all_, PlaceCosts::kEnd);
    std::vector<CircuitCall> calls;
    for (uint32_t i = last; cost < bound_ && i != 0; i = states_[i].before)
      calls.insert(calls.begin(), {states_[i].errand, states_[i].option});
    return calls;
  }

 private:
  struct State {
    float cost;
    int place;
    uint32_t before;
    uint16_t errand;
    uint16_t option;
  };
  static constexpr size_t kMaxStates = (kCheapestCircuitBytes - (1 << 20)) / sizeof(State);

  // For each errand, the least cost from `place` through it to the end.
  std::vector<float> ToEndVia(int place) const {
    std::vector<float> least;
    for (const Errand& errand : errands_) {
      float& cost = least.emplace_back(INFINITY);
      for (const Errand::Option& via : errand.options)
        cost = std::min(cost,
                        costs_.From(place)[via.place] + costs_.From(via.place)[PlaceCosts::kEnd]);
    }
    return least;
  }

  // The least cost through `visited` and on to `place`, and the state that it comes from.
  std::pair<float, uint32_t> BestStep(uint32_t visited, int place) const {
    const float* const into = costs_.Into(place);
    std::pair<float, uint32_t> best(INFINITY, 0);
    for (uint32_t i = firsts_[visited]; i < firsts_[visited + 1]; ++i) {
      const float cost = states_[i].cost + into[states_[i].place];
      if (cost < best.first) best = {cost, i};
    }
    return best;
  }

  // Adds the states of `subset` that end at `errand`. Returns false if there is no room.
  bool AddStates(uint32_t subset, int errand) {
    const uint32_t visited = subset ^ (1U << errand);
    const size_t count = firsts_[visited + 1] - firsts_[visited];
    if (count == 0 || (earlier_[errand] & ~visited) != 0) return true;
    for (size_t option = 0; option < errands_[errand].options.size(); ++option) {
      const int place = errands_[errand].options[option].place;
      const auto [cost, before] = BestStep(visited, place);
      float onward = costs_.From(place)[PlaceCosts::kEnd];
      for (uint32_t rest = all_ ^ subset; rest != 0; rest &= rest - 1)
        onward = std::max(onward, to_end_via_[errand][option][std::countr_zero(rest)]);
      steps_ += count + kMaxExactErrands;
      if (cost + onward >= bound_) continue;
      if (states_.size() == kMaxStates) return false;
      states_.push_back(
          {cost, place, before, static_cast<uint16_t>(errand), static_cast<uint16_t>(option)});
    }
    return true;
  }

  const PlaceCosts& costs_;
  const std::vector<Errand>& errands_;
  const uint32_t all_;
  const double bound_;
  std::vector<uint32_t> earlier_;  // For each errand, those of lower groups.
  std::vector<std::vector<std::vector<float>>> to_end_via_;  // By errand and option.
  std::vector<State> states_;
  std::vector<uint32_t> firsts_;  // Each subset's first state.
  size_t steps_ = 0;
};

}  // namespace

bool FindCheapestCircuit(const CircuitEditor& editor, Circuit& circuit,
                         const std::function<bool()>& out_of_time) {
  if (editor.errands().size() > kMaxExactErrands) return false;
  SubsetSearch search(editor, circuit.cost);
  if (!search.Run(out_of_time)) return false;
  std::vector<CircuitCall> calls = search.Retrace();
  if (calls.empty()) return true;
  calls.emplace_back();
  circuit.calls = std::move(calls);
  editor.Measure(circuit);
  return true;
}

}  // namespace signpost
