// Anneals a wave with CartExchange. The costs between all the bins of a large wave would take
// gigabytes, so it works on one *team* of similar carts at a time, with the costs of their bins.
#include "core/tour/cart_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace signpost {
namespace {

// A team grows until it has this many places. It has two carts even if they have more.
constexpr size_t kTeamPlaces = 3'000;
constexpr size_t kMaxCartsInExchange = 40;
// How often each cart joins a team, if one team cannot hold them all.
constexpr int kSweeps = 8;
// The temperature, as a share of the mean cost of an order.
constexpr double kFirstHeat = 0.16;
constexpr double kLastHeat = 0.025;
// A smaller wave settles soon, and does better to cool several times, each from a greater heat.
constexpr double kOrdersForOneCooling = 100;
constexpr size_t kLandmarks = 8;
// The steps that one cost takes to look up in an index.
constexpr size_t kStepsPerCost = 16;

// The steps to anneal for: about six times what the carts' own tours take. Short tours take next to
// nothing, so there is a least effort too.
double EffortFor(const std::vector<Cart>& carts) {
  constexpr double kStepsPerCall = 1.15e6;
  constexpr double kLeastSteps = 2e8;
  constexpr double kMaxSteps = 2e10;
  double calls = 0;
  double steps = 0;
  for (const Cart& cart : carts) {
    const auto size = static_cast<double>(cart.circuit.size());
    calls += size;
    steps += kStepsPerCall * (size > 15 ? std::max(size, 20.0) : size / 6 + std::exp2(size - 12));
  }
  return std::clamp(steps, std::min(kStepsPerCall * calls, kLeastSteps), kMaxSteps);
}

class CartSearch {
 public:
  CartSearch(const TourMap& map, const TourRequest& tour, const Workload& work,
             std::vector<Cart> carts, Reservation& memory)
      : map_(map),
        tour_(tour),
        work_(work),
        memory_(memory),
        errands_(work.errands),
        carts_(std::move(carts)) {}

  absl::StatusOr<std::vector<Cart>> Run() && {
    CountStock();
    SP_RETURN_IF_ERROR(PolishEach(/*steps_per_call=*/5e3));
    best_ = carts_;
    best_cost_ = TotalCost();
    SP_RETURN_IF_ERROR(Anneal());
    carts_ = std::move(best_);
    CountStock();
    SP_RETURN_IF_ERROR(PolishEach(/*steps_per_call=*/6e4));
    std::erase_if(carts_, [](const Cart& cart) { return cart.orders.empty(); });
    return std::move(carts_);
  }

 private:
  using Team = std::vector<size_t>;  // Into carts_.

  bool MustStop() const { return tour_.out_of_time() || tour_.abandoned(); }

  void CountStock() {
    stock_ = work_.stock;
    for (const Cart& cart : carts_) editor_.Commit({}, cart.circuit.stops());
  }

  double TotalCost() const {
    double cost = 0;
    for (const Cart& cart : carts_) cost += cart.circuit.cost;
    return cost;
  }

  void KeepIfBest() {
    const double cost = TotalCost();
    if (cost >= best_cost_) return;
    best_cost_ = cost;
    best_ = carts_;
  }

  // Adds to `places` those of the carts' options that are not `seen` yet. The places that are in
  // use all count. If the others are too many, each errand gets a few, starting at random.
  void AddPlaces(std::span<const size_t> carts, std::vector<bool>& seen, std::vector<int>& places) {
    std::vector<CircuitCall> calls;
    for (const size_t cart : carts)
      std::ranges::copy(carts_[cart].circuit.stops(), std::back_inserter(calls));
    const auto add = [&](const CircuitCall& call, size_t option) {
      const std::vector<Errand::Option>& options = work_.errands[call.errand].options;
      const int place = options[option % options.size()].place;
      if (!seen[place]) places.push_back(place);
      seen[place] = true;
    };
    for (const CircuitCall& call : calls) add(call, call.option);
    const size_t first = editor_.Below(kMaxAlternatives);
    for (size_t rank = 0; !calls.empty(); ++rank) {
      for (const CircuitCall& call : calls) {
        if (places.size() >= kMaxTourNodes) return;
        add(call, first + rank);
      }
      std::erase_if(calls, [&](const CircuitCall& call) {
        return rank + 1 == work_.errands[call.errand].options.size();
      });
    }
  }

