#include "server/cli/wave_lists.h"

#include <set>

#include "core/tour/wave.h"

namespace signpost {
namespace {

constexpr size_t kMaxSpareBins = 5;

}  // namespace

WaveLists::WaveLists(const OrderList& orders, const std::optional<StockList>& stock)
    : list_(orders), stock_(stock) {
  std::vector<double> ordered(stock ? stock->articles.size() : 0);
  for (const OrderList::Order& listed : orders.orders) {
    Order order{&listed, {}};
    for (const size_t line : listed.lines) {
      Stop stop{line, {}};
      if (stock) {
        stop.bins = BinsFor(line, ordered[stock->article_of[line]]);
        ordered[stock->article_of[line]] += orders.lines[line].quantity;
      }
      if (stock && stop.bins.empty()) {
        out_of_stock_.push_back(line);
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
    out.set_id(order.listed->id);
    out.set_weight(order.listed->weight);
    for (const Stop& stop : order.stops) {
      v1::PlanWaveRequest::Stop& line = *out.add_stops();
      const std::string& source = list_.rows.picks[stop.line].source;
      line.set_id(source.substr(source.rfind(':') + 1));
      line.set_group(list_.rows.picks[stop.line].group);
      line.set_quantity(list_.lines[stop.line].quantity);
      if (stock_) line.set_item(stock_->articles[stock_->article_of[stop.line]].name);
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

RouteRow WaveLists::RowOf(const v1::PlanWaveResponse::Visit& visit, const Taken& taken) const {
  const Stop& stop = orders_[visit.order()].stops[visit.stop()];
  RouteRow row{stop.line, BinOf(stop, visit.chosen()), visit.cost()};
  if (std::abs(visit.quantity() - list_.lines[stop.line].quantity) >= 1e-6)
    row.quantity = visit.quantity();
  // A spare bin has enough even after the whole wave. The fullest are the safest.
  std::vector<std::pair<double, std::string>> spares;
  for (const StockList::Bin* bin : stop.bins) {
    const auto used = taken.find(bin);
    const double left = bin->quantity - (used == taken.end() ? 0 : used->second);
    if (bin->code != row.bin && left >= visit.quantity()) spares.emplace_back(-left, bin->code);
  }
  std::ranges::sort(spares);
  spares.resize(std::min(spares.size(), kMaxSpareBins));
  for (auto& [lack, code] : spares) row.spare_bins.push_back(std::move(code));
  return row;
}

std::vector<std::vector<RouteRow>> WaveLists::Carts(const v1::PlanWaveResponse& wave) const {
  Taken taken;
  for (const v1::PlanWaveResponse::Cart& cart : wave.carts()) {
    for (const v1::PlanWaveResponse::Visit& visit : cart.visits()) {
      const Stop& stop = orders_[visit.order()].stops[visit.stop()];
      if (!stop.bins.empty()) taken[stop.bins[visit.chosen()]] += visit.quantity();
    }
  }
  std::vector<std::vector<RouteRow>> carts;
  for (const v1::PlanWaveResponse::Cart& cart : wave.carts()) {
    std::vector<RouteRow>& rows = carts.emplace_back();
    for (const v1::PlanWaveResponse::Visit& visit : cart.visits()) {
      RouteRow& row = rows.emplace_back(RowOf(visit, taken));
      row.cart = carts.size();
      row.tote = 1 + (std::ranges::find(cart.orders(), visit.order()) - cart.orders().begin());
    }
    GatherBins(list_.rows, rows);
  }
  return carts;
}

}  // namespace signpost
