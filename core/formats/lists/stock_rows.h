// Reads the rows of a WMS's stock list, and works out how much of each may be picked.
#pragma once

#include "core/formats/lists/list_table.h"

namespace signpost {

inline constexpr size_t kMaxStockRows = 2'000'000;

struct StockRow {
  ArticleCells article;
  std::string bin;
  // Without what is blocked or reserved, so it may be negative. Infinite if the list has no
  // quantities.
  double quantity;
  std::string unit;
  uint32_t line;
};

struct StockRows {
  std::string name;  // Of the table.
  std::vector<StockRow> rows;
};

// Asks about any column or status that may put stock out of use, rather than pick such stock.
absl::StatusOr<StockRows> ReadStockRows(MapFile file, const TableRules& rules, Reservation& memory,
                                        Account& account);

}  // namespace signpost
