// Reads a WMS's export of open orders: one row for each line of each order.
#pragma once

#include "core/formats/lists/pick_list.h"

namespace signpost {

struct OrderList {
  struct Line {
    double quantity;  // What is still to be picked.
    double listed_quantity;
    double weight;  // Of the whole line; zero if the list gives whole orders' weights, or none.
    ArticleCells article;
  };
  struct Order {
    std::string id;
    std::vector<size_t> lines{};  // Its rows need not be neighbours.
    double weight = 0;
  };

  PickList rows;              // Without those that have nothing left to pick.
  std::vector<Line> lines;    // One for each of the picks of `rows`.
  std::vector<Order> orders;  // By their first rows.
};

// What the caller needs of the list.
struct OrderNeeds {
  bool bins = true;  // Or else articles, whose bins a stock list gives.
  bool weights = false;
};

absl::StatusOr<OrderList> ReadOrderList(MapFile file, const TableRules& rules, OrderNeeds needs,
                                        Reservation& memory, Account& account);

}  // namespace signpost
