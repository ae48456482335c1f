// Ruin and recreate, with annealing. Taking out a whole stretch lets all of its errands move to
// other options at once, which is what it takes to stop entering an aisle.
#include <algorithm>
#include <cmath>

#include "core/tour/circuit.h"

namespace signpost {
namespace {

constexpr size_t kMaxRemoved = 20;
// PlanCircuit()'s effort for each errand: to find a bound for the exact search, and in its place.
constexpr double kStepsForBound = 1e5;
constexpr double kStepsForCircuit = 1e6;
constexpr int kCircuitRounds = 8;

// Takes out one stretch, two, or some calls at random.
void Ruin(CircuitEditor& editor, Circuit& circuit, std::vector<CircuitCall>& removed) {
  const size_t size = circuit.size();
  const size_t count = 1 + editor.Below(1 + editor.Below(std::min(size, kMaxRemoved)));
  const size_t first = editor.Below(size);
  const size_t kind = editor.Below(4);
  if (kind == 0) {
    editor.Remove(circuit, removed, [&](size_t i, const CircuitCall&) {
      return i == first || editor.Below(size) < count;
    });
  } else if (kind == 1) {
    // Two stretches, so that one part of the walk can take over from another.
    const size_t second = editor.Below(size);
    editor.Remove(circuit, removed, [&](size_t i, const CircuitCall&) {
      return std::min(i - first, i - second) <= count / 2;
    });
  } else {
    editor.Remove(circuit, removed,
                  [&](size_t i, const CircuitCall&) { return (i + size - first) % size < count; });
  }
}

}  // namespace

void ImproveCircuit(CircuitEditor& editor, Circuit& circuit, double steps, double heat,
                    const std::function<bool()>& out_of_time) {
  if (circuit.size() == 0) return;
  editor.Untangle(circuit);
  Circuit current = circuit;
  Circuit trial;
  std::vector<CircuitCall> removed;
  const int64_t first_step = editor.steps();
  for (int tries = 1; tries % 64 != 0 || !out_of_time(); ++tries) {
    const double left = 1 - static_cast<double>(editor.steps() - first_step) / steps;
    if (left <= 0) break;
    const double mean_leg = circuit.cost / static_cast<double>(circuit.calls.size());
    trial = current;
    removed.clear();
    Ruin(editor, trial, removed);
    editor.Shuffle(removed);
    const auto noise = static_cast<float>(mean_leg * static_cast<double>(editor.Below(3)));
    // Only the first is led astray. The others then follow it, or do not.
    bool is_whole = editor.Insert(removed.front(), trial, 2 * noise);
    for (size_t i = 1; is_whole && i < removed.size(); ++i)
      is_whole = editor.Insert(removed[i], trial);
    const double tolerated = heat * mean_leg * left * static_cast<double>(editor.Below(256)) / 256;
    if (!is_whole || trial.cost > current.cost + tolerated ||
        !editor.Commit(current.stops(), trial.stops()))
      continue;
    if (trial.cost != current.cost) editor.Untangle(trial);
    std::swap(current, trial);
    if (current.cost < circuit.cost) circuit = current;
  }
  editor.Commit(current.stops(), circuit.stops());
}

std::pair<Circuit, bool> PlanCircuit(const PlaceCosts& costs, const std::vector<Errand>& errands,
                                     std::vector<CircuitCall> first,
                                     const std::function<bool()>& out_of_time) {
  std::vector<int64_t> no_stock;
  CircuitEditor editor(costs, errands, no_stock);
  Circuit circuit{std::move(first)};
  circuit.calls.emplace_back();
  editor.Measure(circuit);
  if (circuit.size() < errands.size()) circuit.cost = INFINITY;
  const auto size = static_cast<double>(errands.size());
  ImproveCircuit(editor, circuit, kStepsForBound * size, /*heat=*/1, out_of_time);
  if (FindCheapestCircuit(editor, circuit, out_of_time)) return {circuit, true};
  for (int round = 0; round < kCircuitRounds && !out_of_time(); ++round)
    ImproveCircuit(editor, circuit, kStepsForCircuit * size / kCircuitRounds, /*heat=*/3,
                   out_of_time);
  return {circuit, false};
}

}  // namespace signpost
