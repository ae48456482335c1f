#include "core/formats/readers/bin_list_reader.h"

#include <memory>

#include "core/formats/lists/list_table.h"

namespace signpost {
namespace {

constexpr std::array kBinColumns = {
    Column{"bin", kBinTitles},
    Column{"aisle", "aisle gang"},
    Column{"bay", "bay feld"},
    Column{"block", "block"},
    Column{"floor", "floor storey"},
    Column{"x", "x", Column::Holds::kLength},
    Column{"y", "y", Column::Holds::kLength},
};

Warehouse::Bin BinOf(Table::Row& row, const Unit& unit) {
  Warehouse::Bin bin{row.Text("bin"), row.Text("block"), row.Text("aisle"),
                     row.Text("bay"), row.Text("floor"), {}};
  if (bin.aisle.empty() || bin.bay.empty()) {
    const std::optional<double> x = row.Number("x", unit);
    const std::optional<double> y = row.Number("y", unit);
    // Zeros are what a WMS has in fields that nobody filled in.
    if (x && y && (*x != 0 || *y != 0)) bin.position = {*x * unit.size, *y * unit.size};
  }
  return bin;
}

}  // namespace

absl::StatusOr<Warehouse::BinList> ReadBinLists(std::vector<MapFile> files, const TableRules& rules,
                                                Reservation& memory, Account& account) {
  const auto tables = std::make_shared<std::vector<Table>>();
  for (MapFile& file : files) {
    SP_ASSIGN_OR_RETURN(std::vector<Table> sheets,
                        Table::Read(std::move(file), kBinColumns, rules, memory, account));
    const auto has_bins = [](const Table& table) { return table.Has("bin"); };
    if (std::ranges::none_of(sheets, has_bins) &&
        !(sheets.size() == 1 && sheets[0].AssumeOnlyColumn("bin")))
      return Invalid("{}; title the column of codes \"bin\", or give --column bin=TITLE",
                     sheets.front().DescribeHeader());
    for (Table& sheet : sheets) {
      if (has_bins(sheet)) {
        tables->push_back(std::move(sheet));
      } else {
        sheet.PassOver();
      }
    }
  }
  SP_RETURN_IF_ERROR(Table::CheckRules(*tables, rules));
  for (Table& table : *tables)
    SP_RETURN_IF_ERROR(table.Use({"bin", "aisle", "bay", "block", "floor", "x", "y"}));
  return [tables](const std::function<absl::Status(const Warehouse::Bin&)>& place) -> absl::Status {
    for (const Table& table : *tables) {
      const Unit unit = table.UnitOf("x").value_or(table.UnitOf("y").value_or(Unit::Metre()));
      size_t count = 0;
      SP_RETURN_IF_ERROR(table.ForEachRow([&](Table::Row& row) {
        ++count;
        Warehouse::Bin bin = BinOf(row, unit);
        bin.list = table.name();
        bin.line = row.line();
        return row.Here(place(bin));
      }));
      if (count == 0) return Invalid("{}: the list has a header, but no bins", table.name());
    }
    return absl::OkStatus();
  };
}

}  // namespace signpost
