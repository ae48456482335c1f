// Tours in which each stop may be made at one of several places, and the ways to change them. Both
// a tour with alternatives and the carts of a wave are searched for in this form.
#pragma once

#include <climits>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "core/tour/place_costs.h"

namespace signpost {

// A shelf is the stock of one item at one place. This one never runs out.
inline constexpr int kEndlessShelf = -1;

inline constexpr int kNoPlace = -1;

// Something to be fetched, from any one of its options.
struct Errand {
  struct Option {
    int place;  // kNoPlace while the option is not on offer.
    int shelf = kEndlessShelf;
  };

  std::vector<Option> options;
  int group = 0;
  int64_t quantity = 0;
};

// An errand, as it is made.
struct CircuitCall {
  int errand = -1;
  int option = 0;
  int place = PlaceCosts::kEnd;
  int group = INT_MAX;
  float leg = 0;  // From the call before.
};

// A walk from the start through some errands, group by group.
struct Circuit {
  size_t size() const { return calls.size() - 1; }
  std::span<const CircuitCall> stops() const { return {calls.data(), size()}; }

  std::vector<CircuitCall> calls = {CircuitCall()};  // The last is the end.
  double cost = 0;                                   // Zero if there are no errands.
};

// Changes circuits. A change leaves the stock as it is until it is committed, so trials need no
// undoing. It keeps references to the constructor's arguments. Not thread-safe.
class CircuitEditor {
 public:
  // `stock` is what each shelf has left, beside what the committed circuits take.
  CircuitEditor(const PlaceCosts& costs, const std::vector<Errand>& errands,
                std::vector<int64_t>& stock)
      : costs_(costs), errands_(errands), stock_(stock) {}

  const PlaceCosts& costs() const { return costs_; }
  const std::vector<Errand>& errands() const { return errands_; }
  // The work done so far, in units of about one cost looked up. Searches stop by this and not by
  // the clock, so that their results can be repeated.
  int64_t steps() const { return steps_; }
  void CountSteps(size_t steps) { steps_ += static_cast<int64_t>(steps); }
  // A number from 0 to `limit` - 1, from a sequence that is always the same.
  size_t Below(size_t limit);
  void Shuffle(auto&& items) {
    for (size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[Below(left)]);
  }

  // Works out all else from each call's errand and option.
  void Measure(Circuit& circuit) const;
  // Adds the call where it costs least, at the best of its options that has stock. Each option's
  // cost is raised at random by up to `noise`. Returns false if one-way edges leave it no place.
  bool Insert(CircuitCall call, Circuit& circuit, float noise = 0);
  // Moves to `removed` each call for which is_chosen(index, call) is true.
  void Remove(Circuit& circuit, std::vector<CircuitCall>& removed, const auto& is_chosen) {
    size_t kept = 0;
    for (size_t i = 0; i < circuit.size(); ++i) {
      const CircuitCall call = circuit.calls[i];
      if (is_chosen(i, call)) {
        removed.push_back(call);
      } else {
        circuit.calls[kept++] = call;
      }
    }
    CountSteps(4 * circuit.calls.size());
    circuit.calls.resize(kept);
    circuit.calls.emplace_back();
    MeasureLegs(circuit);
  }
  // Turns stretches round for as long as that gains.
  void Untangle(Circuit& circuit);
  // Puts back the stock of `before` and takes that of `after`. Returns false, and changes nothing,
  // if there is not enough.
  bool Commit(std::span<const CircuitCall> before, std::span<const CircuitCall> after);

 private:
  void MeasureLegs(Circuit& circuit) const;
  // Returns whether every shelf concerned then has zero or more.
  bool AddStock(std::span<const CircuitCall> calls, int64_t sign);

  const PlaceCosts& costs_;
  const std::vector<Errand>& errands_;
  std::vector<int64_t>& stock_;
  int64_t steps_ = 0;
  uint64_t random_ = 1;
};

// Makes a committed circuit cheaper, or leaves it as it is, by taking out some calls and putting
// them back, again and again for so many steps. `heat` is the share of a mean leg by which a try
// may at first lose and still be kept. `out_of_time` is polled now and then.
void ImproveCircuit(CircuitEditor& editor, Circuit& circuit, double steps, double heat,
                    const std::function<bool()>& out_of_time);

// Replaces `circuit` with the cheapest one through all of the editor's errands, whatever the stock.
// A circuit that is already good makes this quick; one of infinite cost gives no help, and stays if
// there is no other. Returns false, and changes nothing, if that is too much work or time runs out.
bool FindCheapestCircuit(const CircuitEditor& editor, Circuit& circuit,
                         const std::function<bool()>& out_of_time);
inline constexpr size_t kCheapestCircuitBytes = size_t{24} << 20;  // The most that it takes.

// Returns a good circuit through all the errands, which take no stock, and whether it is known to
// be the cheapest. `first` is a way through them all. If it is empty, so may the circuit be.
std::pair<Circuit, bool> PlanCircuit(const PlaceCosts& costs, const std::vector<Errand>& errands,
                                     std::vector<CircuitCall> first,
                                     const std::function<bool()>& out_of_time);

}  // namespace signpost
