// A list's rows in the order in which they are picked, with every column that the list had.
#pragma once

#include "core/formats/lists/pick_list.h"

namespace signpost {

// One visit to a bin, for one row of a list.
struct RouteRow {
  size_t pick;  // Into the list's picks.
  std::string bin;
  double walk;  // From the row before.
  // The rest is for the carts of a wave.
  size_t cart = 0;  // From 1.
  std::string tote{};
  std::optional<double> quantity{};  // If it is not the row's own.
  std::vector<std::string> spare_bins{};
};

// Titles, each with a text that every row gets.
using RouteTerms = std::vector<std::pair<std::string, std::string>>;
using TextTable = std::vector<std::vector<std::string>>;

// Brings together the rows for one bin, among those that are picked without a step between.
void GatherBins(const PickList& list, std::span<RouteRow> rows);

// Returns a header and then `rows`, which ReadPickList() can read. The first columns are the cart
// if there is one, the step and the bin; the last is the walk. A bin or a quantity that differs
// from the list's takes its place, and the list's own moves to a column that is titled "Listed
// ...". So does a column that would otherwise be read in a role that it did not have.
TextTable RouteTable(const PickList& list, std::span<const RouteRow> rows,
                     const RouteTerms& terms = {});

// A cell that a spreadsheet would run as a formula, or turn into a number or a date that reads
// differently, gets an apostrophe before it.
std::string ToCsv(const TextTable& table);

}  // namespace signpost
