// Reads a pick list, which gives the stops of a tour in a warehouse.
#pragma once

#include "core/formats/sheets/table.h"

namespace signpost {

// One row of a pick list.
struct Pick {
  std::string place;  // A bin's code, or any other name.
  int group = 0;
  std::string source{};  // The file and line.
  // The remaining members are shown to the picker, and do not affect the tour.
  std::string quantity{};
  std::string unit{};
  std::string item{};  // Its number and its description.
  std::string order{};
  std::string tote{};
};

// Reads a table with a column of bins, or nothing but bins: one a line, or all on one.
absl::StatusOr<std::vector<Pick>> ReadPickList(MapFile file, const TableRules& rules,
                                               Reservation& memory, Account& account);

// The usual titles of a column of bin codes.
inline constexpr std::string_view kBinTitles =
    "bin bincode binid binlocation pickbin pickfrom frombin storagebin lagerplatz bins | "
    "picklocation location locationcode loc stop place code locations | locationid";

}  // namespace signpost
