#include "server/cli/wave_lists.h"

#include <set>

#include "core/tour/wave.h"

namespace signpost {

WaveLists::WaveLists(const OrderList& orders, const std::optional<StockList>& stock)
    : list_(orders), stock_(stock) {
  std::vector<double> ordered(stock ? stock->articles.size() : 0);
  for (const OrderList::Order& listed : orders.orders) {
    Order order{listed.id, listed.weight, {}};
    for (const size_t line : listed.lines) {
      Stop stop{line, {}};
      if (stock) {
        stop.bins = BinsFor(line, ordered[stock->article_of[line]]);
        ordered[stock->article_of[line]] += orders.lines[line].quantity;
      }
      if (stock && stop.bins.empty()) {
        out_of_stock_.push_back(line);
        order.weight = std::max(order.weight - orders.lines[line].weight, 0.0);
      } else {
        order.stops.push_back(std::move(stop));
      }
    }
    if (!order.stops.empty()) orders_.push_back(std::move(order));
  }
}

// The bin that the row names comes first. If the article lies in more bins than a stop may have,
// the line gets those from where the earlier lines would have left off, so that all are in use.
std::vector<const StockList::Bin*> WaveLists::BinsFor(size_t line, double ordered_before) const {
  std::vector<const StockList::Bin*> bins;
  if (!stock_) return bins;
  for (const StockList::Bin& bin : stock_->articles[stock_->article_of[line]].bins)
    bins.push_back(&bin);
  if (bins.size() > 1 + kMaxAlternatives) {
    auto first = bins.begin();
    for (; first != bins.end() && (*first)->quantity <= ordered_before; ++first)
      ordered_before -= (*first)->quantity;
    std::rotate(bins.begin(), first, bins.end());
  }
  std::ranges::stable_partition(
      bins, [&](const StockList::Bin* bin) { return bin->code == list_.rows.picks[line].place; });
  bins.resize(std::min(bins.size(), 1 + kMaxAlternatives));
  return bins;
}

const std::string& WaveLists::BinOf(const Stop& stop, size_t chosen) const {
  return stop.bins.empty() ? list_.rows.picks[stop.line].place : stop.bins[chosen]->code;
}

std::vector<std::string> WaveLists::Bins() const {
  std::vector<std::string> codes;
  for (const Order& order : orders_) {
    for (const Stop& stop : order.stops) {
      for (size_t i = 0; i < std::max<size_t>(stop.bins.size(), 1); ++i)
        codes.push_back(BinOf(stop, i));
    }
  }
  return codes;
}

void WaveLists::Fill(const std::map<std::string, v1::Place>& places,
                     v1::PlanWaveRequest& request) const {
  std::set<const StockList::Bin*> sent;
  for (const Order& order : orders_) {
    v1::PlanWaveRequest::Order& out = *request.add_orders();
    out.set_id(order.id);
    out.set_weight(order.weight);
    for (const Stop& stop : order.stops) {
      v1::PlanWaveRequest::Stop& line = *out.add_stops();
      const std::string& source = list_.rows.picks[stop.line].source;
      line.set_id(source.substr(source.rfind(':') + 1));
      line.set_group(list_.rows.picks[stop.line].group);
      line.set_quantity(list_.lines[stop.line].quantity);
      line.set_item(ArticleOf(stop.line));
      *line.mutable_place() = places.at(BinOf(stop, 0));
      for (const StockList::Bin* bin : stop.bins) {
        if (bin != stop.bins.front()) *line.add_alternatives() = places.at(bin->code);
        if (std::isinf(bin->quantity) || !sent.insert(bin).second) continue;
        v1::PlanWaveRequest::Stock& row = *request.add_stock();
        row.set_item(line.item());
        *row.mutable_place() = places.at(bin->code);
        row.set_quantity(std::min(bin->quantity, kMaxQuantity));
      }
    }
  }
}

const Pick& WaveLists::RowOf(const v1::PlanWaveResponse::Problem& problem) const {
  return list_.rows.picks[orders_[problem.order()].stops[problem.stop()].line];
}

// An order's tote is the first that its rows name, or else the lowest number that the cart has
// free.
std::map<int, std::string> WaveLists::TotesOf(const v1::PlanWaveResponse::Cart& cart) const {
  std::map<int, std::string> totes;
  std::set<std::string> named;
  for (const int order : cart.orders()) {
    for (const Stop& stop : orders_[order].stops) {
      const std::string& tote = list_.rows.picks[stop.line].tote;
      if (!tote.empty()) totes.try_emplace(order, tote);
      named.insert(tote);
    }
  }
  int number = 0;
  for (const int order : cart.orders()) {
    while (!totes.contains(order)) {
      if (const std::string tote = std::to_string(++number); !named.contains(tote))
        totes[order] = tote;
    }
  }
  return totes;
}

std::vector<std::vector<RouteRow>> WaveLists::Carts(const v1::PlanWaveResponse& wave) const {
  std::vector<std::vector<RouteRow>> carts;
  for (const v1::PlanWaveResponse::Cart& cart : wave.carts()) {
    const std::map<int, std::string> totes = TotesOf(cart);
    std::vector<RouteRow>& rows = carts.emplace_back();
    for (const v1::PlanWaveResponse::Visit& visit : cart.visits()) {
      const Stop& stop = orders_[visit.order()].stops[visit.stop()];
      const std::string& tote = list_.rows.picks[stop.line].tote;
      RouteRow& row = rows.emplace_back(
          RouteRow{stop.line, visit.name().empty() ? BinOf(stop, visit.chosen()) : visit.name(),
                   visit.cost(), carts.size(), tote.empty() ? totes.at(visit.order()) : tote});
      if (std::abs(visit.quantity() - list_.lines[stop.line].listed_quantity) >= 1e-6)
        row.quantity = visit.quantity();
      row.spare_bins.assign(visit.spare_names().begin(), visit.spare_names().end());
    }
    GatherBins(list_.rows, rows);
  }
  return carts;
}

}  // namespace signpost
