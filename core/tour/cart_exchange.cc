#include "core/tour/cart_exchange.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/tour/assignment.h"

namespace signpost {
namespace {

// For each call of a cart that has changed, the steps spent on mending its circuit.
constexpr double kMendingSteps = 250;

// With Gumbel's noise, the cheapest of several prices is drawn as annealing would draw it.
double GumbelNoise(CircuitEditor& editor) {
  static const auto kQuantiles = [] {
    std::array<double, 1024> quantiles{};
    for (size_t i = 0; i < quantiles.size(); ++i)
      quantiles[i] = std::log(-std::log((static_cast<double>(i) + 0.5) / quantiles.size()));
    return quantiles;
  }();
  return kQuantiles[editor.Below(kQuantiles.size())];
}

}  // namespace

// Full carts can only trade lots of one size, so most offer the round's usual size.
size_t CartExchange::LotSize(const Cart& cart, size_t usual) {
  const size_t size = cart.orders.size();
  const bool has_room = size < work_.limit.orders;
  if (editor_.Below(has_room ? 2 : 16) != 0) return std::min(usual, size);
  // Now and then a large lot, by which two carts may become one.
  return editor_.Below(1 + (editor_.Below(4) == 0 ? size : std::min<size_t>(size, 2)));
}

void CartExchange::MakeOffer(const Cart& cart, size_t lot_size, Offer& offer) {
  offer.rest = cart;
  std::vector<size_t>& orders = offer.rest.orders;
  editor_.Shuffle(orders);
  offer.lot.assign(orders.end() - static_cast<ptrdiff_t>(lot_size), orders.end());
  orders.resize(orders.size() - lot_size);
  offer.lot_load = offer.rest_load = {};
  for (const size_t order : offer.lot) offer.lot_load = offer.lot_load + work_.orders[order].load;
  for (const size_t order : orders) offer.rest_load = offer.rest_load + work_.orders[order].load;
  offer.lot_calls.clear();
  editor_.Remove(offer.rest.circuit, offer.lot_calls, [&](size_t, const CircuitCall& call) {
    return std::ranges::find(offer.lot, work_.origins[call.errand].order) != offer.lot.end();
  });
  // Those without a choice go first, so that the others can be picked on the way to them.
  editor_.Shuffle(offer.lot_calls);
  std::ranges::stable_sort(offer.lot_calls, {}, [&](const CircuitCall& call) {
    return editor_.errands()[call.errand].options.size();
  });
  offer.lot_cost = cart.circuit.cost - offer.rest.circuit.cost;
}

double CartExchange::Join(const Offer& giver, const Offer& taker, double most, Circuit& joined) {
  if (!(giver.lot_load + taker.rest_load).FitsIn(work_.limit)) return INFINITY;
  joined = taker.rest.circuit;
  for (const CircuitCall& call : giver.lot_calls) {
    if (!editor_.Insert(call, joined) || joined.cost - taker.rest.circuit.cost > most)
      return INFINITY;
  }
  return joined.cost - taker.rest.circuit.cost;
}

void CartExchange::Pass(std::span<Cart* const> carts, const std::vector<size_t>& ring,
                        const std::vector<size_t>& giver_of) {
  std::vector<Cart> changed;
  std::vector<CircuitCall> before;
  std::vector<CircuitCall> after;
  for (const size_t taker : ring) {
    const Offer& giver = offers_[giver_of[taker]];
    Cart& cart = changed.emplace_back(Cart{offers_[taker].rest.orders, {}});
    if (std::isinf(Join(giver, offers_[taker], INFINITY, cart.circuit))) return;
    std::ranges::copy(giver.lot, std::back_inserter(cart.orders));
    std::ranges::copy(carts[taker]->circuit.stops(), std::back_inserter(before));
    std::ranges::copy(cart.circuit.stops(), std::back_inserter(after));
  }
  if (!editor_.Commit(before, after)) return;
  for (size_t i = 0; i < ring.size(); ++i) {
    Cart& cart = *carts[ring[i]];
    cart = std::move(changed[i]);
    if (offers_[ring[i]].lot.empty() && offers_[giver_of[ring[i]]].lot.empty()) continue;
    ImproveCircuit(editor_, cart.circuit, kMendingSteps * static_cast<double>(cart.circuit.size()),
                   /*heat=*/0, [] { return false; });
  }
}

void CartExchange::Run(std::span<Cart* const> carts, double temperature) {
  const size_t size = carts.size();
  const size_t usual = editor_.Below(32) == 0 ? 2 : 1;
  offers_.resize(size);
  for (size_t i = 0; i < size; ++i) MakeOffer(*carts[i], LotSize(*carts[i], usual), offers_[i]);

  std::vector<double> prices(size * size);
  Circuit joined;
  for (size_t giver = 0; giver < size; ++giver) {
    for (const CircuitCall& call : offers_[giver].lot_calls) {
      for (const Errand::Option& option : editor_.errands()[call.errand].options) {
        if (option.place != kNoPlace) editor_.costs().Prefetch(option.place);
      }
    }
    for (size_t taker = 0; taker < size; ++taker) {
      // No swap gains at a higher price than this, and few rings do.
      const double most = offers_[giver].lot_cost + offers_[taker].lot_cost + 4 * temperature;
      const double price = giver == taker ? offers_[giver].lot_cost
                                          : Join(offers_[giver], offers_[taker], most, joined);
      prices[giver * size + taker] = price + temperature * GumbelNoise(editor_);
    }
  }
  editor_.CountSteps(24 * size * size + 200 * size);

  const std::vector<size_t> giver_of = CheapestAssignment(prices, size);
  std::vector<bool> is_done(size);
  for (size_t first = 0; first < size; ++first) {
    std::vector<size_t> ring;
    for (size_t cart = first; !is_done[cart]; cart = giver_of[cart]) {
      is_done[cart] = true;
      ring.push_back(cart);
    }
    if (ring.size() > 1) Pass(carts, ring, giver_of);
  }
}

}  // namespace signpost
