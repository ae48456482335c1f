// The one reader of tables, for CSV files and workbooks as people really save them.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/formats/sheet.h"
#include "core/formats/table_rules.h"

namespace signpost {

// A column that a reader looks for.
struct Column {
  std::string_view role;
  // Its usual titles, best first, in lower-case letters and digits, with spaces between them.
  std::string_view titles;
  bool is_number = false;
};

// A sheet whose header has been found, and whose columns are known by role.
class Table {
 public:
  // Getters give nothing for an empty cell, a missing column or an error.
  class Row {
   public:
    std::string_view Text(std::string_view role);
    std::optional<double> Number(std::string_view role);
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
  // encoding, the delimiter, the header below any titles, and the decimal mark. `columns` must
  // outlive the tables. Grows `memory` by what they take.
  static absl::StatusOr<std::vector<Table>> Read(MapFile file, std::span<const Column> columns,
                                                 const TableRules& rules, Reservation& memory);
  // Whether one of the first lines of `file` has a title of each of these columns.
  static bool HasHeader(const TextFile& file, std::span<const Column> columns);
  // Fails if the rules name a role that there is not, or a title that no table has.
  static absl::Status CheckRules(std::span<const Table> tables, const TableRules& rules);

  const std::string& name() const { return sheet_.name(); }
  bool has_header() const { return header_.has_value(); }
  bool Has(std::string_view role) const { return Find(role).has_value(); }
  // In lower-case letters and digits; empty if there is no such column.
  std::string TitleOf(std::string_view role) const;
  // "name:line: the columns are ...", for an error about one that is missing.
  std::string DescribeHeader() const;
  // The title of a column with no role that holds only numbers, or only yes, no and blanks; empty
  // if
  // there is none.
  std::string_view SpareNumberColumn() const;
  std::string_view SpareFlagColumn() const;
  // For a table of one column without a header.
  bool AssumeOnlyColumn(std::string_view role);

  // Stops at the first error, which `read` gives a place with Row::Here. A row's own comes first.
  absl::Status ForEachRow(const std::function<absl::Status(Row&)>& read) const;

 private:
  Table(Sheet sheet, std::span<const Column> columns)
      : sheet_(std::move(sheet)), columns_(columns), places_(columns.size()) {}

  // Returns how many roles the header has.
  size_t FindHeader(const TableRules& rules);
  absl::Status CheckHeader() const;
  void FindDecimalMark(TableRules::Decimal given);
  std::optional<size_t> Find(std::string_view role) const;
  std::string_view SpareColumn(bool (*fits)(std::string_view)) const;
  size_t first_row() const { return header_ ? *header_ + 1 : 0; }

  Sheet sheet_;
  std::span<const Column> columns_;
  std::optional<size_t> header_;
  std::vector<std::optional<size_t>> places_;  // Of each of columns_.
  char decimal_mark_ = 0;                      // 0 if the numbers do not show it.
  bool marks_differ_ = false;
};

}  // namespace signpost
