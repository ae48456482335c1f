// The tables of a network, sorted by what they hold.
#pragma once

#include <map>
#include <set>

#include "core/formats/sheets/table.h"

namespace signpost {

struct NetworkTables {
  // The tables may be in any order, in files of their own or in one workbook.
  static absl::StatusOr<NetworkTables> Read(std::vector<MapFile> files, const TableRules& rules,
                                            Reservation& memory, Account& account);

  // The General Modeling Network Specification, and the tables that OSMnx saves.
  bool is_gmns() const { return edges && edges->HasTitle("linkid") && edges->HasTitle("tonodeid"); }
  bool is_osmnx() const {
    return edges && edges->HasTitle("u") && edges->HasTitle("v") && edges->HasTitle("key");
  }

  // At least one of the two is there.
  std::optional<Table> nodes;
  std::optional<Table> edges;
  // The rest is from the other tables of GMNS.
  std::string crs;
  std::optional<Unit> length_unit;
  std::map<std::string, std::set<std::string>> use_groups;  // In lower case.
};

}  // namespace signpost
