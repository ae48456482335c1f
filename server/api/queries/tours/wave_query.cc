// Answers PlanWave, with the carts for many orders.
#include <absl/container/flat_hash_map.h>

#include "server/api/queries/queries.h"
#include "server/api/queries/tours/tour_terms.h"

namespace signpost {
namespace {

constexpr size_t kBytesPerSource = 256;  // In all the forms that planning gives it.

std::string OrderField(size_t order) { return fmt::format("orders[{}]", order); }
std::string LineField(size_t order, size_t stop) {
  return fmt::format("orders[{}].stops[{}]", order, stop);
}

absl::Status CheckAmount(const std::string& field, double amount, double most) {
  if (amount >= 0 && amount <= most) return absl::OkStatus();
  return Invalid("{} is {}; it must be a number from 0 to {:g}", field, amount, most);
}

// The place, with a bin's code as the map spells it.
v1::Place AsTheMapHasIt(const Graph& graph, v1::Place place) {
  if (std::string code(BinOf(graph, FromMessage(place))); !code.empty())
    place.set_name(std::move(code));
  return place;
}

// Numbers the shelves of a request: one for each item at each place.
class Shelves {
 public:
  Shelves(const Graph& graph, std::vector<double>& stock) : graph_(graph), stock_(stock) {}

