// Routing runs on integer ticks, not on costs. Integer sums are exact, so ties are real ties, every
// layer agrees with every other, and each hop brings an agent strictly closer to its goal.
#pragma once

#include <cstdint>
#include <optional>

#include "core/base/array.h"
#include "core/base/status.h"
#include "core/graph/costs.h"

namespace signpost {

// Holds the length of any route. The index stores ticks in the narrowest `Word` that a map allows:
// uint32_t, uint64_t or Ticks.
__extension__ using Ticks = unsigned __int128;

// Converts ticks to a double. Converting all 128 bits is a library call, which this mostly avoids.
inline double ToDouble(Ticks ticks) {
  return ticks >> 63 == 0 ? static_cast<double>(static_cast<int64_t>(ticks))
                          : static_cast<double>(ticks);
}

// The ticks that mean "no route". They are half the word's range, so that adding two cannot wrap.
template <class Word>
inline constexpr Word kInfinite = static_cast<Word>(~Word{0}) >> 1;

// Every stored finite value is below this, so that the sum of two is still below kInfinite.
template <class Word>
inline constexpr Word kTickLimit = (kInfinite<Word> >> 1) + 1;

// Whether `ticks` is finite, but too large to be stored in a Word.
template <class Word>
constexpr bool Overflows(Word ticks) {
  return ticks >= kTickLimit<Word> && ticks < kInfinite<Word>;
}

// How many ticks a unit of cost is worth on one map.
//
// A zero cost counts one tick. With Z zero-cost edges, a route gains at most Z ticks that way.
// Whole costs are therefore multiplied by Z + 1, which keeps the cheapest route exactly the
// cheapest. Otherwise the smallest cost gets K >= 16,384 (Z + 1) ticks: rounding and zeros together
// then favour a worse route by at most about (Z + 1) / K, which is under 0.01%.
//
// Where 32 bits have room, whole costs are also divided into up to 1,000 parts. An edit with a
// factor such as 1.5 then keeps the scale, and needs only a repair.
class TickScale {
 public:
  // Chooses the scale for `costs`, in a pass over the arcs. Fails, naming the edges, if the costs
  // span too wide a range even for Ticks.
  static absl::StatusOr<TickScale> Choose(const Costs& costs);

  // Returns this scale if it is still as precise as stated above after `change`. Otherwise returns
  // nullopt, and a new one must be chosen.
  std::optional<TickScale> After(const Costs::Changed& change) const;

  // Converts the cost of one arc, which must be finite. A cost of zero gives one tick.
  Ticks ToTicks(double cost) const;
  double ticks_per_unit() const { return ticks_per_unit_; }
  // Whether no cost is rounded, which is so at least when all costs are whole.
  bool exact() const { return exact_; }
  // Converts the ticks of a route to the sum of its arcs' costs. The result is exact if no cost is
  // rounded, and otherwise within 0.01%.
  double ToCost(Ticks ticks) const;

 private:
  TickScale(double ticks_per_unit, double parts, uint64_t zero_steps, bool exact)
      : ticks_per_unit_(ticks_per_unit), parts_(parts), zero_steps_(zero_steps), exact_(exact) {}

  double ticks_per_unit_;
  double parts_;  // If exact, every cost is a whole number of these parts of a unit.
  uint64_t zero_steps_;
  bool exact_;
};

// The ticks of an arc in the index; kInfinite unless it is open in passing. Returns nullopt if they
// need a wider word.
template <class Word>
std::optional<Word> ArcTicks(const Costs& costs, const TickScale& scale, ArcIndex arc) {
  if (!costs.open_in_passing(arc)) return kInfinite<Word>;
  const Ticks ticks = scale.ToTicks(costs[arc]);
  return ticks < kTickLimit<Word> ? std::optional(static_cast<Word>(ticks)) : std::nullopt;
}

}  // namespace signpost
