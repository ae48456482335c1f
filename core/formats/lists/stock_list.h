// Finds in a WMS's stock list the bins for the lines of some orders.
#pragma once

#include "core/formats/lists/order_list.h"

namespace signpost {

// What the site has of the articles that are ordered.
struct StockList {
  struct Bin {
    std::string code;
    double quantity;  // More than zero. Infinite if the list has no quantities.
  };
  // No two share any stock. A variant, and a lot that some line asks for, is an article of its own.
  struct Article {
    std::string name;
    std::vector<Bin> bins{};  // By their first rows. None, if the article is out of stock.
  };

  std::vector<Article> articles;
  std::vector<size_t> article_of;  // For each line of the orders.
};

// Adds up the rows for one article in one bin. If the orders' column of bins has none of the stock
// list's, it is something else, such as the warehouse's name, and loses its role in `orders`.
absl::StatusOr<StockList> ReadStockList(MapFile file, const TableRules& rules, OrderList& orders,
                                        Reservation& memory, Account& account);

}  // namespace signpost
