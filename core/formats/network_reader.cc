#include "core/formats/network_reader.h"

#include <absl/container/flat_hash_set.h>

#include "core/base/text.h"
#include "core/formats/vehicle_kinds.h"

namespace signpost {
namespace {

// Shapefiles cut titles to ten characters, hence "fromnode" and "allowedus".
constexpr std::array kNetworkColumns = {
    Column{"source",
           "source sourceid from fromnodeid fromnode fromid src start startnode startnodeid "
           "startid origin u node1 anode tail"},
    Column{"target",
           "target targetid to tonodeid tonode toid dst dest destination end endnode endnodeid "
           "endid v node2 bnode head"},
    Column{"id", "nodeid id node osmid vertex"},
    Column{"x", "x xcoord xcoordinate posx xpos positionx easting", true},
    Column{"y", "y ycoord ycoordinate posy ypos positiony northing", true},
    Column{"z", "z zcoord zcoordinate posz zpos positionz elevation altitude height", true},
    Column{"longitude", "longitude lon lng long", true},
    Column{"latitude", "latitude lat", true},
    Column{"name", "name nodename edgename label"},
    Column{"cost",
           "cost weight length lengthm distance distancem dist metres meters traveltime time "
           "duration seconds",
           true},
    Column{"one_way", "oneway directed isdirected isoneway einbahn"},
    Column{"two_way", "twoway bidirectional undirected"},
    Column{"direction", "direction"},
    Column{"tags", "tags tag"},
    Column{"width", "width", true},
    Column{"move_mod", "movemod", true},
    Column{"uses", "alloweduses allowedus"},
    Column{"edge_id", "linkid edgeid"},
    Column{"dataset", "datasetname"},
};

enum class RowDirection : uint8_t { kUnsaid, kForwards, kBackwards, kBoth };

RowDirection DirectionOf(Table::Row& row) {
  if (row.Text("one_way") == "-1") return RowDirection::kBackwards;  // As in OpenStreetMap.
  if (const std::optional<bool> one_way = row.Flag("one_way"))
    return *one_way ? RowDirection::kForwards : RowDirection::kBoth;
  if (const std::optional<bool> two_way = row.Flag("two_way"))
    return *two_way ? RowDirection::kBoth : RowDirection::kForwards;
  const std::string word = FoldKeyword(row.Text("direction"));
  if (word == "both" || word == "twoway" || word == "bidirectional") return RowDirection::kBoth;
  if (word == "forward" || word == "oneway") return RowDirection::kForwards;
  if (word == "backward" || word == "reverse") return RowDirection::kBackwards;
  if (!row.Text("direction").empty())
    row.Reject("direction",
               "it must be both, forward or backward, or else give --column direction=");
  return RowDirection::kUnsaid;
}

// Only an integer's own spelling is an id: "007" is a name.
std::optional<NodeId> AsId(std::string_view key) {
  const std::optional<int64_t> id = ParseInteger(key);
  return id && std::to_string(*id) == key ? id : std::nullopt;
}

std::string_view KeyOf(Table::Row& row, std::string_view role) {
  const std::string_view key = row.Text(role);
  if (key.empty()) row.Reject(role, "it must name a node");
  if (key.find("E+") != std::string_view::npos && IsDigit(key[0]) && IsDigit(key.back()))
    row.Reject(role,
               "a spreadsheet has rounded it, so format the column as text and enter it again");
  return key;
}

class NetworkReader {
 public:
  NetworkReader(const Table* nodes, const Table& edges, const TableRules& rules,
                GraphBuilder& builder)
      : nodes_(nodes), edges_(edges), rules_(rules), builder_(builder) {}

