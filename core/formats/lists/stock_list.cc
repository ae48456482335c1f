#include "core/formats/lists/stock_list.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/lists/stock_rows.h"

namespace signpost {
namespace {

using Rows = std::vector<const StockRow*>;

// Without what a spreadsheet or a typist changes: letter case, and the leading zeros of a number.
std::string Loosely(std::string_view code) {
  if (code.find_first_not_of("0123456789") == std::string_view::npos && !code.empty())
    code.remove_prefix(std::min(code.find_first_not_of('0'), code.size() - 1));
  return Lower(code);
}

// The columns by which the two lists are matched, as indexes of ArticleCells::names.
struct NamePair {
  size_t ordered = 0;
  size_t stocked = 0;
};

// SKUs, if both lists have them. Otherwise the pair that matches most lines.
NamePair ChooseNames(const OrderList& orders, const std::vector<StockRow>& rows) {
  const auto has_sku = [](const auto& row) { return !row.article.names[0].empty(); };
  NamePair best;
  if (std::ranges::any_of(orders.lines, has_sku) && std::ranges::any_of(rows, has_sku)) return best;
  ptrdiff_t most = -1;
  for (const size_t stocked : {0, 1}) {
    absl::flat_hash_set<std::string> names;
    for (const StockRow& row : rows) names.insert(Loosely(row.article.names[stocked]));
    names.erase("");
    for (const size_t ordered : {0, 1}) {
      const ptrdiff_t count = std::ranges::count_if(orders.lines, [&](const OrderList::Line& line) {
        return names.contains(Loosely(line.article.names[ordered]));
      });
      if (count > most) std::tie(most, best) = std::pair(count, NamePair{ordered, stocked});
    }
  }
  return best;
}

// Finds the stock rows from which each line may be picked.
class StockMatcher {
 public:
  StockMatcher(const OrderList& orders, const StockRows& stock)
      : stock_(stock), names_(ChooseNames(orders, stock.rows)) {
    for (const StockRow& row : stock.rows) {
      if (!NameOf(row).empty()) by_name_[Loosely(NameOf(row))].push_back(&row);
      has_variants_ |= !row.article.variant.empty();
      has_lots_ |= !row.article.lot.empty();
    }
    for (const OrderList::Line& line : orders.lines) {
      if (!line.article.lot.empty())
        ordered_lots_.emplace(Loosely(NameOf(line)), Loosely(line.article.lot));
    }
  }

  // A line that names no lot leaves alone those that other lines ask for.
  Rows RowsFor(const OrderList::Line& line) const {
    const ArticleCells& wanted = line.article;
    const std::string key = Loosely(NameOf(line));
    const auto known = by_name_.find(key);
    Rows rows = known == by_name_.end() ? Rows() : known->second;
    const bool has_two_spellings = std::ranges::any_of(
        rows, [&](const StockRow* row) { return NameOf(*row) != NameOf(*rows.front()); });
    std::erase_if(rows, [&](const StockRow* row) {
      const ArticleCells& own = row->article;
      const bool is_other_lot = wanted.lot.empty()
                                    ? ordered_lots_.contains(std::pair(key, Loosely(own.lot)))
                                    : Loosely(own.lot) != Loosely(wanted.lot);
      return (has_two_spellings && NameOf(*row) != NameOf(line)) ||
             (has_variants_ && Loosely(own.variant) != Loosely(wanted.variant)) ||
             (has_lots_ && is_other_lot) ||
             (!wanted.site.empty() && !own.site.empty() &&
              Loosely(own.site) != Loosely(wanted.site));
    });
    return rows;
  }

  // Lines with the same name have the same rows.
  std::string ArticleName(const OrderList::Line& line, const Rows& rows) const {
    const ArticleCells& cells = rows.empty() ? line.article : rows.front()->article;
    std::string name = rows.empty() ? NameOf(line) : NameOf(*rows.front());
    if (!cells.variant.empty()) name += ", variant " + cells.variant;
    if (has_lots_ && !line.article.lot.empty()) name += ", lot " + cells.lot;
    return name;
  }

