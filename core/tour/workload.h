// What a wave has to fetch, once it is known what can be reached and what there is stock for.
#pragma once

#include "core/tour/circuit.h"
#include "core/tour/wave.h"

namespace signpost {

// What counts against a cart's limits.
struct CartLoad {
  CartLoad operator+(const CartLoad& other) const {
    return {orders + other.orders, weight + other.weight, visits + other.visits};
  }
  bool FitsIn(const CartLoad& limit) const {
    return orders <= limit.orders && weight <= limit.weight && visits <= limit.visits;
  }

  size_t orders = 0;
  double weight = 0;
  size_t visits = 0;
};

struct Workload {
  // Where an errand comes from. It is a line, or a part of one.
  struct Origin {
    size_t order;
    size_t line;
    double quantity;
    std::vector<size_t> sources;  // For each of the errand's options.
  };
  struct Order {
    std::vector<CircuitCall> calls;  // One for each errand, at a source that has stock for it.
    CartLoad load;
    // Whether one-way edges may keep it from sharing a cart with some other order.
    bool may_conflict = false;
  };

  NodeIndex NodeOf(const CircuitCall& call) const {
    return nodes[errands[call.errand].options[call.option].place];
  }

  Choices end;    // Empty if carts end anywhere.
  Choices nodes;  // Each that an option's `place` stands for.
  std::vector<Errand> errands;
  std::vector<Origin> origins;  // By errand.
  std::vector<Order> orders;    // As in the request. One that is left out has no calls.
  std::vector<int64_t> stock;   // All that each shelf has.
  CartLoad limit;
  std::vector<Wave::Problem> problems;  // By order and line.
};

// Works out the errands of a wave, and what stands in the way of the other lines. The calls of each
// order can be walked together. Fails with CANCELLED if the request is abandoned, and if `memory`
// cannot grow.
absl::StatusOr<Workload> SurveyWave(const TourMap& map, const WaveRequest& request,
                                    Reservation& memory);

}  // namespace signpost
