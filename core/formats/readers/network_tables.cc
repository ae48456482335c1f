#include "core/formats/readers/network_tables.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/readers/readers.h"

namespace signpost {
namespace {

using Holds = Column::Holds;

// Shapefiles cut titles to ten characters, hence "fromnode" and "allowedus".
constexpr std::array kNetworkColumns = {
    Column{"source",
           "source sourceid | from fromnodeid fromnode fromid | src | start startnode startnodeid "
           "startid | origin | u | node1 | anode | tail",
           Holds::kText, /*pairs_with_next=*/true},
    Column{"target",
           "target targetid | to tonodeid tonode toid | dst | end endnode endnodeid endid | dest "
           "destination | v | node2 | bnode | head"},
    Column{"id", "nodeid | id | node osmid vertex"},
    Column{"x", "x xcoord xcoordinate posx xpos positionx | easting", Holds::kLength},
    Column{"y", "y ycoord ycoordinate posy ypos positiony | northing", Holds::kLength},
    Column{"z", "z zcoord zcoordinate posz zpos positionz | elevation altitude | height",
           Holds::kLength},
    Column{"longitude", "longitude lon lng long", Holds::kLength},
    Column{"latitude", "latitude lat", Holds::kLength},
    Column{"name", "name nodename edgename | label"},
    Column{"cost",
           "cost | length len distance dist weight metres meters feet miles | traveltime time "
           "duration seconds minutes",
           Holds::kCost},
    Column{"reverse_cost",
           "reversecost rcost revcost costreverse backcost costback backwardcost | reverselength "
           "reversedistance returnlength | reversetime",
           Holds::kCost},
    Column{"unit", "lengthunit distanceunit costunit timeunit | unit units uom"},
    Column{"one_way", "oneway directed isdirected isoneway unidirectional einbahn"},
    Column{"two_way", "twoway istwoway bidirectional isbidirectional bidir undirected bothways"},
    Column{"direction", "direction"},
    Column{"tags", "tags tag"},
    Column{"width", "width | clearwidth aislewidth doorwidth maxwidth", Holds::kLength},
    Column{"move_mod", "movemod", Holds::kNumber},
    Column{"uses", "alloweduses allowedus"},
    Column{"dataset", "datasetname"},
    Column{"crs", "crs"},
    Column{"length_unit", "longlength"},
    Column{"use", "use"},
    Column{"use_group", "usegroup"},
    Column{"group_uses", "uses"},
};

absl::Status ReadConfig(Table& table, NetworkTables& network) {
  return table.ForEachRow([&](Table::Row& row) {
    if (network.crs.empty()) network.crs = row.Text("crs");
    if (!network.length_unit) network.length_unit = Unit::Named(Lower(row.Text("length_unit")));
    return absl::OkStatus();
  });
}

absl::Status ReadUseGroups(Table& table, NetworkTables& network) {
  SP_RETURN_IF_ERROR(table.Use({"use_group", "group_uses"}));
  return table.ForEachRow([&](Table::Row& row) {
    std::set<std::string>& members = network.use_groups[Lower(row.Text("use_group"))];
    for (const std::string& use : row.Words("group_uses")) members.insert(Lower(use));
    if (std::max(members.size(), network.use_groups.size()) <= kMaxProfiles)
      return absl::OkStatus();
    return row.Here(OverLimit("there are more than {} uses", kMaxProfiles));
  });
}

absl::Status Add(Table table, bool is_in_workbook, NetworkTables& network) {
  const bool is_edges = table.Has("source") && table.Has("target");
  const bool is_nodes =
      !table.Has("source") && !table.Has("target") && (table.Has("id") || table.Has("name"));
  if (table.Has("crs") || table.Has("length_unit")) SP_RETURN_IF_ERROR(ReadConfig(table, network));
  if (is_edges || is_nodes) {
    std::optional<Table>& place = is_edges ? network.edges : network.nodes;
    if (place)
      return Invalid("{} and {} both look like {}; a map has one table of each{}", place->name(),
                     table.name(), is_edges ? "edges" : "nodes",
                     is_in_workbook ? ", so choose with --sheet NAME" : "");
    place = std::move(table);
    return absl::OkStatus();
  }
  if (table.Has("use_group") && table.Has("group_uses")) return ReadUseGroups(table, network);
  if (table.Has("dataset") || table.Has("crs") || table.Has("length_unit"))
    return table.Use({"crs", "length_unit"});
  if (table.Has("use") || (is_in_workbook && !table.has_header())) {
    table.PassOver();
    return absl::OkStatus();
  }
  return Invalid(
      "{}; for edges give --column source=TITLE --column target=TITLE, or for nodes --column "
      "id=TITLE (each node needs an id or a name). A list of bins goes with its layout file",
      table.DescribeHeader());
}

}  // namespace

absl::StatusOr<NetworkTables> NetworkTables::Read(std::vector<MapFile> files,
                                                  const TableRules& rules, Reservation& memory,
                                                  Account& account) {
  std::vector<Table> tables;
  for (MapFile& file : files) {
    SP_ASSIGN_OR_RETURN(std::vector<Table> some,
                        Table::Read(std::move(file), kNetworkColumns, rules, memory, account));
    std::ranges::move(some, std::back_inserter(tables));
  }
  SP_RETURN_IF_ERROR(Table::CheckRules(tables, rules));
  const std::string first_header = tables.front().DescribeHeader();
  NetworkTables network;
  for (Table& table : tables)
    SP_RETURN_IF_ERROR(Add(std::move(table), files.size() < tables.size(), network));
  if (!network.nodes && !network.edges)
    return Invalid(
        "{}; give a table of edges too, or if this is one --column source=TITLE --column "
        "target=TITLE",
        first_header);
  if (network.is_gmns()) {
    network.edges->TakeAsMissing("NaN");
    if (network.nodes) network.nodes->TakeAsMissing("NaN");
  }
  return network;
}

std::string_view DirectionRoleOf(std::string_view title) {
  const TitleRow row(std::span(&title, 1), kNetworkColumns, TableRules());
  for (size_t i = 0; i < kNetworkColumns.size(); ++i) {
    const std::string_view role = kNetworkColumns[i].role;
    if (!row.candidates[i].empty() && IsWordOf(role, "one_way two_way direction")) return role;
  }
  return "";
}

bool HasNetworkHeader(const TextFile& file) {
  return Table::HasHeader(file, std::span(kNetworkColumns).first(2)) ||
         Table::HasHeader(file, std::span(kNetworkColumns).subspan(2, 3));
}

}  // namespace signpost