  // Sets `row` to the least costs from any of `starts`. `goals` has the stops, then the end's
  // nodes.
  void MeasureRow(std::span<const NodeIndex> starts, const Choices& goals, std::span<float> row) {
    const size_t stops = goals.size() - work_.end.size();
    std::vector<double> costs(goals.size());
    std::ranges::fill(row, INFINITY);
    if (work_.end.empty()) row[PlaceCosts::kEnd] = 0;
    for (const NodeIndex start : starts) {
      map_.costs(start, goals, costs);
      for (size_t i = 0; i < goals.size(); ++i) {
        float& cost = row[i < stops ? PlaceCosts::kFirstStop + i : PlaceCosts::kEnd];
        cost = std::min(cost, static_cast<float>(costs[i]));
      }
    }
    editor_.CountSteps(kStepsPerCost * goals.size());
  }

  // Readies the editor for the team's carts, and for no others. Returns false if time runs out.
  absl::StatusOr<bool> Gather(const Team& team) {
    std::vector<bool> seen(work_.nodes.size());
    std::vector<int> places;
    AddPlaces(team, seen, places);
    std::vector<int> numbers(work_.nodes.size(), kNoPlace);
    // Nodes that are near in the map's order tend to be near on the floor, and so on one cart.
    std::ranges::sort(places, {}, [this](int place) { return work_.nodes[place]; });
    Choices goals;
    for (const int place : places) {
      numbers[place] = PlaceCosts::kFirstStop + static_cast<int>(goals.size());
      goals.push_back(work_.nodes[place]);
    }
    std::ranges::copy(work_.end, std::back_inserter(goals));

    const size_t bytes = PlaceCosts::BytesFor(PlaceCosts::kFirstStop + places.size());
    if (bytes > reserved_) SP_RETURN_IF_ERROR(memory_.Grow(bytes - reserved_, "planning the wave"));
    reserved_ = std::max(reserved_, bytes);
    costs_.Reset(PlaceCosts::kFirstStop + static_cast<int>(places.size()));
    MeasureRow(tour_.start, goals, costs_.row(PlaceCosts::kStart));
    for (size_t i = 0; i < places.size(); ++i) {
      if (MustStop()) return false;
      MeasureRow({&goals[i], 1}, goals, costs_.row(numbers[places[i]]));
    }
    costs_.Finish();

    for (const size_t cart : team) {
      for (const CircuitCall& call : carts_[cart].circuit.stops()) {
        std::vector<Errand::Option>& options = errands_[call.errand].options;
        options = work_.errands[call.errand].options;
        for (Errand::Option& option : options) option.place = numbers[option.place];
      }
      editor_.Measure(carts_[cart].circuit);
    }
    return true;
  }

  absl::Status PolishEach(double steps_per_call) {
    for (size_t cart = 0; cart < carts_.size(); ++cart) {
      SP_ASSIGN_OR_RETURN(const bool in_time, Gather({cart}));
      if (!in_time) break;
      Circuit& circuit = carts_[cart].circuit;
      ImproveCircuit(editor_, circuit, steps_per_call * static_cast<double>(circuit.size()),
                     /*heat=*/1, [this] { return MustStop(); });
    }
    return absl::OkStatus();
  }

  // Finds the costs to every place from a few that lie far apart.
  void PlaceLandmarks() {
    std::vector<double> nearest(work_.nodes.size(), kNoRoute);
    for (NodeIndex landmark = tour_.start.front(); landmarks_.size() < kLandmarks;) {
      std::vector<double>& costs = landmarks_.emplace_back(nearest.size());
      map_.costs(landmark, work_.nodes, costs);
      for (size_t i = 0; i < costs.size(); ++i) {
        if (costs[i] == kNoRoute) costs[i] = 0;
        nearest[i] = std::min(nearest[i], costs[i]);
      }
      landmark = work_.nodes[std::ranges::max_element(nearest) - nearest.begin()];
    }
  }

  // How near the cart comes to each landmark. Carts that are alike in this cover the same ground.
  std::vector<double> Outline(const Cart& cart) const {
    std::vector<double> outline;
    for (const std::vector<double>& costs : landmarks_) {
      double& least = outline.emplace_back(kNoRoute);
      for (const CircuitCall& call : cart.circuit.stops())
        least = std::min(least, costs[work_.errands[call.errand].options[call.option].place]);
    }
    return outline;
  }

