// Decides which rows of a table of edges are one-way.
#pragma once

#include "core/base/reader_memory.h"
#include "core/formats/readers/network_tables.h"

namespace signpost {

// Which way a row's edge may be walked. Forwards is from its source to its target.
enum class Way : uint8_t { kForwards, kBackwards, kBoth };

// Reads "both", "forward", "backward" and the like.
std::optional<Way> ParseWay(std::string_view text);

// Returns the direction that the row's own cells give, or nullopt if they give none. Rejects the
// row if they cannot be read or disagree.
std::optional<Way> WaySaidBy(Table::Row& row);

// Which way the rows of a table of edges lead.
class EdgeDirections {
 public:
  // Looks through the table of edges, and notes in `account` what it assumes. Fails if the rows
  // could as well be one-way as two-way.
  static absl::StatusOr<EdgeDirections> Of(const NetworkTables& network, const TableRules& rules,
                                           ReaderMemory& memory, Account& account);

  Way WayOf(Table::Row& row) const;

 private:
  Way unsaid_ = Way::kBoth;
  bool two_way_rows_are_halves_ = false;
};

}  // namespace signpost
