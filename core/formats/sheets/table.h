// The one reader of tables, for CSV files and workbooks as people really save them.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/formats/sheets/decimal_mark.h"
#include "core/formats/sheets/sheet.h"
#include "core/formats/sheets/title_row.h"
#include "core/map/account.h"

namespace signpost {

// A sheet whose header has been found, and whose columns are known by role.
class Table {
 public:
  // Getters give nothing for an empty cell, a missing column or an error.
  class Row {
   public:
    std::string_view Text(std::string_view role);
    std::optional<double> Number(std::string_view role);
    // In `unit`, if both that and the column's own are known.
    std::optional<double> Number(std::string_view role, const std::optional<Unit>& unit);
    std::optional<bool> Flag(std::string_view role);
    // A cell such as "lift; staff".
    std::vector<std::string> Words(std::string_view role);
    // Text that is only shown, and so is never an error.
    std::string Remark(std::string_view role) const;

    uint32_t line() const { return table_.sheet_.line(index_); }
    void Reject(std::string_view role, std::string_view complaint);
    // The first error, with its place.
    absl::Status status() const { return Here(status_); }
    absl::Status Here(const absl::Status& status) const {
      return status.ok() ? status : At(table_.sheet_.Place(index_), status);
    }

   private:
    friend class Table;
    Row(const Table& table, size_t index) : table_(table), index_(index) {}

    const Table& table_;
    size_t index_;
    absl::Status status_;
  };

  // The one table of a CSV file, or one for each sheet of a workbook that is not empty. Finds the
  // delimiter, the header below any titles, and the decimal mark. `columns` and `account` must
  // outlive the tables. Grows `memory` by what they take.
  static absl::StatusOr<std::vector<Table>> Read(MapFile file, std::span<const Column> columns,
                                                 const TableRules& rules, Reservation& memory,
                                                 Account& account);
  // Whether one of the first lines of `file` has a title of each of these columns.
  static bool HasHeader(const TextFile& file, std::span<const Column> columns);
  // Fails if the rules name a role that there is not, or a title that no table has.
  static absl::Status CheckRules(std::span<const Table> tables, const TableRules& rules);

  const std::string& name() const { return sheet_.name(); }
  bool has_header() const { return header_.has_value(); }
  bool Has(std::string_view role) const { return Find(role).has_value(); }
  // As it is written; empty if there is no such column.
  std::string_view TitleOf(std::string_view role) const;
  // Whether any column has this title, as Title::folded has it.
  bool HasTitle(std::string_view folded) const;
  std::optional<Unit> UnitOf(std::string_view role) const;
  // "name:line: the columns are ...", for an error about one that is missing.
  std::string DescribeHeader() const;

  // Settles that the table is read for these roles alone, and says so in the account. Fails if two
  // columns could take one of them, and differ.
  absl::Status Use(const std::vector<std::string_view>& roles);
  // Says in the account that the table is not read.
  void PassOver() const;
  // The title of the first column without a role that passes these tests; empty if there is none.
  struct Spare {
    using CellTest = std::function<bool(std::string_view)>;
    std::function<bool(const Title&)> title = [](const Title&) { return true; };
    // Blank cells are not tested.
    CellTest every_cell = [](std::string_view) { return true; };
    CellTest some_cell = [](std::string_view) { return true; };
  };
  std::string_view FindSpareColumn(const Spare& spare) const;
  // For a table of one column without a header.
  bool AssumeOnlyColumn(std::string_view role);
  // Cells with this text then read as empty.
  void TakeAsMissing(std::string_view text) { missing_ = text; }

  // Passes over repeated headers and rows of totals. Stops at the first error, which `read` gives a
  // place with Row::Here. A row's own comes first.
  absl::Status ForEachRow(const std::function<absl::Status(Row&)>& read) const;

 private:
  Table(Sheet sheet, std::span<const Column> columns, Account* account = nullptr)
      : sheet_(std::move(sheet)), columns_(columns), places_(columns.size()), account_(account) {}

  // Returns how many roles the header has.
  size_t FindHeader(const TableRules& rules);
  absl::Status CheckHeader() const;
  absl::Status CheckRivals(size_t column) const;
  std::optional<size_t> Find(std::string_view role) const;
  bool IsTotal(size_t row) const;
  size_t first_row() const { return header_ ? header_row_ + 1 : 0; }

  Sheet sheet_;
  std::span<const Column> columns_;
  std::optional<TitleRow> header_;
  size_t header_row_ = 0;
  std::vector<std::optional<size_t>> places_;  // Of each of columns_.
  DecimalMark decimal_mark_;
  TableRules::HiddenRows hidden_rows_{};
  std::string_view missing_;
  Account* account_;
};

// Reads "yes", "0", "x" and the like.
std::optional<bool> ParseFlag(std::string_view text);

}  // namespace signpost
