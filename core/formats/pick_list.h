#pragma once

#include "core/formats/table.h"

namespace signpost {

struct Pick {
  std::string place;  // A bin's code, or any other name.
  int group = 0;
  std::string item;
  std::string quantity;
  std::string source;  // The file and line.
};

// Reads a table with a column of bins, or a file of nothing but bins, one a line.
absl::StatusOr<std::vector<Pick>> ReadPickList(MapFile file, const TableRules& rules = {});

// The usual titles of a column of bin codes.
inline constexpr std::string_view kBinTitles =
    "bin bincode binid binlocation storagebin location locationcode locationid loc stop place "
    "lagerplatz code bins locations";

}  // namespace signpost