  absl::Status Add(int index, const v1::PlanWaveRequest::Stock& row) {
    const std::string field = fmt::format("stock[{}]", index);
    if (row.item().empty() || !row.has_place())
      return Invalid("{} needs an item and a place", field);
    SP_RETURN_IF_ERROR(CheckAmount(field + ".quantity", row.quantity(), kMaxQuantity));
    double& quantity = stock_[Number(by_item_[row.item()], row.place())];
    quantity = std::min(quantity + row.quantity(), kMaxQuantity * 1'000);
    return absl::OkStatus();
  }

  // Returns nullopt if the item's stock is not counted.
  std::optional<size_t> Find(const std::string& item, const v1::Place& place) {
    const auto known = by_item_.find(item);
    if (known == by_item_.end()) return std::nullopt;
    return Number(known->second, place);
  }

 private:
  using ByPlace = absl::flat_hash_map<std::string, size_t>;

  size_t Number(ByPlace& shelves, const v1::Place& place) {
    const auto [shelf, is_new] =
        shelves.try_emplace(AsTheMapHasIt(graph_, place).SerializeAsString(), stock_.size());
    if (is_new) stock_.push_back(0);
    return shelf->second;
  }

  const Graph& graph_;
  std::vector<double>& stock_;
  absl::flat_hash_map<std::string, ByPlace> by_item_;
};

absl::StatusOr<WaveRequest::Order> OrderOf(size_t index, const v1::PlanWaveRequest::Order& given,
                                           TourPlaces& places, Shelves& shelves) {
  SP_RETURN_IF_ERROR(CheckId(OrderField(index), given.id()));
  SP_RETURN_IF_ERROR(CheckAmount(OrderField(index) + ".weight", given.weight(), kMaxCost));
  if (given.stops().empty()) return Invalid("{} has no stops", OrderField(index));
  WaveRequest::Order order{{}, given.weight()};
  for (const v1::PlanWaveRequest::Stop& stop : given.stops()) {
    const std::string field = LineField(index, order.lines.size());
    SP_RETURN_IF_ERROR(CheckAmount(field + ".quantity", stop.quantity(), kMaxQuantity));
    SP_ASSIGN_OR_RETURN(TourPlaces::Sources sources, places.AddStop(field, stop));
    for (size_t i = 0; i < sources.size(); ++i)
      sources[i].shelf = shelves.Find(stop.item(), PlaceOfStop(stop, i));
    order.lines.push_back(
        {std::move(sources), stop.group(), stop.quantity() == 0 ? 1 : stop.quantity()});
  }
  return order;
}

absl::StatusOr<WaveRequest> WaveOf(const Query& query, const v1::PlanWaveRequest& request,
                                   TourPlaces& places) {
  size_t lines = 0;
  size_t sources = request.stock_size();
  for (const v1::PlanWaveRequest::Order& order : request.orders()) {
    lines += order.stops_size();
    for (const auto& stop : order.stops()) sources += 1 + stop.alternatives_size();
  }
  SP_RETURN_IF_ERROR(CheckWaveSize(request.orders_size(), lines));
  SP_RETURN_IF_ERROR(CheckNotNegative("max_orders", request.max_orders()));
  SP_RETURN_IF_ERROR(CheckNotNegative("max_weight", request.max_weight()));
  SP_RETURN_IF_ERROR(query.Reserve(sources * kBytesPerSource));
  query.record.batch_items = lines;

  SP_ASSIGN_OR_RETURN(TourRequest terms, TermsOf(query, request, places));
  WaveRequest wave{
      std::move(terms), {}, static_cast<size_t>(request.max_orders()), request.max_weight()};
  Shelves shelves(query.graph(), wave.stock);
  for (int i = 0; i < request.stock_size(); ++i)
    SP_RETURN_IF_ERROR(shelves.Add(i, request.stock(i)));
  for (const v1::PlanWaveRequest::Order& given : request.orders()) {
    SP_ASSIGN_OR_RETURN(WaveRequest::Order order,
                        OrderOf(wave.orders.size(), given, places, shelves));
    wave.orders.push_back(std::move(order));
    SP_RETURN_IF_ERROR(query.CheckWanted());
  }
  return wave;
}

void AddProblem(const v1::PlanWaveRequest& request, const WaveRequest& asked,
                const Wave::Problem& found, TourPlaces& places,
                v1::PlanWaveResponse::Problem& problem) {
  using Kind = Wave::Problem::Kind;
  problem.set_order(static_cast<int32_t>(found.order));
  problem.set_outcome(v1::OUTCOME_UNREACHABLE);
  const v1::PlanWaveRequest::Order& order = request.orders(problem.order());
  if (!found.line) {
    problem.set_id(order.id());
    problem.set_detail(fmt::format(
        "{}: {} fits no cart, since it {}", OrderField(found.order),
        order.id().empty() ? "the order" : "order " + Quote(order.id()),
        found.kind == Kind::kTooHeavy
            ? fmt::format("weighs {:.9g} and a cart takes {:.9g}", order.weight(), asked.max_weight)
            : "needs more than " + Count(kMaxTourStops, "visit")));
    return;
  }
  problem.set_stop(static_cast<int32_t>(*found.line));
  const v1::PlanWaveRequest::Stop& stop = order.stops(problem.stop());
  const WaveRequest::Line& line = asked.orders[found.order].lines[*found.line];
  const std::string field = LineField(found.order, *found.line);
  if (found.kind == Kind::kObstacle) {
    places.Explain(field, stop, line.sources, found.obstacle, problem);
    return;
  }
  problem.set_id(stop.id());
  problem.set_detail(fmt::format(
      "{}: {} is short: {:.15g} wanted, and {:.15g} left in those of its bins that can be reached",
      field, Quote(stop.item()), line.quantity, found.available));
}

void ListUnknownPlaces(const v1::PlanWaveRequest& request, const WaveRequest& asked,
                       TourPlaces& places, v1::PlanWaveResponse& reply) {
  for (int order = 0; order < request.orders_size(); ++order) {
    for (int stop = 0; stop < request.orders(order).stops_size(); ++stop) {
      places.ListUnknown(LineField(order, stop), request.orders(order).stops(stop),
                         asked.orders[order].lines[stop].sources, [&]() -> auto& {
                           v1::PlanWaveResponse::Problem& problem = *reply.add_unknown_places();
                           problem.set_order(order);
                           problem.set_stop(stop);
                           return problem;
                         });
    }
  }
}

absl::Status AddCart(const Graph& graph, const v1::PlanWaveRequest& request, const Wave::Cart& cart,
                     TourPlaces& places, v1::PlanWaveResponse::Cart& out) {
  out.set_cost(cart.cost);
  out.mutable_orders()->Assign(cart.orders.begin(), cart.orders.end());
  for (const int order : out.orders()) {
    out.add_order_ids(request.orders(order).id());
    out.set_weight(out.weight() + request.orders(order).weight());
  }
  for (size_t i = 0; i < cart.visits.size(); ++i) {
    v1::PlanWaveResponse::Visit& visit = *out.add_visits();
    visit.set_order(static_cast<int32_t>(cart.visits[i].order));
    visit.set_stop(static_cast<int32_t>(cart.visits[i].line));
    visit.set_chosen(static_cast<int32_t>(cart.visits[i].source));
    visit.set_quantity(cart.visits[i].quantity);
    visit.set_cost(cart.legs[i].path.cost);
    const v1::PlanWaveRequest::Stop& stop = request.orders(visit.order()).stops(visit.stop());
    visit.set_id(stop.id());
    visit.set_name(AsTheMapHasIt(graph, PlaceOfStop(stop, cart.visits[i].source)).name());
    for (const size_t spare : cart.visits[i].spares) {
      const std::string name = AsTheMapHasIt(graph, PlaceOfStop(stop, spare)).name();
      if (!name.empty() && name != visit.name() &&
          std::ranges::count(visit.spare_names(), name) == 0)
        visit.add_spare_names(name);
    }
  }
  if (!request.include_legs() && !request.include_positions() && !request.include_names() &&
      !request.include_edges() && !request.drop_collinear())
    return absl::OkStatus();
  for (const Tour::Walk& walk : cart.legs)
    SP_RETURN_IF_ERROR(places.WriteLeg(walk, request, *out.add_legs()));
  return absl::OkStatus();
}

}  // namespace

// A wave takes about 5 ms a stop, and an order has a few.
WorkEstimate EstimateWork(const Index& index, const v1::PlanWaveRequest& request) {
  double stops = 0;
  for (int i = 0; i < std::min<int>(request.orders_size(), kMaxWaveOrders); ++i)
    stops += request.orders(i).stops_size();
  return {MatrixWork(index, stops, stops) + stops * Work(5'000)};
}

absl::Status Answer(const Query& query, const v1::PlanWaveRequest& request,
                    v1::PlanWaveResponse& reply) {
  TourPlaces places(query);
  SP_ASSIGN_OR_RETURN(const PickingPace pace,
                      PickingPace::Of(query, request.speed(), request.pick_time()));
  SP_ASSIGN_OR_RETURN(const WaveRequest asked, WaveOf(query, request, places));
  if (AnswerBadEnd(query, request, asked.tour, reply)) return absl::OkStatus();

  SP_ASSIGN_OR_RETURN(const TourMap map, places.Map());
  SP_ASSIGN_OR_RETURN(const Wave wave, PlanWave(map, asked, *query.scratch));
  reply.set_outcome(query.Tally(wave.outcome));
  for (const Wave::Problem& problem : wave.problems)
    AddProblem(request, asked, problem, places, *reply.add_problems());
  ListUnknownPlaces(request, asked, places, reply);
  if (wave.outcome != Outcome::kFound && wave.outcome != Outcome::kPartial) {
    ExplainNoPlan(places, asked.tour, reply);
    return absl::OkStatus();
  }
  reply.set_cost(wave.cost);
  reply.set_first_come_cost(wave.first_come_cost);
  reply.set_first_come_carts(static_cast<int32_t>(wave.first_come_carts));
  reply.set_saving(wave.first_come_cost - wave.cost);
  reply.set_stopped_early(wave.stopped_early);
  size_t picks = 0;
  for (const Wave::Cart& cart : wave.carts) {
    v1::PlanWaveResponse::Cart& out = *reply.add_carts();
    SP_RETURN_IF_ERROR(AddCart(query.graph(), request, cart, places, out));
    pace.SetDuration(cart.cost, cart.visits.size(), out);
    picks += cart.visits.size();
  }
  pace.SetDuration(wave.cost, picks, reply);
  return absl::OkStatus();
}

}  // namespace signpost
