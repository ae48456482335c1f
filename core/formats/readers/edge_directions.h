#pragma once

#include "core/base/reader_memory.h"
#include "core/formats/readers/network_tables.h"

namespace signpost {

enum class Way : uint8_t { kForwards, kBackwards, kBoth };

// What a row's own cells say, if anything.
std::optional<Way> WaySaidBy(Table::Row& row);

// Which way the rows of a table of edges lead.
class EdgeDirections {
 public:
  // Fails if the table could mean either.
  static absl::StatusOr<EdgeDirections> Of(const NetworkTables& network, const TableRules& rules,
                                           ReaderMemory& memory, Account& account);

  Way WayOf(Table::Row& row) const;

 private:
  Way unsaid_ = Way::kBoth;
  bool two_way_rows_are_halves_ = false;
};

}  // namespace signpost
