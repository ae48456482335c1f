// What pick lists, lists of orders and stock lists share: their usual titles, and finding the
// table.
#pragma once

#include <array>

#include "core/formats/sheets/table.h"

namespace signpost {

// The usual titles of a column of bin codes.
inline constexpr std::string_view kBinTitles =
    "bin bincode binid binlocation pickbin pickfrom frombin storagebin lagerplatz bins | "
    "picklocation location locationcode loc stop place code locations | locationid";
inline constexpr std::string_view kSkuTitles = "sku skucode skuid partnumber partno material";
inline constexpr std::string_view kItemTitles =
    "item itemcode itemid product productcode productid article artikel artikelnummer";
inline constexpr std::string_view kUnitTitles =
    "uom unit unitofmeasure unitofmeasurecode einheit | salesunit salesuom orderunit stockunit "
    "baseunit baseuom baseunitofmeasure";
inline constexpr Column kVariantColumn{"variant", "variant variantcode"};
inline constexpr Column kLotColumn{"lot", "lot lotcode lotserial charge | batch"};
inline constexpr Column kSiteColumn{"site", "warehouse warehousecode whse | plant site"};

// The greatest quantity or weight in a list.
inline constexpr double kMaxListedAmount = 1e9;

// What a row of orders or of stock says of its article. Whatever it lacks is empty.
struct ArticleCells {
  static ArticleCells Of(Table::Row& row);

  std::array<std::string, 2> names;  // In the columns for an SKU and for an item.
  std::string variant;
  std::string lot;
  std::string site;
};

// A number as a list that Signpost writes has it.
std::string ListedNumber(double number);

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