  absl::Status Read() {
    builder_.SetFileNames(nodes_ != nullptr ? nodes_->name() : edges_.name(), edges_.name());
    SP_RETURN_IF_ERROR(nodes_ != nullptr ? ReadNodes() : ImplyNodes());
    if (!edges_.Has("cost") && !has_positions_ && !rules_.columns.contains("cost") &&
        !edges_.SpareNumberColumn().empty()) {
      return Invalid("{0}; if {1} is the cost give --column cost={1}, or else --column cost=",
                     edges_.DescribeHeader(), Quote(edges_.SpareNumberColumn()));
    }
    SP_RETURN_IF_ERROR(ChooseDirection());
    SP_RETURN_IF_ERROR(edges_.ForEachRow([this](Table::Row& row) {
      for (std::string& use : UsesOf(row)) kinds_.all.insert(std::move(use));
      return kinds_.all.size() <= kMaxProfiles
                 ? absl::OkStatus()
                 : row.Here(OverLimit("there are more than {} uses", kMaxProfiles));
    }));
    SP_RETURN_IF_ERROR(kinds_.AddProfiles(builder_));
    return edges_.ForEachRow(std::bind_front(&NetworkReader::ReadEdge, this));
  }

  absl::Status ReadNodesOnly() {
    builder_.SetFileNames(nodes_->name(), nodes_->name());
    return ReadNodes();
  }

 private:
  static std::vector<std::string> UsesOf(Table::Row& row) {
    std::vector<std::string> uses = row.Words("uses");
    for (std::string& use : uses) use = Lower(use);
    return std::ranges::count(uses, "all") > 0 ? std::vector<std::string>() : uses;
  }

  absl::Status ImplyNodes() {
    absl::flat_hash_set<std::string_view, std::hash<std::string_view>> seen;
    return edges_.ForEachRow([&](Table::Row& row) -> absl::Status {
      for (const std::string_view key : {KeyOf(row, "source"), KeyOf(row, "target")}) {
        if (!seen.insert(key).second) continue;
        SP_RETURN_IF_ERROR(builder_.AddNode({.id = AsId(key),
                                             .note = {AsId(key) ? "" : std::string(key), {}},
                                             .line = row.line()}));
      }
      return absl::OkStatus();
    });
  }

  absl::Status ReadNodes() {
    const std::string_view key_role = nodes_->Has("id") ? "id" : "name";
    const bool by_degrees =
        nodes_->Has("longitude") &&
        !(nodes_->Has("x") && rules_.coordinates != TableRules::Coordinates::kDegrees);
    x_role_ = by_degrees ? "longitude" : "x";
    y_role_ = by_degrees ? "latitude" : "y";
    if (nodes_->Has(x_role_) != nodes_->Has(y_role_))
      return Invalid("{}; give --column {}=TITLE", nodes_->DescribeHeader(),
                     nodes_->Has(x_role_) ? y_role_ : x_role_);
    if (rules_.coordinates == TableRules::Coordinates::kUnset
            ? by_degrees || LooksLikeDegrees()
            : rules_.coordinates == TableRules::Coordinates::kDegrees)
      builder_.SetGeographic();

    // A name that is also a key counts as too common to be used.
    absl::flat_hash_map<std::string_view, size_t, std::hash<std::string_view>> uses;
    SP_RETURN_IF_ERROR(nodes_->ForEachRow([&](Table::Row& row) {
      const size_t known = uses.size();
      if (nodes_->Has("name") && !AsId(row.Text(key_role)))
        uses[row.Text(key_role)] += kMaxNodesOfAnAlias;
      ++uses[row.Text("name")];
      constexpr size_t kBytesAUse = 96;  // In a table that is half full, and while that grows.
      return builder_.reader_memory().Add(kBytesAUse * (uses.size() - known));
    }));
    return nodes_->ForEachRow([&](Table::Row& row) {
      const std::string_view key = KeyOf(row, key_role);
      NodeSpec node{.id = key_role == "id" ? AsId(key) : std::nullopt,
                    .position = PositionOf(row),
                    .move_mod = row.Number("move_mod").value_or(0),
                    .note = {"", row.Words("tags"), row.Number("width").value_or(0)},
                    .line = row.line()};
      const std::string_view name = row.Text("name");
      if (!node.id || uses[name] == 1) node.note.name = node.id ? name : key;
      if (!name.empty() && name != node.note.name && uses[name] <= kMaxNodesOfAnAlias)
        node.aliases.emplace_back(name);
      has_positions_ |= node.position.has_value();
      return builder_.AddNode(std::move(node));
    });
  }

