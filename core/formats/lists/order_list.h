// Reads a WMS's export of open orders: one row for each line of each order.
#pragma once

#include <array>

#include "core/formats/lists/pick_list.h"

namespace signpost {

struct OrderList {
  struct Line {
    double quantity;
    double weight;  // Of the whole line; zero if the list gives whole orders' weights, or none.
    // What the row calls its article, in the columns for an SKU and for an item.
    std::array<std::string, 2> names;
  };
  struct Order {
    std::string id;
    std::vector<size_t> lines{};  // Its rows need not be neighbours.
    double weight = 0;
  };

  PickList rows;              // Without those whose quantity is zero.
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
