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
  // One row, whose cells are read by role. A getter returns nothing for an empty cell or a missing
  // column. A cell that cannot be read sets status(), and from then on the row's values are
  // meaningless.
  class Row {
   public:
    std::string_view Text(std::string_view role);
    std::optional<double> Number(std::string_view role);
    // Converts the number to `unit`, if both that and the column's own unit are known.
    std::optional<double> Number(std::string_view role, const std::optional<Unit>& unit);
    std::optional<bool> Flag(std::string_view role);
    // Splits a cell such as "lift; staff" at commas, semicolons and bars.
    std::vector<std::string> Words(std::string_view role);
    // Text that is only shown, and so is never an error.
    std::string Remark(std::string_view role) const;
    // The first `count` cells, as remarks.
    std::vector<std::string> Cells(size_t count) const;

    uint32_t line() const { return table_.sheet_.line(index_); }
    // Records an error that names the cell for `role`, and ends with `complaint`.
    void Reject(std::string_view role, std::string_view complaint);
    // The first error, with its place.
    absl::Status status() const { return Here(status_); }
    absl::Status Here(const absl::Status& status) const {
      return status.ok() ? status : At(table_.sheet_.Place(index_), status);
    }

   private:
    friend class Table;
    Row(const Table& table, size_t index) : table_(table), index_(index) {}

    std::string RemarkAt(size_t place) const;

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
  // The title of every column, as it is written. A column that has cells but no title has "".
  std::vector<std::string> Titles() const;
  // The role's place among those.
  std::optional<size_t> Find(std::string_view role) const;
  bool Has(std::string_view role) const { return Find(role).has_value(); }
  // Returns the title of the role's column as it is written; empty if there is no such column.
  std::string_view TitleOf(std::string_view role) const;
  // Whether any column has this title, as Title::folded has it.
  bool HasTitle(std::string_view folded) const;
  std::optional<Unit> UnitOf(std::string_view role) const;
  // "name:line: the columns are ...", for an error about one that is missing.
  std::string DescribeHeader() const;

  // Settles that the table is read for these roles alone, and says so in the account. Fails if two
  // columns could take one of them, and differ.
  enum class Others : uint8_t { kPassedOver, kCarried };
  absl::Status Use(const std::vector<std::string_view>& roles, Others others = Others::kPassedOver);
  // Says in the account that the table is not read.
  void PassOver() const;
  // Tests on the title and the cells of a column that has no role.
  struct Spare {
    using CellTest = std::function<bool(std::string_view)>;
    std::function<bool(const Title&)> title = [](const Title&) { return true; };
    // Blank cells are not tested.
    CellTest every_cell = [](std::string_view) { return true; };
    CellTest some_cell = [](std::string_view) { return true; };
  };
  // Returns the title of the first column without a role that passes the tests; empty if none does.
  std::string_view FindSpareColumn(const Spare& spare) const;
  // Treats a table of one column as having no header, and gives that column `role`. Returns false,
  // and changes nothing, if there are more columns.
  bool AssumeOnlyColumn(std::string_view role);
  // Cells with this text then read as empty.
  void TakeAsMissing(std::string_view text) { missing_ = text; }

  // Calls `read` for each row, except repeated headers and rows of totals. Stops at the first
  // error. The row's own status() comes before what `read` returns, to which `read` should give a
  // place with Row::Here().
  absl::Status ForEachRow(const std::function<absl::Status(Row&)>& read) const;

 private:
  Table(Sheet sheet, std::span<const Column> columns, Account* account = nullptr)
      : sheet_(std::move(sheet)), columns_(columns), places_(columns.size()), account_(account) {}

  // Returns how many roles the header has.
  size_t FindHeader(const TableRules& rules);
  absl::Status CheckHeader() const;
  absl::Status CheckRivals(size_t column) const;
  bool IsTotal(size_t row) const;
  size_t first_row() const { return header_ ? header_row_ + 1 : 0; }

  Sheet sheet_;
  std::span<const Column> columns_;
  std::optional<TitleRow> header_;
  size_t header_row_ = 0;
  std::vector<std::optional<size_t>> places_;  // The sheet's column for each of `columns_`.
  DecimalMark decimal_mark_;
  TableRules::HiddenRows hidden_rows_{};
  std::string_view missing_;
  Account* account_;
};

// Quotes the first titles for a message, and counts the rest.
std::string ListTitles(std::vector<std::string> titles);

// Reads "yes", "0", "x" and the like.
std::optional<bool> ParseFlag(std::string_view text);

}  // namespace signpost
