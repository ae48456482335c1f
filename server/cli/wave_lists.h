// Turns a list of orders and a stock list into a PlanWave request, and its reply into carts' lists.
#pragma once

#include "core/formats/lists/stock_list.h"
#include "server/cli/picking.h"

namespace signpost {

// It keeps references to the constructor's arguments.
class WaveLists {
 public:
  // Without `stock`, each line is picked at the bin that its row gives.
  WaveLists(const OrderList& orders, const std::optional<StockList>& stock);

  // The lines whose articles are in no bin. The request leaves them out.
  const std::vector<size_t>& out_of_stock() const { return out_of_stock_; }
  // The line's article; empty without a stock list.
  std::string ArticleOf(size_t line) const {
    return stock_ ? stock_->articles[stock_->article_of[line]].name : "";
  }
  // Every bin that the request names.
  std::vector<std::string> Bins() const;
  // Adds the orders and the stock. `places` has each of Bins().
  void Fill(const std::map<std::string, v1::Place>& places, v1::PlanWaveRequest& request) const;

  // The row of the orders that a problem is about.
  const Pick& RowOf(const v1::PlanWaveResponse::Problem& problem) const;
  // Each cart's rows, in the order in which they are picked.
  std::vector<std::vector<RouteRow>> Carts(const v1::PlanWaveResponse& wave) const;

 private:
  struct Stop {
    size_t line;
    std::vector<const StockList::Bin*> bins;  // Empty without a stock list.
  };
  struct Order {
    std::string id;
    double weight;
    std::vector<Stop> stops;
  };

  std::vector<const StockList::Bin*> BinsFor(size_t line, double ordered_before) const;
  const std::string& BinOf(const Stop& stop, size_t chosen) const;
  std::map<int, std::string> TotesOf(const v1::PlanWaveResponse::Cart& cart) const;

  const OrderList& list_;
  const std::optional<StockList>& stock_;
  std::vector<Order> orders_;  // As the request has them.
  std::vector<size_t> out_of_stock_;
};

}  // namespace signpost
