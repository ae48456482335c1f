// Which columns of a row of titles could take which role.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/formats/sheets/table_rules.h"
#include "core/formats/sheets/title.h"

namespace signpost {

// A column that a reader looks for.
struct Column {
  enum class Holds : uint8_t {
    kText,
    kRemark,  // Text that is only shown, so that two candidates are no question.
    kNumber,
    kLength,  // Or degrees.
    kCost,    // A length if there is one, or else a time.
  };

  bool is_number() const { return holds >= Holds::kNumber; }

  std::string_view role;
  // Its usual titles, as Title::folded has them, with spaces between. Those after a "|" count only
  // if there is none of those before it.
  std::string_view titles;
  Holds holds = Holds::kText;
  // Its ranks of titles match those of the next column, as "from" does "to". The first rank that
  // both have then counts.
  bool pairs_with_next = false;
};

// A row that may be a table's header, with the columns that could take each role.
struct TitleRow {
  // A title that the rules give takes its column from any other role.
  TitleRow(std::span<const std::string_view> cells, std::span<const Column> columns,
           const TableRules& rules);

  size_t role_count() const;
  // Whether the column is a candidate for any role.
  bool IsKnown(size_t place) const;

  std::vector<Title> titles;
  // For each of `columns`, the places of its equally good candidates. The first one is read.
  std::vector<std::vector<size_t>> candidates;
};

}  // namespace signpost
