// The move by which a wave's carts are improved.
#pragma once

#include "core/tour/workload.h"

namespace signpost {

struct Cart {
  std::vector<size_t> orders;
  Circuit circuit;
};

// Takes an order or two from each of many carts, and deals them out again in the best way, one lot
// to a cart. So the price of each lot on each cart is worked out once, and serves for every swap
// and every longer ring of exchanges. Noise on those prices makes it a step of annealing.
//
// It keeps references to the constructor's arguments. Not thread-safe.
class CartExchange {
 public:
  CartExchange(const Workload& work, CircuitEditor& editor) : work_(work), editor_(editor) {}

  // Changes the carts, whose circuits must be measured and committed. They get no dearer if
  // `temperature` is zero. An empty one among them lets orders start a new cart.
  void Run(std::span<Cart* const> carts, double temperature);

 private:
  // One cart, parted into the lot that it offers and the rest.
  struct Offer {
    std::vector<size_t> lot;
    std::vector<CircuitCall> lot_calls;
    CartLoad lot_load;
    Cart rest;
    CartLoad rest_load;
    double lot_cost = 0;  // What the cart saves without the lot.
  };

  size_t LotSize(const Cart& cart, size_t usual);
  void MakeOffer(const Cart& cart, size_t lot_size, Offer& offer);
  // Sets `joined` to the taker's rest with the giver's lot, and returns what the lot adds. That is
  // infinite if the lot does not fit, or adds more than `most`.
  double Join(const Offer& giver, const Offer& taker, double most, Circuit& joined);
  // Gives each cart of the ring the lot of its giver, unless the stock forbids that.
  void Pass(std::span<Cart* const> carts, const std::vector<size_t>& ring,
            const std::vector<size_t>& giver_of);

  const Workload& work_;
  CircuitEditor& editor_;
  std::vector<Offer> offers_;
};

}  // namespace signpost