  // Parts the carts that have orders into teams: one at random with those most like it, and so on.
  std::vector<Team> FormTeams() {
    std::vector<std::vector<double>> outlines;
    Team rest;
    for (size_t cart = 0; cart < carts_.size(); ++cart) {
      outlines.push_back(Outline(carts_[cart]));
      if (!carts_[cart].orders.empty()) rest.push_back(cart);
    }
    std::vector<Team> teams;
    while (!rest.empty()) {
      const std::vector<double>& seed = outlines[rest[editor_.Below(rest.size())]];
      std::vector<double> gaps(carts_.size());
      for (const size_t cart : rest) {
        for (size_t i = 0; i < seed.size(); ++i)
          gaps[cart] += std::abs(outlines[cart][i] - seed[i]);
      }
      std::ranges::sort(rest, std::greater(),
                        [&](size_t cart) { return std::pair(gaps[cart], cart); });
      Team& team = teams.emplace_back();
      std::vector<bool> seen(work_.nodes.size());
      std::vector<int> places;
      for (; !rest.empty(); rest.pop_back()) {
        AddPlaces({&rest.back(), 1}, seen, places);
        if (team.size() >= 2 && places.size() > kTeamPlaces) break;
        team.push_back(rest.back());
      }
    }
    return teams;
  }

  // Returns some of the team's carts, and an empty one, which joins the team if it has none.
  std::vector<Cart*> DrawCarts(Team& team) {
    const auto is_empty = [this](size_t cart) { return carts_[cart].orders.empty(); };
    if (std::ranges::none_of(team, is_empty)) {
      team.push_back(carts_.size());
      carts_.emplace_back();
    }
    editor_.Shuffle(team);
    std::vector<Cart*> drawn = {&carts_[*std::ranges::find_if(team, is_empty)]};
    for (const size_t cart : team) {
      if (!is_empty(cart) && drawn.size() <= kMaxCartsInExchange) drawn.push_back(&carts_[cart]);
    }
    return drawn;
  }

  // Exchanges orders in a gathered team for so many steps, while the search's progress goes from
  // `from` to `to`, which are between 0 and 1.
  void AnnealTeam(Team team, double steps, double from, double to) {
    const double coolings = std::ceil(kOrdersForOneCooling / static_cast<double>(order_count_));
    const double first_heat = kFirstHeat * coolings;
    CartExchange exchange(work_, editor_);
    const int64_t first_step = editor_.steps();
    while (!MustStop()) {
      const double done = static_cast<double>(editor_.steps() - first_step) / steps;
      if (done >= 1) break;
      const double progress = std::fmod(coolings * std::lerp(from, to, done), 1);
      const double heat = first_heat * std::pow(kLastHeat / first_heat, progress);
      exchange.Run(DrawCarts(team), heat * best_cost_ / static_cast<double>(order_count_));
      KeepIfBest();
    }
  }

  absl::Status Anneal() {
    for (const Cart& cart : carts_) order_count_ += cart.orders.size();
    if (order_count_ < 2 || work_.limit.orders == 1 || best_cost_ == kNoRoute)
      return absl::OkStatus();
    PlaceLandmarks();
    const double steps_per_errand = EffortFor(carts_) / static_cast<double>(errands_.size());
    const int sweeps = work_.nodes.size() <= kTeamPlaces ? 1 : kSweeps;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (const Team& team : FormTeams()) {
        const int64_t first_step = editor_.steps();
        SP_ASSIGN_OR_RETURN(const bool in_time, Gather(team));
        if (!in_time) return absl::OkStatus();
        double steps = 0;
        for (const size_t cart : team)
          steps += steps_per_errand / sweeps * static_cast<double>(carts_[cart].circuit.size());
        steps = std::max(steps - static_cast<double>(editor_.steps() - first_step), steps / 4);
        AnnealTeam(team, steps, 1.0 * sweep / sweeps, (sweep + 1.0) / sweeps);
      }
    }
    return absl::OkStatus();
  }

  const TourMap& map_;
  const TourRequest& tour_;
  const Workload& work_;
  Reservation& memory_;
  size_t reserved_ = 0;
  PlaceCosts costs_;             // Of the gathered team.
  std::vector<Errand> errands_;  // Those of that team have its numbers for their places.
  std::vector<int64_t> stock_;
  CircuitEditor editor_{costs_, errands_, stock_};
  std::vector<Cart> carts_;
  std::vector<Cart> best_;
  double best_cost_ = kNoRoute;
  size_t order_count_ = 0;
  std::vector<std::vector<double>> landmarks_;  // The costs from each, by place.
};

}  // namespace

absl::StatusOr<std::vector<Cart>> ImproveCarts(const TourMap& map, const TourRequest& tour,
                                               const Workload& work, std::vector<Cart> carts,
                                               Reservation& memory) {
  return CartSearch(map, tour, work, std::move(carts), memory).Run();
}

}  // namespace signpost