  // Fails unless the rows are all of one article, on one site, and in the line's unit.
  absl::Status Check(const Pick& pick, const Rows& rows) {
    for (const StockRow* row : rows) {
      const auto place = [&] { return fmt::format("{}:{}", stock_.name, row->line); };
      if (!row->unit.empty() && !pick.unit.empty() && Lower(row->unit) != Lower(pick.unit))
        return Invalid(
            "{} orders {} in {}, but {} counts it in {}; give both in one unit, or if they are the "
            "same, give --column unit=",
            pick.source, Quote(NameOf(*row)), Quote(pick.unit), place(), Quote(row->unit));
      if (const std::string& sku = rows.front()->article.names[0]; row->article.names[0] != sku)
        return Invalid("{}: {} is both {} and {}; give the orders a column of SKUs", place(),
                       Quote(NameOf(*row)), Quote(sku), Quote(row->article.names[0]));
      if (site_.empty()) site_ = row->article.site;
      if (!row->article.site.empty() && Loosely(row->article.site) != Loosely(site_))
        return Invalid(
            "{}: there is stock in both {} and {}; export only the one that the map shows, or if "
            "it shows both, give --column site=",
            place(), Quote(site_), Quote(row->article.site));
    }
    return absl::OkStatus();
  }

 private:
  const std::string& NameOf(const StockRow& row) const { return row.article.names[names_.stocked]; }
  const std::string& NameOf(const OrderList::Line& line) const {
    return line.article.names[names_.ordered];
  }

  const StockRows& stock_;
  NamePair names_;
  absl::flat_hash_map<std::string, Rows> by_name_;
  absl::flat_hash_set<std::pair<std::string, std::string>> ordered_lots_;  // With their articles.
  bool has_variants_ = false;
  bool has_lots_ = false;
  std::string site_;
};

std::vector<StockList::Bin> BinsOf(const Rows& rows) {
  std::vector<StockList::Bin> bins;
  absl::flat_hash_map<std::string, size_t> places;
  for (const StockRow* row : rows) {
    const auto [known, is_new] = places.try_emplace(Lower(row->bin), bins.size());
    if (is_new) bins.push_back({row->bin, 0});
    bins[known->second].quantity += row->quantity;
  }
  std::erase_if(bins, [](const StockList::Bin& bin) { return bin.quantity <= 0; });
  return bins;
}

void ForgetForeignBins(const std::vector<StockRow>& rows, PickList& orders) {
  absl::flat_hash_set<std::string> bins;
  for (const StockRow& row : rows) bins.insert(Loosely(row.bin));
  bins.erase("");
  const auto is_foreign = [&](const Pick& pick) {
    return !pick.place.empty() && !bins.contains(Loosely(pick.place));
  };
  if (!std::ranges::all_of(orders.picks, is_foreign)) return;
  for (Pick& pick : orders.picks) pick.place.clear();
  std::ranges::find(orders.columns, "bin", &ListColumn::role)->role.clear();
}

}  // namespace

absl::StatusOr<StockList> ReadStockList(MapFile file, const TableRules& rules, OrderList& orders,
                                        Reservation& memory, Account& account) {
  account.SetFormat("a stock list");
  SP_ASSIGN_OR_RETURN(const StockRows rows, ReadStockRows(std::move(file), rules, memory, account));
  ForgetForeignBins(rows.rows, orders.rows);
  StockMatcher matcher(orders, rows);
  StockList stock;
  absl::flat_hash_map<std::string, size_t> places;
  bool has_match = false;
  for (size_t line = 0; line < orders.lines.size(); ++line) {
    const Rows own = matcher.RowsFor(orders.lines[line]);
    SP_RETURN_IF_ERROR(matcher.Check(orders.rows.picks[line], own));
    has_match |= !own.empty();
    std::string name = matcher.ArticleName(orders.lines[line], own);
    // A line without stock must not share the bins of a namesake on another site.
    const auto [known, is_new] = places.try_emplace(own.empty() ? "" : name, stock.articles.size());
    stock.article_of.push_back(own.empty() ? stock.articles.size() : known->second);
    if (is_new || own.empty()) stock.articles.push_back({std::move(name), BinsOf(own)});
  }
  if (!has_match)
    return Invalid("{}: it has none of the articles that are ordered, such as {}", rows.name,
                   Quote(stock.articles.front().name));
  return stock;
}

}  // namespace signpost