  std::optional<Position> PositionOf(Table::Row& row) const {
    const std::optional<double> x = row.Number(x_role_);
    const std::optional<double> y = row.Number(y_role_);
    if (x.has_value() != y.has_value())
      row.Reject(x ? y_role_ : x_role_, "a position needs both of its numbers");
    return x && y ? std::optional(Position{*x, *y, row.Number("z").value_or(0)}) : std::nullopt;
  }

  // No map in metres or feet is under 2 wide, away from the origin, and within the range of
  // degrees.
  bool LooksLikeDegrees() const {
    constexpr double kSmall = 2;
    std::optional<Position> first;
    bool plausible = true;
    bool fine = false;  // Whether a position has digits below a thousandth.
    nodes_
        ->ForEachRow([&](Table::Row& row) {
          const std::optional<Position> position = PositionOf(row);
          if (!position) return absl::OkStatus();
          first = first.value_or(*position);
          plausible &= CheckDegrees(*position).ok() && std::abs(position->x - first->x) < kSmall &&
                       std::abs(position->y - first->y) < kSmall;
          fine |= std::abs(std::remainder(position->x, 1e-3)) > 1e-9;
          return absl::OkStatus();
        })
        .IgnoreError();
    return plausible && fine && std::max(std::abs(first->x), std::abs(first->y)) > kSmall;
  }

  // Rows that do not say are two-way, or in GMNS one-way. A table that lists only some pairs both
  // ways, or at two costs, may mean either.
  absl::Status ChooseDirection() {
    const bool is_gmns =
        edges_.TitleOf("edge_id") == "linkid" && edges_.TitleOf("target") == "tonodeid";
    one_way_ = rules_.direction == TableRules::Direction::kUnset
                   ? is_gmns
                   : rules_.direction == TableRules::Direction::kOneWay;
    if (rules_.direction != TableRules::Direction::kUnset || is_gmns) return absl::OkStatus();
    if (const std::string_view title = edges_.SpareFlagColumn();
        !title.empty() && !edges_.Has("one_way") && !edges_.Has("two_way") &&
        !edges_.Has("direction"))
      return Invalid(
          "{0}; if {1} marks one-way edges give --column one_way={1}, or else --direction two-way",
          edges_.DescribeHeader(), Quote(title));
    struct Listed {
      std::string_view source;
      std::string_view target;
      double cost;
      uint32_t line;
    };
    std::vector<Listed> rows;
    bool any_one_way = false;
    bool any_two_way = false;
    SP_RETURN_IF_ERROR(edges_.ForEachRow([&](Table::Row& row) {
      const RowDirection direction = DirectionOf(row);
      any_one_way |= direction == RowDirection::kForwards || direction == RowDirection::kBackwards;
      any_two_way |= direction == RowDirection::kBoth;
      if (direction == RowDirection::kUnsaid && row.Text("source") != row.Text("target"))
        rows.push_back(
            {row.Text("source"), row.Text("target"), row.Number("cost").value_or(0), row.line()});
      return builder_.reader_memory().Add(2 * sizeof(Listed));
    }));
    // In a column that is ticked for some rows, a blank is the opposite.
    one_way_ = edges_.Has("two_way") && any_two_way && !any_one_way;
    if (any_one_way || one_way_) return absl::OkStatus();

    const auto ends = [](const Listed& row) { return std::pair(row.source, row.target); };
    std::ranges::sort(rows, {}, [&](const Listed& row) { return std::pair(ends(row), row.cost); });
    std::optional<std::pair<uint32_t, uint32_t>> opposed;
    bool mirrored = true;
    for (const Listed& row : rows) {
      const auto back = std::ranges::equal_range(rows, std::pair(row.target, row.source), {}, ends);
      if (!back.empty() && !opposed) opposed = {row.line, back.front().line};
      mirrored &= std::ranges::binary_search(back, row.cost, {}, &Listed::cost);
    }
    one_way_ = opposed.has_value();
    if (!opposed || mirrored) return absl::OkStatus();
    return Invalid(
        "{}:{}: line {} joins the same nodes the other way round, so the rows may be one-way; add "
        "a column one_way, or give --direction one-way or --direction two-way",
        edges_.name(), opposed->first, opposed->second);
  }

