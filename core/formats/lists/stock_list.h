// Reads a WMS's stock list, and finds in it the bins for the lines of some orders.
#pragma once

#include "core/formats/lists/order_list.h"

namespace signpost {

inline constexpr size_t kMaxStockRows = 2'000'000;

// What the site has of the articles that are ordered.
struct StockList {
  struct Bin {
    std::string code;
    double quantity;  // More than zero. Infinite if the list has no quantities.
  };
  struct Article {
    std::string name;
    std::vector<Bin> bins{};  // By their first rows. None, if the article is out of stock.
  };

  std::vector<Article> articles;
  std::vector<size_t> article_of;  // For each line of the orders.
};

// Adds up the rows for one article in one bin, and leaves out what is blocked or reserved. If
// either list names its articles in two columns, the pair that matches most lines is used.
absl::StatusOr<StockList> ReadStockList(MapFile file, const TableRules& rules,
                                        const OrderList& orders, Reservation& memory,
                                        Account& account);

}  // namespace signpost
