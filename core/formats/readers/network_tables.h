// The tables of a network, sorted by what they hold.
#pragma once

#include <map>
#include <set>

#include "core/formats/sheets/table.h"

namespace signpost {

// The table of nodes and the table of edges of one upload, each known by its columns.
struct NetworkTables {
  // Reads the files, which may be in any order, as separate tables or as one workbook. Fails if
  // they have neither nodes nor edges, or two tables of either.
  static absl::StatusOr<NetworkTables> Read(std::vector<MapFile> files, const TableRules& rules,
                                            Reservation& memory, Account& account);

  // is_gmns() and is_osmnx() recognise the tables of the General Modeling Network Specification,
  // and those that OSMnx saves.
  bool is_gmns() const { return edges && edges->HasTitle("linkid") && edges->HasTitle("tonodeid"); }
  bool is_osmnx() const {
    return edges && edges->HasTitle("u") && edges->HasTitle("v") && edges->HasTitle("key");
  }

  // At least one of `nodes` and `edges` is set.
  std::optional<Table> nodes;
  std::optional<Table> edges;
  // The rest is from the other tables of GMNS.
  std::string crs;
  std::optional<Unit> length_unit;
  std::map<std::string, std::set<std::string>> use_groups;  // In lower case.
};

// "one_way", "two_way" or "direction" if a column with this title takes that role; else empty.
std::string_view DirectionRoleOf(std::string_view title);

}  // namespace signpost
