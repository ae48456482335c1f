// Reads a pick list, which gives the stops of a tour in a warehouse.
#pragma once

#include "core/formats/lists/list_table.h"

namespace signpost {

inline constexpr size_t kMaxListRows = 20'000;

// One row of a pick list.
struct Pick {
  std::string place;  // A bin's code, or any other name.
  int group = 0;
  std::string source{};  // The file and line.
  // The remaining members are shown to the picker, and do not affect the tour.
  std::string quantity{};
  std::string unit{};
  std::string item{};  // Its number and its description.
  std::string order{};
  std::string tote{};
  std::string cart{};
  std::vector<std::string> spare_bins{};
  std::vector<std::string> cells{};  // One for each of the list's columns.
};

struct PickList {
  std::vector<ListColumn> columns;
  std::vector<Pick> picks;
};

// Reads a table with a column of bins, or nothing but bins: one a line, or all on one.
absl::StatusOr<PickList> ReadPickList(MapFile file, const TableRules& rules, Reservation& memory,
                                      Account& account);

// The columns of a pick list, for the readers of lists that have more.
std::span<const Column> PickColumns();

// Reads the rows of a table that has some of PickColumns(). `read_more` is called with each row and
// its pick, to check them and to read any other column.
absl::StatusOr<PickList> ReadPicks(Table& table, std::span<const Column> columns,
                                   const TableRules& rules, Reservation& memory, Account& account,
                                   const std::function<void(Table::Row&, const Pick&)>& read_more);

}  // namespace signpost
