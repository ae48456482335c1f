#include "core/tour/circuit.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace signpost {

size_t CircuitEditor::Below(size_t limit) {
  random_ = random_ * 6'364'136'223'846'793'005U + 1'442'695'040'888'963'407U;  // Knuth's.
  return (random_ >> 32) * limit >> 32;
}

void CircuitEditor::Measure(Circuit& circuit) const {
  for (CircuitCall& call : std::span(circuit.calls).first(circuit.size())) {
    call.place = errands_[call.errand].options[call.option].place;
    call.group = errands_[call.errand].group;
  }
  MeasureLegs(circuit);
}

void CircuitEditor::MeasureLegs(Circuit& circuit) const {
  circuit.cost = 0;
  int last = PlaceCosts::kStart;
  for (CircuitCall& call : circuit.calls) {
    call.leg = circuit.size() == 0 ? 0 : costs_.From(last)[call.place];
    circuit.cost += call.leg;
    last = call.place;
  }
}

bool CircuitEditor::Insert(CircuitCall call, Circuit& circuit, float noise) {
  std::vector<CircuitCall>& calls = circuit.calls;
  // The call may go before any of those from `first` to `last`.
  size_t first = 0;
  while (calls[first].group < call.group) ++first;
  size_t last = circuit.size();
  while (last > first && calls[last - 1].group > call.group) --last;
  const auto place_before = [&](size_t i) {
    return i == 0 ? PlaceCosts::kStart : calls[i - 1].place;
  };

  const Errand& errand = errands_[call.errand];
  const int held = call.option;
  float least = INFINITY;
  size_t at = 0;
  for (int option = 0; option < std::ssize(errand.options); ++option) {
    const auto [place, shelf] = errand.options[option];
    const bool has_stock = shelf == kEndlessShelf || stock_[shelf] >= errand.quantity ||
                           shelf == errand.options[held].shelf;
    if (place == kNoPlace || !has_stock) continue;
    const float* const into = costs_.Into(place);
    const float* const from = costs_.From(place);
    const float handicap = noise == 0 ? 0 : noise * static_cast<float>(Below(1024)) / 1024;
    // The cost and the index are one number, so that the least is found without a branch. Floats
    // of zero or more are in the same order as their bits, and only rounding makes a detour
    // negative.
    uint64_t best = UINT64_MAX;
    int before = place_before(first);
    for (size_t i = first; i <= last; before = calls[i++].place) {
      const float added = std::abs(into[before] + from[calls[i].place] - calls[i].leg);
      best = std::min(best, uint64_t{std::bit_cast<uint32_t>(added)} << 32 | i);
    }
    if (const float added = std::bit_cast<float>(static_cast<uint32_t>(best >> 32)) + handicap;
        added < least) {
      least = added;
      at = best & UINT32_MAX;
      call.option = option;
    }
    CountSteps(last - first + 8);
  }
  CountSteps(24);
  if (std::isinf(least)) return false;

  call.place = errand.options[call.option].place;
  call.leg = costs_.Into(call.place)[place_before(at)];
  const float onward = costs_.From(call.place)[calls[at].place];
  circuit.cost += double{call.leg} + onward - calls[at].leg;
  calls[at].leg = onward;
  calls.insert(calls.begin() + static_cast<ptrdiff_t>(at), call);
  return true;
}

void CircuitEditor::Untangle(Circuit& circuit) {
  std::vector<CircuitCall>& calls = circuit.calls;
  const double least_gain = circuit.cost * 1e-9;
  for (bool gained = true; std::exchange(gained, false);) {
    for (size_t first = 0; first < circuit.size(); ++first) {
      const float* const from_before =
          costs_.From(first == 0 ? PlaceCosts::kStart : calls[first - 1].place);
      double turning = 0;  // How much more the stretch costs backwards.
      for (size_t last = first + 1;
           last < circuit.size() && calls[last].group == calls[first].group; ++last) {
        turning += double{costs_.From(calls[last].place)[calls[last - 1].place]} - calls[last].leg;
        const double added = turning + from_before[calls[last].place] +
                             costs_.From(calls[first].place)[calls[last + 1].place] -
                             calls[first].leg - calls[last + 1].leg;
        if (added >= -least_gain) continue;
        std::ranges::reverse(std::span(calls).subspan(first, last + 1 - first));
        MeasureLegs(circuit);
        gained = true;
        break;
      }
    }
    CountSteps(circuit.size() * circuit.size());
  }
}

bool CircuitEditor::AddStock(std::span<const CircuitCall> calls, int64_t sign) {
  bool is_enough = true;
  for (const CircuitCall& call : calls) {
    const Errand& errand = errands_[call.errand];
    const int shelf = errand.options[call.option].shelf;
    if (shelf == kEndlessShelf) continue;
    stock_[shelf] += sign * errand.quantity;
    is_enough &= stock_[shelf] >= 0;
  }
  return is_enough;
}

bool CircuitEditor::Commit(std::span<const CircuitCall> before,
                           std::span<const CircuitCall> after) {
  if (stock_.empty()) return true;
  AddStock(before, 1);
  if (AddStock(after, -1)) return true;
  AddStock(after, 1);
  AddStock(before, -1);
  return false;
}

}  // namespace signpost