  absl::Status ReadEdge(Table::Row& row) {
    const RowDirection direction = DirectionOf(row);
    EdgeSpec edge{
        .source = IdOrName{std::string(KeyOf(row, "source"))},
        .target = IdOrName{std::string(KeyOf(row, "target"))},
        .cost = row.Number("cost"),
        .one_way = direction == RowDirection::kUnsaid ? one_way_ : direction != RowDirection::kBoth,
        .note = {std::string(row.Text("name")), row.Words("tags"), row.Number("width").value_or(0)},
        .line = row.line()};
    if (direction == RowDirection::kBackwards) std::swap(edge.source, edge.target);
    if (!edge.cost && edges_.Has("cost") && !has_positions_)
      row.Reject("cost", "without positions, each edge needs one");
    if (const std::vector<std::string> uses = UsesOf(row); !uses.empty())
      std::ranges::move(kinds_.TagsForOnly({uses.begin(), uses.end()}),
                        std::back_inserter(edge.note.tags));
    return builder_.AddEdge(std::move(edge));
  }

  const Table* nodes_;  // May be null.
  const Table& edges_;
  const TableRules& rules_;
  GraphBuilder& builder_;
  std::string_view x_role_;
  std::string_view y_role_;
  bool has_positions_ = false;
  bool one_way_ = false;
  VehicleKinds kinds_;
};

}  // namespace

bool LooksLikeNetworkTable(const TextFile& file) {
  return Table::HasHeader(file, std::span(kNetworkColumns).first(2)) ||
         Table::HasHeader(file, std::span(kNetworkColumns).subspan(2, 3));
}

absl::Status ReadNetworkTables(std::vector<MapFile> files, const TableRules& rules,
                               bool needs_edges, Reservation& memory, GraphBuilder& builder) {
  std::vector<Table> tables;
  for (MapFile& file : files) {
    SP_ASSIGN_OR_RETURN(std::vector<Table> some,
                        Table::Read(std::move(file), kNetworkColumns, rules, memory));
    std::ranges::move(some, std::back_inserter(tables));
  }
  SP_RETURN_IF_ERROR(Table::CheckRules(tables, rules));
  const Table* nodes = nullptr;
  const Table* edges = nullptr;
  for (const Table& table : tables) {
    const bool is_edges = table.Has("source") && table.Has("target");
    const bool is_nodes =
        !table.Has("source") && !table.Has("target") && (table.Has("id") || table.Has("name"));
    // GMNS's configuration has nothing for routing, and a workbook may have sheets of notes.
    if (!is_edges && !is_nodes &&
        (table.Has("dataset") || (files.size() < tables.size() && !table.has_header())))
      continue;
    if (!is_edges && !is_nodes) {
      return Invalid(
          "{}; for edges give --column source=TITLE --column target=TITLE, or for nodes --column "
          "id=TITLE (each node needs an id or a name). A list of bins goes with its layout file",
          table.DescribeHeader());
    }
    if (const Table* other = std::exchange(is_edges ? edges : nodes, &table))
      return Invalid("{} and {} both look like {}; a map has one table of each", other->name(),
                     table.name(), is_edges ? "edges" : "nodes");
  }
  if (edges == nullptr && nodes != nullptr && !needs_edges)
    return NetworkReader(nodes, *nodes, rules, builder).ReadNodesOnly();
  if (edges == nullptr) {
    return Invalid(
        "{}; give a table of edges too, or --link RADIUS, or if this is one --column source=TITLE "
        "--column "
        "target=TITLE",
        tables.front().DescribeHeader());
  }
  return NetworkReader(nodes, *edges, rules, builder).Read();
}

}  // namespace signpost
