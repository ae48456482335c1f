// What pick lists, lists of orders and stock lists share: their usual titles, and finding the
// table.
#pragma once

#include "core/formats/sheets/table.h"

namespace signpost {

// The usual titles of a column of bin codes.
inline constexpr std::string_view kBinTitles =
    "bin bincode binid binlocation pickbin pickfrom frombin storagebin lagerplatz bins | "
    "picklocation location locationcode loc stop place code locations | locationid";
inline constexpr std::string_view kSkuTitles = "sku skucode skuid partnumber partno material";
inline constexpr std::string_view kItemTitles =
    "item itemcode itemid product productcode productid article artikel artikelnummer";
inline constexpr std::string_view kUnitTitles = "uom unit unitofmeasure unitofmeasurecode einheit";

// The greatest quantity or weight in a list.
inline constexpr double kMaxListedAmount = 1e9;

// One column of a list.
struct ListColumn {
  std::string title;   // As it is written.
  std::string role{};  // Empty if the column is only carried along.
};

// Returns the one table of the file that has a column for `key`, which is a role such as "bin". If
// `key` is "bin", a lone column without a header will do.
absl::StatusOr<Table> FindList(MapFile file, std::span<const Column> columns, std::string_view key,
                               const TableRules& rules, Reservation& memory, Account& account);

// Every column of the table, with those of `roles` marked.
std::vector<ListColumn> ColumnsOf(const Table& table, std::span<const std::string_view> roles);

}  // namespace signpost
